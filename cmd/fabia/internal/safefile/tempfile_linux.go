package safefile

import (
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// createUnnamed returns a file that vanishes with the process unless link names it, or nil if there can be none.
func createUnnamed(directory string, mode fs.FileMode) (file *os.File, link func(name string) error) {
	const descriptors = "/proc/self/fd"
	if !Exists(descriptors) {
		return nil, nil
	}
	file, err := os.OpenFile(directory, os.O_WRONLY|unix.O_TMPFILE, mode)
	if err != nil {
		return nil, nil
	}
	return file, func(name string) error {
		return unix.Linkat(unix.AT_FDCWD, fmt.Sprint(descriptors, "/", file.Fd()), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
	}
}
