// Package labtest wraps package headless for tests.
package labtest

import (
	"fmt"
	"testing"

	"example.com/fabialab/assets"
	"example.com/fabialab/wasm/internal/headless"
	"example.com/fabialab/wasm/internal/wire"
)

// A Client is a headless page whose methods end the test on an error, except those named Try.
type Client struct {
	testing.TB
	*headless.Client
	// Offline makes the download of a shipped data set fail.
	Offline bool
	files   map[string][]byte
}

// New returns a page without a run. defaults is the query of a pack's settings.
func New(t testing.TB, defaults string) *Client {
	t.Helper()
	c := &Client{TB: t, files: map[string][]byte{}}
	var err error
	c.Client, err = headless.New(defaults, c.getFile)
	c.assertNoError(err)
	return c
}

func (c *Client) getFile(name string) ([]byte, error) {
	if content, exists := c.files[name]; exists {
		return content, nil
	}
	content, err := assets.Files.ReadFile("data/" + name + ".bin")
	if err != nil || c.Offline {
		return nil, fmt.Errorf("%s could not be loaded", name)
	}
	c.AddFile(name, content)
	return content, nil
}

func (c *Client) assertNoError(err error, context ...any) {
	c.Helper()
	if err != nil {
		c.Fatalf("%v %+v", err, context)
	}
}

// AddFile gives the page a file, and returns its name.
func (c *Client) AddFile(name string, content []byte) string {
	c.files[name] = content
	return name
}

// TryRequest sends a request to the main engine.
func (c *Client) TryRequest(kind string, body any) (wire.Reply, error) {
	return c.Client.Request(kind, body)
}

// Request is TryRequest for a request that must succeed.
func (c *Client) Request(kind string, body any) wire.Reply {
	c.Helper()
	reply, err := c.TryRequest(kind, body)
	c.assertNoError(err, kind, body)
	return reply
}

// Broadcast sends a request to every run.
func (c *Client) Broadcast(kind string, body any) {
	c.Helper()
	c.assertNoError(c.Client.Broadcast(kind, body), kind, body)
}

// TryDispatch carries out an intent, or returns why it was refused.
func (c *Client) TryDispatch(intent wire.Intent) error { return c.Client.Dispatch(intent) }

// Dispatch is TryDispatch for an intent that must succeed.
func (c *Client) Dispatch(intent wire.Intent) {
	c.Helper()
	c.assertNoError(c.TryDispatch(intent), intent)
}

// Open starts the experiment of a query.
func (c *Client) Open(query string) {
	c.Helper()
	c.Dispatch(wire.Intent{Kind: wire.Open, Query: query})
}

// Choose sets an option as its control does.
func (c *Client) Choose(option, value string) {
	c.Helper()
	c.Dispatch(wire.Intent{Kind: wire.Choose, Values: map[string]*string{option: &value}})
}

// WaitUntilIdle lets all engines work until they have nothing to do, and returns the main run's frame.
func (c *Client) WaitUntilIdle() wire.Frame {
	c.Helper()
	c.assertNoError(c.Client.WaitUntilIdle())
	return c.Frame(0)
}

// PlayToEnd plays to the end, and returns the main run's frame.
func (c *Client) PlayToEnd() wire.Frame {
	c.Helper()
	c.Broadcast("play", nil)
	return c.WaitUntilIdle()
}

// Seek goes to a step, and returns the main run's frame.
func (c *Client) Seek(step int) wire.Frame {
	c.Helper()
	c.Broadcast("seek", step)
	return c.WaitUntilIdle()
}
