// Package source is the first stage of reading: it lists files, unpacks archives, and
// yields their bytes or text within limits. It knows no data format.
package source

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// MaxBufferedBytes bounds input that has to be copied into memory, such as a pipe or a gzipped zip.
const MaxBufferedBytes = 2e9

// A File is bytes that can be read more than once.
type File struct {
	// Name may start with directories, separated by slashes. They label pictures and texts.
	Name string
	Size int64
	// Open returns the bytes from their start. A zip is copied into memory unless the result is also an io.ReaderAt.
	Open func() (io.ReadCloser, error)
}

// NewMemoryFile returns a file that holds data.
func NewMemoryFile(name string, data []byte) File {
	return File{name, int64(len(data)), func() (io.ReadCloser, error) { return memoryFile{bytes.NewReader(data)}, nil }}
}

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }

// BaseName returns the last element of the file's name in lower case, without .gz.
func (f File) BaseName() string { return strings.TrimSuffix(strings.ToLower(path.Base(f.Name)), ".gz") }

// Extension returns the extension of BaseName.
func (f File) Extension() string { return path.Ext(f.BaseName()) }

// SumSizes returns the total size of files.
func SumSizes(files []File) (size int64) {
	for _, file := range files {
		size += file.Size
	}
	return size
}

// IsHidden reports whether a path is one that operating systems and tools leave in directories.
func IsHidden(name string) bool {
	for element := range strings.SplitSeq(strings.ToLower(name), "/") {
		if strings.HasPrefix(element, ".") && strings.Trim(element, ".") != "" ||
			element == "__macosx" || strings.HasPrefix(element, "~$") || element == "thumbs.db" || element == "desktop.ini" {
			return true
		}
	}
	return false
}

// Buffer copies a stream into memory.
func (r *Reader) Buffer(stream io.Reader) ([]byte, error) {
	limit := min(r.Limits.FileBytes, MaxBufferedBytes)
	data, err := io.ReadAll(io.LimitReader(stream, limit+1))
	return data, errors.Join(err, CheckBytes(int64(len(data)), limit, "for a pipe, a workbook or a gzipped zip"))
}

// StatFile returns the file at a path. A pipe is copied into memory.
func (r *Reader) StatFile(name string) (File, error) {
	info, err := os.Stat(name)
	if err != nil {
		return File{}, WrapFileError(name, err)
	}
	r.Paths = append(r.Paths, name)
	file := File{filepath.Base(name), info.Size(), func() (io.ReadCloser, error) { return os.Open(name) }}
	if info.Mode().IsRegular() {
		return file, nil
	}
	pipe, err := file.Open()
	if err != nil {
		return File{}, WrapFileError(name, err)
	}
	defer pipe.Close()
	data, err := r.Buffer(pipe)
	return NewMemoryFile(file.Name, data), WrapFileError(name, err)
}

// ListPath returns the files below a directory, or one file and the labels, vocabulary and test file beside it.
func (r *Reader) ListPath(root string) (files, neighbors []File, err error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		file, err := r.StatFile(root)
		return []File{file}, r.listNeighbors(filepath.Dir(root), strings.TrimSuffix(file.Name, ".gz")), err
	}
	directory := os.DirFS(root)
	err = fs.WalkDir(directory, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && IsHidden(name):
			return fs.SkipDir
		}
		if info, err := fs.Stat(directory, name); err == nil && info.Mode().IsRegular() {
			r.Paths = append(r.Paths, filepath.Join(root, name))
			files = append(files, File{name, info.Size(), func() (io.ReadCloser, error) { return directory.Open(name) }})
		}
		return Check(len(files), r.Limits.Files, "files")
	})
	return files, nil, WrapFileError(root, err)
}

func (r *Reader) listNeighbors(directory, name string) (neighbors []File) {
	labels := strings.NewReplacer("images", "labels", "idx3", "idx1").Replace(name)
	for _, neighbor := range []string{labels, strings.Replace(name, "docword", "vocab", 1), "vocab.txt", strings.Replace(name, "train", "test", 1)} {
		for _, suffix := range []string{"", ".gz"} {
			location := filepath.Join(directory, neighbor+suffix)
			if info, err := os.Stat(location); neighbor == name || err != nil || !info.Mode().IsRegular() {
				continue
			}
			if file, err := r.StatFile(location); err == nil {
				neighbors = append(neighbors, file)
			}
		}
	}
	return neighbors
}

type archiveKey struct {
	name string
	size int64
}

// ListArchive returns the files of a zip, after checking the sizes that it declares. They can be read until Close.
func (r *Reader) ListArchive(archive File) (files []File, err error) {
	key := archiveKey{archive.Name, archive.Size}
	if files, ok := r.archives[key]; ok {
		return files, nil
	}
	contents, err := r.openArchive(archive)
	if err != nil {
		return nil, err
	}
	for _, entry := range contents.File {
		switch {
		case entry.Flags&1 != 0:
			return nil, errors.New("the archive has a password: unpack it first")
		case entry.Method != zip.Store && entry.Method != zip.Deflate:
			method := map[uint16]string{9: "Deflate64", 12: "bzip2", 14: "LZMA", 93: "Zstandard", 95: "XZ"}[entry.Method]
			return nil, fmt.Errorf("the archive is compressed by %s, which is not read: unpack it first", cmp.Or(method, "a rare method"))
		}
		name := strings.ReplaceAll(entry.Name, `\`, "/")
		if !utf8.ValidString(name) { // the zip format's default encoding
			name, _ = charmap.CodePage437.NewDecoder().String(name)
		}
		if !strings.HasSuffix(name, "/") {
			files = append(files, File{name, int64(min(entry.UncompressedSize64, uint64(r.Limits.UnpackedBytes)+1)), entry.Open})
		}
	}
	if err := errors.Join(Check(len(files), r.Limits.Files, "files"), CheckBytes(SumSizes(files), r.Limits.UnpackedBytes, "once unpacked")); err != nil {
		return nil, err
	}
	r.archives[key] = files
	return files, nil
}

func (r *Reader) openArchive(archive File) (*zip.Reader, error) {
	opened, err := archive.Open()
	if err != nil {
		return nil, err
	}
	r.closers = append(r.closers, opened)
	stored, isRandomAccess := opened.(io.ReaderAt)
	if !isRandomAccess || strings.HasSuffix(strings.ToLower(archive.Name), ".gz") {
		stream, err := r.Fork().Open(archive)
		if err != nil {
			return nil, err
		}
		defer stream.Close()
		data, err := r.Buffer(stream)
		if err != nil {
			return nil, err
		}
		return r.openArchive(NewMemoryFile("", data))
	}
	// No entry is written to disk, so insecure paths are harmless.
	contents, err := zip.NewReader(stored, archive.Size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fmt.Errorf("the archive is damaged or cut short: %w", err)
	}
	return contents, nil
}
