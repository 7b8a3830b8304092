// Package tensorfile moves named float32 matrices in and out of safetensors files.
// A matrix whose name ends in "bias" has one row and is stored as a vector.
package tensorfile

import (
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"

	"example.com/fabialab/internal/engine/kernel"
)

func getShape(name string, rows, cols int) []uint64 {
	if strings.HasSuffix(name, "bias") {
		return []uint64{uint64(cols)}
	}
	return []uint64{uint64(rows), uint64(cols)}
}

// A tensorView encodes its matrix only when the writer reaches it.
type tensorView struct {
	name   string
	matrix *kernel.Matrix
}

func (v tensorView) DType() safetensors.DType { return safetensors.F32 }
func (v tensorView) Shape() []uint64          { return getShape(v.name, v.matrix.Rows, v.matrix.Cols) }
func (v tensorView) DataLen() uint64          { return uint64(4 * v.matrix.Rows * v.matrix.Cols) }

func (v tensorView) Data() []byte {
	data := make([]byte, 0, v.DataLen())
	values := []float32(nil)
	for row := range v.matrix.Rows {
		values = v.matrix.Row(values, row)
		for _, x := range values {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(x))
		}
	}
	return data
}

// Write writes a file with a checksum.
func Write(w io.Writer, tensors map[string]*kernel.Matrix, metadata map[string]string) error {
	views := make(map[string]tensorView, len(tensors))
	for name, matrix := range tensors {
		views[name] = tensorView{name, matrix}
	}
	stored := map[string]string{}
	maps.Copy(stored, metadata)
	stored[checksumKey] = blankChecksum
	file, err := safetensors.Serialize(views, stored)
	if err != nil {
		return err
	}
	copy(file[findChecksum(file, blankChecksum):], computeChecksum(file, blankChecksum))
	_, err = w.Write(file)
	return err
}

// A File is a parsed file.
type File struct {
	Metadata map[string]string
	// HasChecksum reports that the file had a checksum, which Read has verified and left out of Metadata.
	HasChecksum bool
	tensors     safetensors.SafeTensors
}

// Read parses a file, which must not change while the result is in use.
func Read(file []byte) (*File, error) {
	_, header, err := safetensors.ReadMetadata(file)
	if err != nil {
		return nil, err
	}
	tensors, err := safetensors.Deserialize(file)
	if err != nil {
		return nil, err
	}
	metadata := header.Metadata()
	checksum, hasChecksum := metadata[checksumKey]
	if hasChecksum && !isChecksumValid(file, checksum) {
		return nil, ErrChecksum
	}
	delete(metadata, checksumKey)
	return &File{metadata, hasChecksum, tensors}, nil
}

// Check returns an error unless the file has a float32 tensor of that name and shape.
func (f *File) Check(name string, rows, cols int) error {
	tensor, ok := f.tensors.Tensor(name)
	if !ok {
		return fmt.Errorf("tensor %s is missing", name)
	}
	if expected := getShape(name, rows, cols); tensor.DType() != safetensors.F32 || !slices.Equal(tensor.Shape(), expected) {
		return fmt.Errorf("tensor %s is %v %v, not F32 %v", name, tensor.DType(), tensor.Shape(), expected)
	}
	return nil
}

// Fill overwrites each matrix with the tensor of its name, which must be finite and of its shape.
func (f *File) Fill(tensors map[string]*kernel.Matrix) error {
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		matrix := tensors[name]
		if err := f.Check(name, matrix.Rows, matrix.Cols); err != nil {
			return err
		}
		tensor, _ := f.tensors.Tensor(name)
		data := tensor.Data()
		values := make([]float32, matrix.Cols)
		for row := range matrix.Rows {
			for col := range values {
				values[col] = math.Float32frombits(binary.LittleEndian.Uint32(data))
				data = data[4:]
				if x := float64(values[col]); math.IsNaN(x) || math.IsInf(x, 0) {
					return fmt.Errorf("tensor %s holds a value that is not a finite number", name)
				}
			}
			matrix.SetRow(row, values)
		}
	}
	return nil
}
