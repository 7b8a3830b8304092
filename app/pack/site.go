// Package pack lays out the page and the files that it loads: as a directory for a static host, or as
// one HTML file, a pack. Either may hold a teacher's own data, settings, lessons and model.
// site/js/download.js reads what it writes.
package pack

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"regexp"
	"slices"
)

const (
	// Index is the one file of a directory that names the others.
	Index = "index.html"
	// Page names the file that holds the page itself, with its scripts and styles but an empty manifest.
	Page = "page"

	manifestStart = `<script id="manifest" type="application/json">`
	scriptEnd     = "</script>"
	// blockStartFormat opens the element that holds the named file in a pack.
	blockStartFormat = `<script id="file-%s" type="application/gzip">`
)

// A Site is the page with its files.
type Site struct {
	// Files holds each file by name, gzipped.
	Files map[string][]byte
	// Lab is nil in the site as it is shipped.
	Lab *Lab
}

// A Lab is what the page needs to know of a teacher's choices.
type Lab struct {
	// Settings is a URL query of the options that the page starts with.
	Settings string `json:"settings"`
	// Lessons is "shipped", "own", or "none" if there is only the glossary.
	Lessons string `json:"lessons"`
}

type manifest struct {
	Files map[string]entry `json:"files"`
	Lab   *Lab             `json:"lab"`
}

type entry struct {
	// Path is empty for a file inside the page.
	Path string `json:"path,omitempty"`
	Size int    `json:"size"`
	Hash string `json:"hash"`
}

func newEntry(content []byte) entry {
	return entry{Size: len(content), Hash: fmt.Sprintf("%.6x", sha256.Sum256(content))}
}

// IsAssetPath reports whether a path is of the kind under which BuildDirectory keeps a site's files.
var IsAssetPath = regexp.MustCompile(`^[\w.]+\.[0-9a-f]{12}\.bin$`).MatchString

// UnlistedFiles names the files of a built site that BuildDirectory does not lay out, because the page does not load them.
var UnlistedFiles = []string{"credits.txt", "sw.js", "_headers"}

// Add stores a file under a name.
func (s *Site) Add(name string, content []byte) {
	var gzipped bytes.Buffer
	w, _ := gzip.NewWriterLevel(&gzipped, gzip.BestCompression) // the level is valid, and a Buffer accepts every write
	_, _ = w.Write(content)
	_ = w.Close()
	s.Files[name] = gzipped.Bytes()
}

// Get returns a file gzipped. It is a FileSource.
func (s *Site) Get(name string) ([]byte, error) {
	content, exists := s.Files[name]
	if !exists {
		return nil, fmt.Errorf("the site has no file %q", name)
	}
	return content, nil
}

// Read returns the contents of a file.
func (s *Site) Read(name string) ([]byte, error) {
	content, err := Decompress(s.Files[name])
	if err != nil {
		return nil, fmt.Errorf("the site's file %q is missing or damaged: %w", name, err)
	}
	return content, nil
}

// Decompress returns the contents of a gzipped file.
func Decompress(gzipped []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(gzipped))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

// BuildDirectory returns the files of a static site by path. Each path but Index changes with
// its file's contents, so that no cache can give a page the parts of another build.
func (s *Site) BuildDirectory() (map[string][]byte, error) {
	directory := map[string][]byte{}
	m := manifest{map[string]entry{}, s.Lab}
	for name, content := range s.Files {
		file := newEntry(content)
		file.Path = name + "." + file.Hash + ".bin"
		directory[file.Path] = content
		m.Files[name] = file
	}
	var err error
	directory[Index], err = s.renderPage(m, nil)
	return directory, err
}

// BuildSingleFile returns the site as one HTML file.
func (s *Site) BuildSingleFile() ([]byte, error) {
	var blocks []byte
	m := manifest{map[string]entry{}, s.Lab}
	for _, name := range slices.Sorted(maps.Keys(s.Files)) {
		m.Files[name] = newEntry(s.Files[name])
		blocks = fmt.Appendf(blocks, "\n"+blockStartFormat, name)
		blocks = append(base64.StdEncoding.AppendEncode(blocks, s.Files[name]), scriptEnd...)
	}
	return s.renderPage(m, blocks)
}

// renderPage fills in the manifest, and puts blocks after it.
func (s *Site) renderPage(m manifest, blocks []byte) ([]byte, error) {
	page, err := s.Read(Page)
	if err != nil {
		return nil, err
	}
	before, after, found := bytes.Cut(page, []byte(manifestStart+scriptEnd))
	if !found {
		return nil, errors.New("the page has no empty manifest element")
	}
	text, err := json.Marshal(m) // which escapes <, so no text can end the script
	return slices.Concat(before, []byte(manifestStart), text, []byte(scriptEnd), blocks, after), err
}

// Hash returns the hash that the page's manifest gives a file.
func (s *Site) Hash(name string) string { return newEntry(s.Files[name]).Hash }

func parseManifest(page []byte) (manifest, error) {
	_, text, _ := bytes.Cut(page, []byte(manifestStart))
	var m manifest
	if err := json.NewDecoder(bytes.NewReader(text)).Decode(&m); err != nil {
		return m, fmt.Errorf("this is not FABIA Lab's page: its manifest cannot be read: %w", err)
	}
	return m, nil
}

// ReadPaths returns the path of each file in a directory that BuildDirectory laid out, by name.
func ReadPaths(directory fs.FS) (map[string]string, error) {
	index, err := fs.ReadFile(directory, Index)
	if err != nil {
		return nil, err
	}
	m, err := parseManifest(index)
	paths := map[string]string{}
	for name, file := range m.Files {
		paths[name] = file.Path
	}
	return paths, err
}

// Open reads a directory that BuildDirectory laid out.
func Open(directory fs.FS) (*Site, error) { return OpenPage(directory, Index) }

// OpenPage reads the site whose page is a file in directory: a pack, or the index of a hosted site.
func OpenPage(directory fs.FS, pageName string) (*Site, error) {
	page, err := fs.ReadFile(directory, pageName)
	if err != nil {
		return nil, err
	}
	m, err := parseManifest(page)
	if err != nil {
		return nil, err
	}
	s := &Site{Files: map[string][]byte{}, Lab: m.Lab}
	for name, file := range m.Files {
		if file.Path == "" {
			_, tail, _ := bytes.Cut(page, fmt.Appendf(nil, blockStartFormat, name))
			encoded, _, _ := bytes.Cut(tail, []byte(scriptEnd))
			s.Files[name], err = base64.StdEncoding.AppendDecode(nil, encoded)
		} else {
			s.Files[name], err = fs.ReadFile(directory, file.Path)
		}
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}
