package safefile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func text(s string, result error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return errors.Join(err, result)
	}
}

func TestAFailedWriteLeavesTheOldFileAlone(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.txt")
	if err := Stat(path).Write(text("good", nil)); err != nil {
		t.Fatal(err)
	}
	if err := Stat(path).Write(text(strings.Repeat("half", 1e5), io.ErrShortWrite)); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got error %v", err)
	}
	body, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(dir); string(body) != "good" || len(entries) != 1 {
		t.Errorf("the file holds %.20q among %v", body, entries)
	}
}

func TestLinksAndPrivacySurvive(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.txt")
	link := filepath.Join(dir, "link.txt")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Symlink(path, link), Stat(link).Write(text("new", nil))); err != nil {
		t.Fatal(err)
	}
	body, _ := os.ReadFile(path)
	if info, _ := os.Stat(path); string(body) != "new" || info.Mode().Perm() != 0o600 || !IsSameFile(path, link) {
		t.Errorf("the file holds %q with mode %v", body, info.Mode())
	}
}

func TestCheckAndUnused(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.txt")
	if err := os.WriteFile(path, nil, 0o444); err != nil {
		t.Fatal(err)
	}
	for _, bad := range []string{dir, path, filepath.Join(dir, "missing", "a.txt")} {
		if err := Stat(bad).Check(); err == nil || !strings.Contains(err.Error(), bad+": ") {
			t.Errorf("%s: got error %v", bad, err)
		}
	}
	if free := FindUnusedPath(path); filepath.Base(free) != "a-2.txt" || Stat(free).Check() != nil || Exists(free) {
		t.Errorf("the next name is %s", free)
	}
}

func TestWhatAnotherWroteIsNeitherReplacedNorRemoved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.txt")
	first := Stat(path)
	second := Stat(path)
	if err := errors.Join(first.Write(text("1", nil)), first.Write(text("2", nil))); err != nil {
		t.Fatal(err)
	}
	if err := second.Write(text("3", nil)); !errors.Is(err, ErrChanged) {
		t.Errorf("a file that appeared gave %v", err)
	}
	second.Force = true
	if err := errors.Join(second.Write(text("4", nil)), first.Remove()); err != nil {
		t.Fatal(err)
	}
	err := first.Write(text("5", nil))
	if body, _ := os.ReadFile(path); !errors.Is(err, ErrChanged) || string(body) != "4" {
		t.Errorf("a file that changed gave %v, and holds %q", err, body)
	}
}
