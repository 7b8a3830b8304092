package packed_test

import (
	"bytes"
	"compress/zlib"
	"io"
	"reflect"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/packed"
)

var sample = &dataset.Set{
	Schema: dataset.Schema{Kind: dataset.Binary, Columns: dataset.MaxColumns, Scale: 255},
	Rows: []dataset.Row{
		{{Column: 0, Value: 1}, {Column: 1, Value: dataset.Missing}, {Column: 65535, Value: dataset.On}},
		{},
		{{Column: 300, Value: 1}},
	},
	Labels: []string{"a", "b", "é"},
	IDs:    []string{"1", "2", "3"},
}

func TestRoundTrip(t *testing.T) {
	for _, encode := range []func(train, test *dataset.Set) ([]byte, error){packed.Encode, packed.Compress} {
		for _, expected := range []*dataset.Set{nil, sample.Head(1)} {
			data, err := encode(sample, expected)
			if err != nil {
				t.Fatal(err)
			}
			train, test, err := packed.Decode(data)
			if err != nil || !reflect.DeepEqual(train, sample) || !reflect.DeepEqual(test, expected) {
				t.Errorf("got %v, %v, %v", train, test, err)
			}
			for size := range data {
				if _, _, err := packed.Decode(data[:size]); err == nil {
					t.Fatalf("%d of %d bytes were accepted", size, len(data))
				}
			}
		}
	}
}

// FuzzDecode changes the bytes inside the zlib stream, whose checksum would otherwise stop every change.
func FuzzDecode(f *testing.F) {
	data, _ := packed.Encode(sample, sample)
	reader, _ := zlib.NewReader(bytes.NewReader(data))
	plain, _ := io.ReadAll(reader)
	f.Add(plain)
	writer, _ := zlib.NewWriterLevel(nil, zlib.NoCompression)
	f.Fuzz(func(t *testing.T, plain []byte) {
		var data bytes.Buffer
		writer.Reset(&data)
		_, _ = writer.Write(plain)
		_ = writer.Close()
		if train, _, err := packed.Decode(data.Bytes()); err == nil && len(train.Means()) != train.Columns {
			t.Error("the means do not match the columns")
		}
	})
}
