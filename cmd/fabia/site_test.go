package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/app/pack"
)

func buildTestSite(t *testing.T, data string) map[string][]byte {
	t.Helper()
	site := pack.Site{Files: map[string][]byte{}}
	site.Add(pack.Page, []byte(`<script id="manifest" type="application/json"></script>`))
	site.Add("pack", []byte(data))
	files, err := site.BuildDirectory()
	if err != nil {
		t.Fatal(err)
	}
	files["sw.js"] = []byte(";")
	return files
}

func TestWriteSiteCanBeRetriedAndReplacesOnlyWithForce(t *testing.T) {
	u := newUser(t)
	first := buildTestSite(t, "last year's class")
	second := buildTestSite(t, "this year's")
	assertRefused := func(files map[string][]byte, force bool, expected string, inputs ...string) {
		t.Helper()
		if err := writeSite(u.dir, files, force, inputs); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
	conflictingPath := filepath.Join(u.dir, "sw.js")
	notes := filepath.Join(u.dir, "notes.txt")
	u.assertNoError(os.WriteFile(notes, []byte("mine"), 0o600))
	u.assertNoError(os.Mkdir(conflictingPath, 0o700))
	assertRefused(first, false, "sw.js")
	u.assertNoError(os.Remove(conflictingPath))
	u.assertNoError(writeSite(u.dir, first, false, nil))

	assertRefused(second, false, "already has index.html")
	assertRefused(second, true, "this command reads", filepath.Join(u.dir, pack.Index))
	u.assertNoError(writeSite(u.dir, second, true, nil))
	entries, err := os.ReadDir(u.dir)
	u.assertNoError(err)
	hasStaleFile := slices.ContainsFunc(entries, func(e os.DirEntry) bool { return second[e.Name()] == nil && e.Name() != "notes.txt" })
	if hasStaleFile || len(entries) != len(second)+1 {
		t.Errorf("the directory holds %v", entries)
	}
}
