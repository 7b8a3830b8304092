// Command archive writes a directory into a .zip or .tar.gz file, so that packaging needs only Go.
package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io/fs"
	"log"
	"os"
	"strings"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: archive DIRECTORY ARCHIVE")
	}
	file, err := os.Create(os.Args[2])
	if err == nil {
		err = errors.Join(writeArchive(file, os.DirFS(os.Args[1])), file.Close())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func writeArchive(file *os.File, directory fs.FS) error {
	if strings.HasSuffix(file.Name(), ".zip") {
		archive := zip.NewWriter(file)
		return errors.Join(archive.AddFS(directory), archive.Close())
	}
	compressor := gzip.NewWriter(file)
	archive := tar.NewWriter(compressor)
	return errors.Join(archive.AddFS(directory), archive.Close(), compressor.Close())
}
