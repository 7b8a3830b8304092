package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"example.com/fabialab/app/run"
)

// maxHeaderBytes is the safetensors format's own limit.
const maxHeaderBytes = 100e6

// checkHeader validates the header of a model file, so that any other file is rejected without being read whole.
func checkHeader(r io.Reader) error {
	var size uint64
	var header struct {
		Metadata struct {
			Version string `json:"format_version"`
			Units   string `json:"unit_ids"`
		} `json:"__metadata__"`
	}
	if binary.Read(r, binary.LittleEndian, &size) != nil || size > maxHeaderBytes ||
		json.NewDecoder(io.LimitReader(r, int64(size))).Decode(&header) != nil {
		return errors.New("not a model file, or a truncated one")
	}
	if header.Metadata.Version == "" || header.Metadata.Units == "" {
		return errors.New("not a FABIA Lab model file")
	}
	return nil
}

func isModelFile(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return checkHeader(f) == nil
}

func readModel(path string) (*run.SavedModel, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var file bytes.Buffer
	if err := checkHeader(io.TeeReader(f, &file)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if info, err := f.Stat(); err == nil {
		// Loading copies the tensors.
		if !fitsInMemory(2 * info.Size()) {
			return nil, fmt.Errorf("%s is too large for the memory that is free", path)
		}
		file.Grow(int(info.Size()))
	}
	if _, err := file.ReadFrom(f); err != nil {
		return nil, err
	}
	saved, err := run.LoadModel(file.Bytes())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return saved, nil
}

// openModel is readModel with a warning if the model is unfinished.
func openModel(path string) (*run.SavedModel, error) {
	saved, err := readModel(path)
	if err == nil && saved.UnfinishedNote() != "" {
		printNote("%s", saved.UnfinishedNote())
	}
	return saved, err
}
