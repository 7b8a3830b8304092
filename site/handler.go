// Package site serves the built page. The page's sources lie beside it.
package site

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/klauspost/compress/gzhttp"
)

// contentTypes is fixed here because the system's table can be wrong: Windows may map .js to text/plain.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".txt":  "text/plain; charset=utf-8",
}

// Handler serves the regular files that are in files now, and can reach no others.
func Handler(files fs.FS) (http.Handler, error) {
	handlers := map[string]http.Handler{}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		body, err := fs.ReadFile(files, name)
		handlers["/"+name] = newFileHandler(name, body)
		return err
	})
	mux := http.NewServeMux()
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		name := r.URL.Path
		if strings.HasSuffix(name, "/") {
			name += "index.html"
		}
		if handler, ok := handlers[name]; ok {
			handler.ServeHTTP(w, r)
		} else {
			http.NotFound(w, r)
		}
	})
	return mux, err
}

func newFileHandler(name string, body []byte) http.Handler {
	contentType, isText := contentTypes[path.Ext(name)]
	cacheControl := "no-cache"
	if !isText {
		// The other files are gzipped already, and named after their contents.
		contentType = "application/octet-stream"
		cacheControl = "public, max-age=31536000, immutable"
	}
	tag := fmt.Sprintf(`W/"%.12x"`, sha256.Sum256(body)) // weak, since it holds for any encoding
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Type", contentType)
		header.Set("Cache-Control", cacheControl)
		header.Set("ETag", tag)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
	})
	if isText {
		return gzhttp.GzipHandler(handler)
	}
	return handler
}
