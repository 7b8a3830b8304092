package sbn

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/tensorfile"
)

// FormatVersion is the version of the model files that Save writes, and the newest that Load reads.
const FormatVersion = 3

// firstChecksumVersion is the first format version whose files must have a checksum.
const firstChecksumVersion = 3

// Limits on a model's shape, far above what trains well.
const (
	MaxLayers = 16
	MaxWidth  = 1 << 14
)

const (
	versionKey = "format_version"
	schemaKey  = "schema"
	idsKey     = "unit_ids"
	meansKey   = "column_means"
)

// Save writes m as a safetensors file.
func (m *Model) Save(w io.Writer) error {
	metadata, err := m.FileMetadata()
	if err != nil {
		return err
	}
	return tensorfile.Write(w, m.net().Tensors(), metadata)
}

// FileMetadata returns the metadata that Save writes: m's own, and that which describes its shape.
func (m *Model) FileMetadata() (map[string]string, error) {
	if err := m.Schema.Validate(); err != nil {
		return nil, err
	}
	metadata := map[string]string{}
	maps.Copy(metadata, m.Metadata)
	metadata[versionKey] = strconv.Itoa(FormatVersion)
	for key, value := range map[string]any{schemaKey: m.Schema, idsKey: m.net().IDs, meansKey: m.Means} {
		text, err := json.Marshal(value)
		if err != nil {
			return nil, fmt.Errorf("saving the model's %s: %w", key, err)
		}
		metadata[key] = string(text)
	}
	return metadata, nil
}

// Load reads a model file or a checkpoint. The memory it takes is in proportion to the file.
func Load(file []byte) (*Model, error) {
	f, err := tensorfile.Read(file)
	if errors.Is(err, tensorfile.ErrChecksum) {
		return nil, fmt.Errorf("damaged model file: %w", err)
	}
	if err != nil {
		return nil, fmt.Errorf("not a model file, or a truncated one: %w", err)
	}
	version, err := strconv.Atoi(f.Metadata[versionKey])
	if err != nil || version < 1 {
		return nil, errors.New("not a FABIA Lab model file: it has no format version")
	}
	if version > FormatVersion {
		return nil, fmt.Errorf("the model file has format version %d, and this release reads up to %d: upgrade FABIA Lab", version, FormatVersion)
	}
	if version >= firstChecksumVersion && !f.HasChecksum {
		return nil, fmt.Errorf("damaged model file: it has format version %d, but no checksum", version)
	}
	m, err := decodeModel(f, version)
	if err != nil {
		return nil, fmt.Errorf("damaged model file: %w", err)
	}
	return m, nil
}

func decodeModel(f *tensorfile.File, version int) (*Model, error) {
	var (
		schema dataset.Schema
		ids    [][]int
		means  []float32
	)
	for key, value := range map[string]any{schemaKey: &schema, idsKey: &ids, meansKey: &means} {
		if err := json.Unmarshal([]byte(f.Metadata[key]), value); err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
	}
	schema = schema.Migrate(version)
	if err := schema.Validate(); err != nil {
		return nil, err
	}
	if means != nil && (len(means) != schema.Columns || slices.Min(means) < 0 || slices.Max(means) > 1) {
		return nil, fmt.Errorf("%s must hold one mean from 0 to 1 a column", meansKey)
	}
	widths, err := readWidths(f, schema.Columns, ids)
	if err != nil {
		return nil, err
	}
	m := New(schema, widths)
	m.net().IDs = ids
	m.Means = means
	m.Metadata = f.Metadata
	for _, key := range []string{versionKey, schemaKey, idsKey, meansKey} {
		delete(m.Metadata, key)
	}
	return m, f.Fill(m.net().Tensors())
}

// readWidths checks the shape that the metadata claims before any memory is taken for it.
func readWidths(f *tensorfile.File, columns int, ids [][]int) ([]int, error) {
	if len(ids) > MaxLayers {
		return nil, fmt.Errorf("%d layers are more than the limit of %d", len(ids), MaxLayers)
	}
	widths := make([]int, len(ids))
	below := columns
	for l, layer := range ids {
		if err := checkIDs(l+1, layer); err != nil {
			return nil, err
		}
		if err := f.Check("gen."+strconv.Itoa(l)+".weight", len(layer), below); err != nil {
			return nil, err
		}
		widths[l] = len(layer)
		below = len(layer)
	}
	return widths, nil
}
