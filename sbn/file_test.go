package sbn_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/exact"
	"example.com/fabialab/sbn"
)

func saveModel(t testing.TB, m *sbn.Model) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := m.Save(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func newPrunedModel() *sbn.Model {
	m := exact.NewRandomModel(dataset.Binary, 3, []int{4, 2}, 1)
	mustPass(m.Keep(1, []int{1, 3}))
	m.Schema.Names = []string{"a", "<b>", "ç"}
	m.Metadata["note"] = "kept"
	return m
}

func TestSaveAndLoadRoundTrip(t *testing.T) {
	for _, c := range append(exact.ListCases(), exact.Case{Name: "pruned", Model: newPrunedModel()}) {
		if loaded, err := sbn.Load(saveModel(t, c.Model)); err != nil || !reflect.DeepEqual(loaded.Tensors(), c.Model.Tensors()) ||
			!reflect.DeepEqual(saveModel(t, loaded), saveModel(t, c.Model)) {
			t.Errorf("%s: the loaded model differs (error: %v)", c.Name, err)
		}
	}
}

// The stored file was written by format version 1, and every later release must open it whole.
func TestVersion1FileOpens(t *testing.T) {
	file, err := os.ReadFile("testdata/v1.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	actual, err := sbn.Load(file)
	expected := newPrunedModel()
	expected.Schema = expected.Schema.Migrate(1)
	if err != nil || !reflect.DeepEqual(actual, expected) {
		t.Errorf("actual %+v and error %v, expected %+v", actual, err, expected)
	}
}

// The stored file is a model of a mixed table, written by format version 2.
func TestVersion2FileOpens(t *testing.T) {
	m := mustSucceed(sbn.Load(mustSucceed(os.ReadFile("testdata/v2.safetensors"))))
	if len(m.Schema.Groups()) != 2 || m.Metadata["data_hash"] == "" || len(m.Means) != m.Schema.Columns {
		t.Errorf("the model has groups %v, means %v and metadata %v", m.Schema.Groups(), m.Means, m.Metadata)
	}
	assertNear(t, "the first weight", float64(*m.Gen[0].Weight.At(0, 0)), -4.429080009460449, 0)
	if reloaded := mustSucceed(sbn.Load(saveModel(t, m))); !reflect.DeepEqual(reloaded, m) {
		t.Errorf("saved again, the model is %+v, expected %+v", reloaded, m)
	}
}

func TestEveryBitFlipIsRefused(t *testing.T) {
	file := saveModel(t, newPrunedModel())
	for bit := range 8 * len(file) {
		file[bit/8] ^= 1 << (bit % 8)
		if _, err := sbn.Load(file); err == nil {
			t.Errorf("the file loads with bit %d of byte %d flipped", bit%8, bit/8)
		}
		file[bit/8] ^= 1 << (bit % 8)
	}
}

func TestLoadReportsTheCauseOfAnError(t *testing.T) {
	valid := saveModel(t, newPrunedModel())
	withoutChecksum := mustSucceed(os.ReadFile("testdata/v1.safetensors"))
	replaceOnce := func(old, replacement string) []byte {
		return bytes.Replace(withoutChecksum, []byte(old), []byte(replacement), 1)
	}
	infinite := newPrunedModel()
	*infinite.Rec[0].Bias.At(0, 0) = float32(math.Inf(1))
	for expected, file := range map[string][]byte{
		"not a model file":        []byte("label,pixel0\n1,0\n"),
		"truncated":               valid[:len(valid)-5],
		"format version 4":        replaceOnce(`"format_version":"1"`, `"format_version":"4"`),
		"no checksum":             replaceOnce(`"format_version":"1"`, `"format_version":"3"`),
		"checksum does not match": bytes.Replace(valid, []byte("kept"), []byte("kelp"), 1),
		"no format version":       replaceOnce(`"format_version"`, `"formal_version"`),
		"is missing":              replaceOnce("rec.1.bias", "rec.7.bias"),
		"ascending":               replaceOnce("[[1,3]", "[[3,1]"),
		"not a finite":            saveModel(t, infinite),
	} {
		if _, err := sbn.Load(file); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual error %v, expected one that says %q", err, expected)
		}
	}
}

func TestAcceptsReportsTheMismatch(t *testing.T) {
	for expected, data := range map[string]dataset.Schema{
		"counts": {Kind: dataset.Counts, Columns: 3},
		"have 4": {Kind: dataset.Binary, Columns: 4},
		`"z"`:    {Kind: dataset.Binary, Columns: 3, Names: []string{"A", "z", "ç"}},
	} {
		if err := newPrunedModel().Accepts(data); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual error %v, expected one that says %s", err, expected)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(saveModel(f, newPrunedModel()))
	f.Add(mustSucceed(os.ReadFile("testdata/v2.safetensors"))) // without a checksum, mutations reach the decoder
	f.Add(saveModel(f, exact.NewRandomModel(dataset.Counts, 2, nil, 1)))
	for _, header := range []string{
		`null`, `{"a":null}`, `{"__metadata__":null}`, `{"__metadata__":{"a":1}}`,
		`{"a":{"dtype":"F32","shape":[4611686018427387904,4],"data_offsets":[0,0]}}`,
		`{"a":{"dtype":"F32","shape":[1],"data_offsets":[18446744073709551612,0]}}`,
		`{"a":{"dtype":"U8","shape":[18446744073709551615],"data_offsets":[0,18446744073709551615]}}`,
		`{"a":{"shape":[],"data_offsets":[]}}`,
	} {
		f.Add(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		m, err := sbn.Load(file)
		if err != nil {
			return
		}
		if samples := mustSucceed(m.Sample(1, 1, nil)); len(samples[0].Visible) != m.Schema.Columns {
			t.Errorf("a sample has %d of %d columns", len(samples[0].Visible), m.Schema.Columns)
		}
	})
}
