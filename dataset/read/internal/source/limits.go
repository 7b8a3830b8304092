package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"example.com/fabialab/dataset/read/internal/display"
	"example.com/fabialab/internal/prose"
)

// The sentinel errors of reading. ErrStop ends a scan under [Reader.WithoutProgress] early.
var (
	ErrTooLarge  = errors.New("too large")
	ErrTruncated = errors.New("the file is cut short")
	ErrEncoding  = errors.New("the text is not valid UTF-8: name its encoding with --encoding, such as windows-1252, or save it as UTF-8")
	ErrStop      = errors.New("the scan was stopped")
)

// Limits bounds the input. Sizes that a file declares are checked before it is read, and the others as it is read.
type Limits struct {
	// FileBytes bounds the files together, and UnpackedBytes what they unpack to.
	FileBytes, UnpackedBytes int64
	// Files bounds the files of a directory or zip.
	Files int
	// Rows bounds the examples in memory. A corpus that streams from disk may have five times as many.
	Rows, Columns int
	// Cells bounds the values in memory that are not zero. Each takes 4 bytes.
	Cells int
	// PicturePixels bounds one picture file, before it is scaled down.
	PicturePixels int
	// DocumentBytes bounds one document: a line, or a file of a directory.
	DocumentBytes int
	// StreamAbove is the memory, in bytes, beyond which word counts move to disk. Zero means never.
	StreamAbove int
}

// CheckDocuments returns an error if count exceeds the limit on documents.
func (l Limits) CheckDocuments(count int) error {
	if l.StreamAbove == 0 {
		return Check(count, l.Rows, "documents")
	}
	return Check(count, 5*l.Rows, "documents")
}

// Check returns an error that wraps ErrTooLarge if amount exceeds limit.
func Check[N int | int64](amount, limit N, unit string) error {
	if amount > limit {
		return fmt.Errorf("%w: the limit is %s %s", ErrTooLarge, prose.FormatCount(int(limit)), unit)
	}
	return nil
}

// CheckBytes is Check for a size, which it states in GB, MB or bytes.
func CheckBytes[N int | int64](size, limit N, subject string) error {
	switch {
	case size <= limit:
		return nil
	case limit >= 1e9:
		return Check(size/1e9+1, limit/1e9, "GB "+subject)
	case limit >= 1e6:
		return Check(size/1e6+1, limit/1e6, "MB "+subject)
	}
	return Check(size, limit, "bytes "+subject)
}

type positionError struct{ error }

func (e positionError) Unwrap() error { return e.error }

// WrapPosition prefixes err with a position like "line 7", unless it is nil, has a position or is about a limit.
func WrapPosition(unit string, number int, err error) error {
	if _, hasPosition := errors.AsType[positionError](err); err == nil || hasPosition || errors.Is(err, ErrTooLarge) {
		return err
	}
	return positionError{fmt.Errorf("%s %d: %w", unit, number, err)}
}

type fileError struct {
	name string
	err  error
}

func (e *fileError) Error() string { return display.Sanitize(e.name) + ": " + e.err.Error() }
func (e *fileError) Unwrap() error { return e.err }

// WrapFileError prefixes err with a file's name, unless it is nil or names another file.
func WrapFileError(name string, err error) error {
	inner, hasName := errors.AsType[*fileError](err)
	if hasName && inner.name == filepath.Base(name) {
		return &fileError{name, inner.err}
	}
	if err == nil || hasName {
		return err
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok && pathError.Path == name {
		err = pathError.Err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = ErrTruncated
	}
	return &fileError{name, err}
}

// IgnoreEOF returns nil for io.EOF, and any other error unchanged.
func IgnoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
