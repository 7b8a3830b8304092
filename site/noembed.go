//go:build !embedsite

package site

import (
	"errors"
	"io/fs"
)

// Built returns the built site, which only programs built with the tag embedsite hold.
func Built() (fs.FS, error) {
	return nil, errors.New("this program was built without the page: build it with ./build.sh")
}
