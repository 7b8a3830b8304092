// Package safefile writes files so that a crash or a full disk never leaves half of one,
// and so that nothing is replaced that the caller has not seen.
package safefile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
)

// ErrChanged is the error of a Write that would replace what another process has put there.
var ErrChanged = errors.New("another program has written it meanwhile")

// A File is a path, with its last known state.
type File struct {
	Path string
	// Force lets Write replace whatever is there by then.
	Force    bool
	lastInfo fs.FileInfo // nil if the path did not exist
}

// Stat records the current state of a path.
func Stat(path string) *File {
	seen, _ := os.Stat(path)
	return &File{Path: path, lastInfo: seen}
}

// New expects nothing at a path.
func New(path string) *File { return &File{Path: path} }

// HasContent reports whether a Write would replace something: a file that is not empty.
func (f *File) HasContent() bool {
	return f.lastInfo != nil && f.lastInfo.Mode().IsRegular() && f.lastInfo.Size() > 0 && !f.IsStream()
}

// IsStream reports whether the path is a device, a pipe or an open descriptor, such as /dev/stdout.
// Those are appended to and never replaced.
func (f *File) IsStream() bool {
	if f.lastInfo == nil || f.lastInfo.IsDir() {
		return false
	}
	descriptor := strings.HasPrefix(f.Path, "/dev/fd/") || strings.HasPrefix(f.Path, "/proc/")
	return descriptor || !f.lastInfo.Mode().IsRegular() || f.findStandardStream() != nil
}

// IsCharDevice reports whether the path is a character device, as a terminal is.
func (f *File) IsCharDevice() bool {
	return f.lastInfo != nil && f.lastInfo.Mode()&fs.ModeCharDevice != 0
}

// IsStdout reports whether the path leads to the program's standard output.
func (f *File) IsStdout() bool { return f.findStandardStream() == os.Stdout }

func (f *File) findStandardStream() *os.File {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil && os.SameFile(info, f.lastInfo) {
			return stream
		}
	}
	return nil
}

func (f *File) hasChanged() bool {
	now, err := os.Stat(f.Path)
	if err != nil {
		return false
	}
	return f.lastInfo == nil || !os.SameFile(now, f.lastInfo) || now.Size() != f.lastInfo.Size() || !now.ModTime().Equal(f.lastInfo.ModTime())
}

// Write replaces the file with what content writes, or else leaves it as it was.
func (f *File) Write(writeContent func(io.Writer) error) error {
	if f.IsStream() {
		return f.wrapError(f.appendTo(writeContent))
	}
	return f.wrapError(f.replace(writeContent))
}

func (f *File) appendTo(writeContent func(io.Writer) error) error {
	if stream := f.findStandardStream(); stream != nil {
		return writeBuffered(stream, writeContent)
	}
	stream, err := os.OpenFile(f.Path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return errors.Join(writeBuffered(stream, writeContent), stream.Close())
}

func (f *File) replace(writeContent func(io.Writer) error) error {
	d, err := createTempFile(f.Path)
	if err != nil {
		return err
	}
	defer d.discard()
	if err := writeBuffered(d.file, writeContent); err != nil {
		return err
	}
	if err := d.finish(); err != nil {
		return err
	}
	written, err := os.Stat(d.name)
	if err != nil {
		return err
	}
	// Linking fails if the name has just been taken. Not every file system can link, so its other failures say nothing.
	if f.lastInfo != nil || os.Link(d.name, d.target) != nil {
		if !f.Force && f.hasChanged() {
			return ErrChanged
		}
		if err := os.Rename(d.name, d.target); err != nil {
			return err
		}
	}
	f.lastInfo = written
	return nil
}

// Check returns the error that Write would return now, so that a caller can fail before long work.
func (f *File) Check() error {
	if f.IsStream() {
		return nil
	}
	d, err := createTempFile(f.Path)
	if err == nil {
		d.discard()
	}
	return f.wrapError(err)
}

// Remove deletes the file, unless another process has written it since.
func (f *File) Remove() error {
	if f.lastInfo == nil || f.hasChanged() {
		return nil
	}
	return os.Remove(f.Path)
}

// wrapError names the user's file rather than the temporary one.
func (f *File) wrapError(err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("cannot write %s: %w", f.Path, err)
}

func writeBuffered(file *os.File, writeContent func(io.Writer) error) error {
	w := bufio.NewWriterSize(file, 1<<16)
	if err := writeContent(w); err != nil {
		return err
	}
	return w.Flush()
}
