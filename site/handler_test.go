package site

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var page = strings.Repeat("<p>A", 1000)

// newTestHandler serves a directory that has a private file beside it and a link to that file inside it.
func newTestHandler(t *testing.T) http.Handler {
	t.Helper()
	directory := t.TempDir()
	if err := os.MkdirAll(filepath.Join(directory, "site/data"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, body := range map[string]string{
		"private.txt": "private", "site/index.html": page, "site/main.js": ";", "site/engine.1a.bin": "x", "site/data/a.gz": "x",
	} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(body), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("../private.txt", filepath.Join(directory, "site/link.txt")); err != nil {
		t.Fatal(err)
	}
	h, err := Handler(os.DirFS(filepath.Join(directory, "site")))
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func sendGet(h http.Handler, target string, header ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, target, nil)
	response := httptest.NewRecorder()
	if len(header) > 0 {
		request.Header.Set(header[0], header[1])
	}
	h.ServeHTTP(response, request)
	return response
}

func TestContentTypes(t *testing.T) {
	h := newTestHandler(t)
	for target, expected := range map[string]string{
		"/?layers=20": "text/html", "/main.js": "text/javascript", "/engine.1a.bin": "application/octet-stream", "/data/a.gz": "application/octet-stream",
	} {
		if response := sendGet(h, target); response.Code != http.StatusOK || !strings.HasPrefix(response.Header().Get("Content-Type"), expected) {
			t.Errorf("%s: %d %v", target, response.Code, response.Header())
		}
	}
}

func TestCompression(t *testing.T) {
	h := newTestHandler(t)
	compressed := sendGet(h, "/", "Accept-Encoding", "br, gzip;q=0.5")
	reader, err := gzip.NewReader(compressed.Body)
	if err != nil {
		t.Fatal(err)
	}
	if body, err := io.ReadAll(reader); err != nil || string(body) != page || compressed.Header().Get("Content-Encoding") != "gzip" {
		t.Errorf("the compressed response differs: %v %v", err, compressed.Header())
	}
	for _, accepted := range []string{"", "br", "gzip; q=0"} {
		plain := sendGet(h, "/", "Accept-Encoding", accepted)
		if plain.Body.String() != page || !strings.HasPrefix(plain.Header().Get("ETag"), "W/") {
			t.Errorf("Accept-Encoding %q: %v", accepted, plain.Header())
		}
	}
}

func TestCopiesAreRevalidated(t *testing.T) {
	h := newTestHandler(t)
	first := sendGet(h, "/main.js").Header()
	if first.Get("Cache-Control") != "no-cache" {
		t.Errorf("headers: %v", first)
	}
	if code := sendGet(h, "/main.js", "If-None-Match", first.Get("ETag")).Code; code != http.StatusNotModified {
		t.Errorf("an unchanged file gave %d", code)
	}
	if code := sendGet(h, "/engine.1a.bin", "If-None-Match", first.Get("ETag")).Code; code != http.StatusOK {
		t.Errorf("another file gave %d", code)
	}
}

func TestOnlyTheSiteIsServed(t *testing.T) {
	h := newTestHandler(t)
	for _, target := range []string{"/../private.txt", "/%2e%2e/private.txt", "/data/../../private.txt", "/link.txt", "/data/", "/data"} {
		response := sendGet(h, target)
		if cleaned := response.Header().Get("Location"); cleaned != "" {
			response = sendGet(h, cleaned)
		}
		if response.Code != http.StatusNotFound {
			t.Errorf("%s gave %d", target, response.Code)
		}
	}
	response := httptest.NewRecorder()
	h.ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/", nil))
	if response.Code != http.StatusMethodNotAllowed {
		t.Errorf("POST gave %d", response.Code)
	}
}
