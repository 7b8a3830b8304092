package session

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset/packed"
	"example.com/fabialab/wasm/internal/wire"
)

// A missingFileError names a file that must be loaded before the request is repeated.
type missingFileError string

func (name missingFileError) Error() string { return string(name) + " is not loaded" }

// A fileStore holds the examples and the model that the page sent last, and the hash of every file that it has sent.
type fileStore struct {
	names  wire.Files
	data   run.Data
	model  *run.SavedModel
	hashes map[string]string
}

func (f *fileStore) load(name string, content []byte) (wire.Reply, error) {
	if f.hashes == nil {
		f.hashes = map[string]string{}
	}
	if strings.HasSuffix(name, wire.ModelSuffix) {
		return wire.Reply{}, f.loadModel(name, content)
	}
	return wire.Reply{}, f.loadData(name, content)
}

func (f *fileStore) loadModel(name string, content []byte) error {
	model, err := run.LoadModel(content)
	if err != nil {
		return err
	}
	f.names.Model = name
	f.model = model
	f.hashes[name] = computeShortHash(content)
	return nil
}

func (f *fileStore) loadData(name string, content []byte) error {
	set, test, err := packed.Decode(content)
	if err != nil {
		return err
	}
	f.names.Data = name
	f.data = run.Data{Set: set, Test: test}
	if !slices.Contains(run.ShippedData, name) {
		f.data = run.NewData(set, test)
		f.hashes[name] = f.data.DataHash + f.data.TestHash
	}
	return nil
}

// getData returns the examples in the file name. Generated data has no file, and the name "".
func (f *fileStore) getData(name string) (run.Data, error) {
	switch name {
	case "":
		return run.Data{}, nil
	case f.names.Data:
		return f.data, nil
	}
	return run.Data{}, missingFileError(name)
}

// getModel returns the model in the file name, or nil for the name "".
func (f *fileStore) getModel(name string) (*run.SavedModel, error) {
	switch name {
	case "":
		return nil, nil
	case f.names.Model:
		return f.model, nil
	}
	return nil, missingFileError(name)
}

// getHash identifies the contents of the file name. A shipped data set is identified by its name.
func (f *fileStore) getHash(name string) (string, error) {
	if name == "" || slices.Contains(run.ShippedData, name) {
		return name, nil
	}
	hash, isLoaded := f.hashes[name]
	if !isLoaded {
		return "", missingFileError(name)
	}
	return hash, nil
}

func computeShortHash(content []byte) string {
	hash := sha256.Sum256(content)
	return hex.EncodeToString(hash[:6])
}
