package source

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// BufferBytes is the size of a stream's buffer.
	BufferBytes = 1 << 16
	// HeadBytes is how much of a file decides its format and a table's separator.
	HeadBytes = 1 << 18
	// progressInterval is the number of bytes between two calls of the progress callback.
	progressInterval = 1 << 18
)

// A Reader opens files within limits, and reports the progress of each pass over them.
type Reader struct {
	Limits Limits
	// Paths holds the files on disk that may have been read.
	Paths []string

	encoding encoding.Encoding
	progress func(done, total int64)
	pass     passState
	archives map[archiveKey][]File
	closers  []io.Closer
}

type passState struct{ doneBytes, totalBytes, reportedBytes, unpackedBytes int64 }

// NewReader returns a reader of text in textEncoding, which a byte-order mark overrides. progress may be nil.
func NewReader(limits Limits, textEncoding encoding.Encoding, progress func(done, total int64)) *Reader {
	return &Reader{Limits: limits, encoding: textEncoding, progress: progress, archives: map[archiveKey][]File{}}
}

// Fork returns a reader with the same limits and encoding, whose reads do not count as progress.
func (r *Reader) Fork() *Reader { return NewReader(r.Limits, r.encoding, nil) }

// Close closes the archives that were listed.
func (r *Reader) Close() {
	for _, closer := range r.closers {
		_ = closer.Close() // they were only read
	}
}

// StartPass restarts the progress and the count of unpacked bytes, for a pass over files.
func (r *Reader) StartPass(files ...File) { r.pass = passState{totalBytes: SumSizes(files)} }

// ResetUnpacked restarts only the count of unpacked bytes, for a pass that reads its files twice.
func (r *Reader) ResetUnpacked() { r.pass.unpackedBytes = 0 }

// WithoutProgress calls scan without reporting its reads, and ignores ErrStop.
func (r *Reader) WithoutProgress(scan func() error) error {
	saved := *r
	r.progress = nil
	err := scan()
	r.progress = saved.progress
	r.pass = saved.pass
	if errors.Is(err, ErrStop) {
		return nil
	}
	return err
}

func (r *Reader) addProgress(byteCount int) {
	p := &r.pass
	p.doneBytes += int64(byteCount)
	if byteCount > 0 && r.progress != nil && p.doneBytes <= p.totalBytes && (p.doneBytes == p.totalBytes || p.doneBytes-p.reportedBytes >= progressInterval) {
		p.reportedBytes = p.doneBytes
		r.progress(p.doneBytes, p.totalBytes)
	}
}

// ReaderFunc adapts a function to io.Reader.
type ReaderFunc func([]byte) (int, error)

func (f ReaderFunc) Read(p []byte) (int, error) { return f(p) }

// A Stream is an open file's buffered contents.
type Stream struct {
	*bufio.Reader
	io.Closer
}

// Open returns a file's bytes, decompressed if it is gzipped.
func (r *Reader) Open(file File) (Stream, error) {
	opened, err := file.Open()
	if err != nil {
		return Stream{}, err
	}
	size := int(min(max(file.Size, 512), BufferBytes))
	stored := bufio.NewReaderSize(ReaderFunc(func(p []byte) (int, error) {
		n, err := opened.Read(p)
		r.addProgress(n)
		return n, err
	}), size)
	var plain io.Reader = stored
	if magic, _ := stored.Peek(2); string(magic) == "\x1f\x8b" {
		plain, err = gzip.NewReader(stored)
		if err != nil {
			return Stream{}, errors.Join(err, opened.Close())
		}
	}
	// bufio returns an error only once, but the read after a failed Peek must fail too.
	var stickyErr error
	return Stream{bufio.NewReaderSize(ReaderFunc(func(p []byte) (int, error) {
		if stickyErr != nil {
			return 0, stickyErr
		}
		n, err := plain.Read(p)
		r.pass.unpackedBytes += int64(n)
		stickyErr = CheckBytes(r.pass.unpackedBytes, r.Limits.UnpackedBytes, "once unpacked")
		if stickyErr == nil {
			stickyErr = err
		}
		return n, stickyErr
	}), size), opened}, nil
}

// OpenText returns a file as valid UTF-8 whose lines end in \n or \r\n.
func (r *Reader) OpenText(file File) (Stream, error) {
	stream, err := r.Open(file)
	if err == nil {
		stream.Reader = decodeText(stream.Reader, transform.Chain(unicode.BOMOverride(r.encoding.NewDecoder()), utf8Validator{}))
	}
	return stream, err
}

// utf8Validator is encoding.UTF8Validator with a fast path, and with ErrEncoding as its error.
type utf8Validator struct{ transform.NopResetter }

func (utf8Validator) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if len(src) <= len(dst) && utf8.Valid(src) {
		return copy(dst, src), len(src), nil
	}
	written, read, err = encoding.UTF8Validator.Transform(dst, src, atEOF)
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		err = ErrEncoding
	}
	return written, read, err
}

func decodeText(raw *bufio.Reader, decoder transform.Transformer) *bufio.Reader {
	text := bufio.NewReaderSize(transform.NewReader(raw, decoder), raw.Size())
	if start, _ := text.Peek(text.Size()); bytes.Count(start, []byte("\r")) <= 2*bytes.Count(start, []byte("\n")) {
		return text
	}
	// Spreadsheets on the Mac can end lines with a carriage return alone.
	return bufio.NewReaderSize(ReaderFunc(func(p []byte) (int, error) {
		n, err := text.Read(p)
		copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
		return n, err
	}), raw.Size())
}

// ReadHead returns the first HeadBytes of a file, and their whole lines as text, which is not validated.
func (r *Reader) ReadHead(file File) (head []byte, text string, err error) {
	stream, err := r.Fork().Open(file)
	if err != nil {
		return nil, "", err
	}
	defer stream.Close()
	head, err = io.ReadAll(io.LimitReader(stream, HeadBytes))
	decoded, _ := io.ReadAll(decodeText(bufio.NewReaderSize(bytes.NewReader(head), BufferBytes), unicode.BOMOverride(r.encoding.NewDecoder())))
	if end := bytes.LastIndexByte(decoded, '\n'); len(head) == HeadBytes && end > 0 {
		decoded = decoded[:end]
	}
	return head, string(decoded), err
}

// LimitLines returns a reader that fails once a line is longer than limit bytes.
func LimitLines(r io.Reader, limit int) io.Reader {
	length := 0
	return ReaderFunc(func(p []byte) (int, error) {
		n, err := r.Read(p)
		length += n
		if end := bytes.LastIndexByte(p[:n], '\n'); end >= 0 {
			length = n - end
		} else if length > limit {
			return 0, CheckBytes(length, limit, "for one line")
		}
		return n, err
	})
}

// ScanLines calls visit with each line of a text file, which is valid until visit returns.
func (r *Reader) ScanLines(file File, visit func(line []byte) error) error {
	stream, err := r.OpenText(file)
	if err != nil {
		return err
	}
	defer stream.Close()
	lines := bufio.NewReaderSize(LimitLines(stream, r.Limits.DocumentBytes), stream.Size())
	for number := 1; ; number++ {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) { // a bufio.Scanner would search a long line again after each read
			start := bytes.Clone(line)
			line, err = lines.ReadBytes('\n')
			line = append(start, line...)
		}
		// After a failed read, the last line may be incomplete.
		if IgnoreEOF(err) != nil || len(line) == 0 {
			return IgnoreEOF(err)
		}
		if err := visit(bytes.TrimRight(line, "\r\n")); err != nil {
			return WrapPosition("line", number, err)
		}
	}
}
