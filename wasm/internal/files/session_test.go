package files

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/packed"
	"example.com/fabialab/dataset/read"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/wire"
)

func newQuietSession() *Session { return NewSession(func(string, any, []byte) {}) }

func (s *Session) openTestModel(t *testing.T, schema dataset.Schema, data string) wire.Reply {
	t.Helper()
	m := sbn.New(schema, []int{2})
	m.Metadata["settings"] = "split=1&data=" + data
	var file bytes.Buffer
	if err := m.Save(&file); err != nil {
		t.Fatal(err)
	}
	reply, err := s.openModel(wire.None{}, file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestAdmit(t *testing.T) {
	if reply, err := admit([]wire.Offer{{Name: "a.csv"}, {Name: "M.SafeTensors"}}, nil); err != nil || reply.Body != (wire.Admission{ModelIndex: 1}) {
		t.Errorf("got %v, %v", reply.Body, err)
	}
	if _, err := admit([]wire.Offer{{Size: read.PageLimits().FileBytes}, {Size: 1}}, nil); !errors.Is(err, read.ErrTooLarge) {
		t.Errorf("too much gave %v", err)
	}
}

func TestDataDroppedWithAModelTakesItsColumnsAndEncodes(t *testing.T) {
	s := newQuietSession()
	schema := dataset.Schema{Kind: dataset.Binary, Columns: 2, Names: []string{"rain", "wind"}}
	schema.Fields = []dataset.Field{{Name: "rain"}, {Name: "wind"}}
	if reply := s.openTestModel(t, schema, "weather.csv"); reply.Body != "weather.csv" {
		t.Errorf("the page has no such data, but got %v", reply.Body)
	}
	s.files = []read.File{read.Bytes("weather.csv", []byte("wind,rain\n"+strings.Repeat("yes,no\nno,no\n", 5)))}
	reply, err := s.read(wire.ReadRequest{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	set, _, err := packed.Decode(reply.Data)
	if err != nil || !slices.Equal(set.Rows[0], dataset.Row{{Column: 1, Value: dataset.On}}) {
		t.Fatalf("got %v, %v", set, err)
	}
	if findings := reply.Body.(wire.Preview).Findings; findings[len(findings)-1] != "8 examples to train on, and 2 held out at random to test on." {
		t.Errorf("it understood %q", findings)
	}

	both, err := packed.Encode(set, set.Head(3))
	if err != nil {
		t.Fatal(err)
	}
	if codes, err := s.writeCodes(wire.None{}, both); err != nil || bytes.Count(codes.Data, []byte("\n")) != 1+10+3 {
		t.Errorf("got %s, %v", codes.Data, err)
	}
}

func TestAModelOfShippedDataNeedsNoFiles(t *testing.T) {
	if reply := newQuietSession().openTestModel(t, dataset.Schema{Kind: dataset.Binary, Columns: 784}, "fashion"); reply.Body != "" {
		t.Errorf("it asks for %v", reply.Body)
	}
}
