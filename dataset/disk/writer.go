package disk

import (
	"bufio"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"example.com/fabialab/dataset"
)

// A Writer builds a Corpus row by row.
type Writer struct {
	corpus       Corpus
	cells, index *bufio.Writer
	offset       uint64
	raw          []byte
}

// NewWriter starts a corpus. Its files are deleted when it is closed or the program ends, even by a kill.
func NewWriter() (*Writer, error) {
	cells, err := createTempFile()
	if err != nil {
		return nil, wrapDiskError(err)
	}
	index, err := createTempFile()
	if err != nil {
		return nil, errors.Join(wrapDiskError(err), cells.Close())
	}
	w := &Writer{
		corpus: Corpus{
			cells:   cells,
			index:   index,
			totals:  make([]float64, dataset.MaxColumns),
			fileRow: func(row int) int { return row },
		},
		cells: bufio.NewWriterSize(cells, 1<<20),
		index: bufio.NewWriterSize(index, 1<<16),
	}
	return w, w.writeOffset()
}

// Add appends a document.
func (w *Writer) Add(row dataset.Row) error {
	w.raw = w.raw[:0]
	for _, cell := range row {
		w.raw = binary.LittleEndian.AppendUint32(w.raw, uint32(cell.Column)|uint32(cell.Value)<<16)
		w.corpus.totals[cell.Column] += float64(cell.Value)
	}
	if _, err := w.cells.Write(w.raw); err != nil {
		return wrapDiskError(err)
	}
	w.offset += uint64(len(w.raw))
	w.corpus.rowCount++
	return w.writeOffset()
}

func (w *Writer) writeOffset() error {
	w.raw = binary.LittleEndian.AppendUint64(w.raw[:0], w.offset)
	_, err := w.index.Write(w.raw)
	return wrapDiskError(err)
}

// Finish returns the corpus, which the caller must close. The schema must cover every row's columns.
func (w *Writer) Finish(schema dataset.Schema) (*Corpus, error) {
	if err := errors.Join(schema.Validate(), wrapDiskError(w.cells.Flush()), wrapDiskError(w.index.Flush())); err != nil {
		return nil, errors.Join(err, w.Discard())
	}
	corpus := w.corpus
	corpus.schema = schema
	corpus.totals = corpus.totals[:schema.Columns]
	return &corpus, nil
}

// Discard frees the disk space of a corpus that will not be finished.
func (w *Writer) Discard() error { return w.corpus.Close() }

func wrapDiskError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("keeping the corpus on disk (set TMPDIR to a directory with free space): %w", err)
}

// createTempFile opens a file that the system deletes once no process holds it.
func createTempFile() (*os.File, error) {
	path := filepath.Join(getTempDirectory(), "fabia-"+rand.Text())
	const create = os.O_RDWR | os.O_CREATE | os.O_EXCL
	if runtime.GOOS == "windows" {
		const deleteOnClose = 0x04000000 // FILE_FLAG_DELETE_ON_CLOSE
		return os.OpenFile(path, create|deleteOnClose, 0o600)
	}
	file, err := os.OpenFile(path, create, 0o600)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(path); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// getTempDirectory avoids Linux's /tmp, which is often memory.
func getTempDirectory() string {
	if runtime.GOOS == "linux" && os.Getenv("TMPDIR") == "" {
		if _, err := os.Stat("/var/tmp"); err == nil {
			return "/var/tmp"
		}
	}
	return os.TempDir()
}
