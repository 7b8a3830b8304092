package session_test

import (
	"fmt"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/packed"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/labtest"
	"example.com/fabialab/wasm/internal/wire"
)

// shapesQuery is a run that takes a few milliseconds and prunes both its layers.
const shapesQuery = "data=shapes&truth=3&limit=300&layers=20-8&steps=200&batch=20"

type client struct {
	*labtest.Client
	dropCount int
}

func newClient(t testing.TB) *client { return &client{Client: labtest.New(t, "")} }

// openRun returns a client whose run waits at step 0, to be played at full speed.
func openRun(t testing.TB, query string) *client {
	t.Helper()
	c := newClient(t)
	c.Open("speed=max&autoplay=0&" + query)
	return c
}

// openRunOn is openRun for dropped examples.
func openRunOn(t testing.TB, set *dataset.Set, query string) *client {
	t.Helper()
	c := openRun(t, "data=synthetic&limit=10&layers=1")
	if err := c.dropFiles(set, nil); err != nil {
		t.Fatal(err)
	}
	c.Open("speed=max&autoplay=0&data=own&" + query)
	return c
}

func encodeSet(t testing.TB, set *dataset.Set) []byte {
	t.Helper()
	data, err := packed.Encode(set, nil)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// dropFiles drops examples, a model file or both.
func (c *client) dropFiles(set *dataset.Set, model []byte) error {
	c.dropCount++
	var files wire.Files
	if set != nil {
		files.Data = c.AddFile(fmt.Sprint("own-", c.dropCount), encodeSet(c, set))
	}
	if model != nil {
		files.Model = c.AddFile(fmt.Sprint("own-", c.dropCount, wire.ModelSuffix), model)
	}
	return c.TryDispatch(wire.Intent{Kind: wire.Drop, Files: files})
}

func (c *client) enterMode(mode string) {
	c.Helper()
	c.Dispatch(wire.Intent{Kind: wire.Enter, Mode: mode})
}

func (c *client) getPixels() []byte { return c.Engines[0].Pixels }

func (c *client) getPicture(gallery string, index int) []byte {
	f := c.Frame(0)
	return c.getPixels()[(f.Galleries[gallery].First+index)*f.Columns:][:f.Columns]
}

// exportModel returns the run's model file, by which two runs are compared exactly.
func (c *client) exportModel() string { return string(c.Request("model", nil).Data) }

func (c *client) loadModel() *sbn.Model {
	c.Helper()
	model, err := sbn.Load([]byte(c.exportModel()))
	if err != nil {
		c.Fatal(err)
	}
	return model
}
