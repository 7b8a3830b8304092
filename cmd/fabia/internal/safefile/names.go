package safefile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// FindUnusedPath returns path, or if that is taken the first free one of name-2.ext, name-3.ext and so on.
func FindUnusedPath(path string) string {
	candidate := path
	for n := 2; Exists(candidate); n++ {
		candidate = WithSuffix(path, fmt.Sprintf("-%d", n))
	}
	return candidate
}

// WithSuffix puts suffix before the path's extension.
func WithSuffix(path, suffix string) string {
	ext := filepath.Ext(path)
	return strings.TrimSuffix(path, ext) + suffix + ext
}

// Exists reports whether the name is taken.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsSameFile reports whether two paths lead to one existing file.
func IsSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// IsWithin reports whether path is an existing file that is the other, or lies in that directory.
func IsWithin(path, other string) bool {
	path, err := filepath.Abs(path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	for ; err == nil && path != filepath.Dir(path); path = filepath.Dir(path) {
		if IsSameFile(path, other) {
			return true
		}
	}
	return false
}
