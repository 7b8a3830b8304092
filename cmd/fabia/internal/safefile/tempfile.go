package safefile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// A tempFile is renamed to target, the path with its symbolic links resolved.
// Where the system allows, it has no name until it is finished, so a kill leaves nothing behind.
type tempFile struct {
	file         *os.File
	name, target string
	link         func(name string) error // nil if the file has its name
}

func createTempFile(path string) (d *tempFile, err error) {
	d = &tempFile{target: path}
	mode := fs.FileMode(0o666)
	if info, err := os.Stat(path); err == nil {
		if info.IsDir() {
			return nil, errors.New("it is a directory")
		}
		mode = info.Mode().Perm()
		if mode&0o200 == 0 {
			return nil, errors.New("it is read-only")
		}
		d.target, err = filepath.EvalSymlinks(path)
		if err != nil {
			return nil, err
		}
	}
	directory := filepath.Dir(d.target)
	d.name = filepath.Join(directory, "fabia-"+rand.Text()[:8]+".partial")
	d.file, d.link = createUnnamed(directory, mode)
	if d.file == nil {
		d.file, err = os.OpenFile(d.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	}
	return d, err
}

// finish syncs and closes the file, and links it to its name.
func (d *tempFile) finish() error {
	err := d.file.Sync()
	if err == nil && d.link != nil {
		err = d.link(d.name)
	}
	return errors.Join(err, d.file.Close())
}

// discard removes the temporary file, unless it has been renamed.
func (d *tempFile) discard() {
	_ = d.file.Close()
	_ = os.Remove(d.name)
}
