// Package headless drives the page's engines without a page. It sends what site/js sends, as JSON,
// on a clock that only waiting advances.
package headless

import (
	"encoding/json"
	"slices"
	"time"

	"example.com/fabialab/wasm/internal/session"
	"example.com/fabialab/wasm/internal/wire"
)

// An Engine is a session, and what it has sent.
type Engine struct {
	*session.Session
	routes wire.Routes
	// Frame and Pixels are the last that it sent.
	Frame  wire.Frame
	Pixels []byte
}

// A Client stands in for the page.
type Client struct {
	Clock time.Time
	// Tick is added to Clock whenever an engine reads it. At 0, no time slice ever ends.
	Tick  time.Duration
	State wire.PageState
	// IsNewRun is that of the last update.
	IsNewRun bool
	Queue    wire.Queue
	// Engines holds the main run's and the rival's.
	Engines [2]*Engine
	// OnFrame, if set, is called with each frame.
	OnFrame func(wire.Frame)

	background *Engine
	getFile    func(name string) ([]byte, error)
	// eventErr is the first error in decoding an event.
	eventErr error
}

// New returns a page without a run. defaults is the query of a pack's settings, and getFile supplies data and models.
func New(defaults string, getFile func(name string) ([]byte, error)) (*Client, error) {
	c := &Client{Clock: time.Unix(1, 0), getFile: getFile}
	c.Engines = [2]*Engine{c.newEngine(), c.newEngine()}
	c.background = c.newEngine()
	_, err := c.Request("begin", wire.Site{Defaults: defaults, CoreCount: 1})
	return c, err
}

func (c *Client) newEngine() *Engine {
	e := new(Engine)
	e.Session = session.New(func(kind string, body any, data []byte) { c.receiveEvent(e, kind, body, data) }, c.readClock)
	e.routes = e.Routes()
	return e
}

func (c *Client) readClock() time.Time {
	c.Clock = c.Clock.Add(c.Tick)
	return c.Clock
}

func (c *Client) receiveEvent(e *Engine, kind string, body any, data []byte) {
	var err error
	if kind == "queue" {
		c.Queue, err = roundTrip[wire.Queue](body)
	} else {
		e.Frame, err = roundTrip[wire.Frame](body)
		e.Pixels = data
		if c.OnFrame != nil {
			c.OnFrame(e.Frame)
		}
	}
	if c.eventErr == nil {
		c.eventErr = err
	}
}

// roundTrip sends value through JSON, which fails if it holds a NaN.
func roundTrip[T any](value any) (result T, err error) {
	text, err := json.Marshal(value)
	if err != nil {
		return result, err
	}
	err = json.Unmarshal(text, &result)
	return result, err
}

// requestWithFiles sends a request to e, and each file that it needs.
func (c *Client) requestWithFiles(e *Engine, kind string, body any, data []byte) (wire.Reply, error) {
	text, err := json.Marshal(body)
	if err != nil {
		return wire.Reply{}, err
	}
	for {
		reply, err := e.routes.Serve(kind, text, data)
		if err != nil {
			return reply, err
		}
		needs, needsFile := reply.Body.(wire.Needs)
		if !needsFile {
			return reply, c.eventErr
		}
		content, err := c.getFile(needs.File)
		if err != nil {
			return wire.Reply{}, err
		}
		if _, err := c.requestWithFiles(e, "load", needs.File, content); err != nil {
			return wire.Reply{}, err
		}
	}
}

// Request sends a request to the main engine.
func (c *Client) Request(kind string, body any) (wire.Reply, error) {
	return c.requestWithFiles(c.Engines[0], kind, body, nil)
}

// Broadcast sends a request to every run.
func (c *Client) Broadcast(kind string, body any) error {
	for index := range c.State.Runs {
		if _, err := c.requestWithFiles(c.Engines[index], kind, body, nil); err != nil {
			return err
		}
	}
	return nil
}

// Dispatch carries out an intent, or returns why it was refused.
func (c *Client) Dispatch(intent wire.Intent) error {
	reply, err := c.Request("dispatch", intent)
	if err != nil {
		return err
	}
	update := reply.Body.(wire.Update)
	c.State = update.State
	c.IsNewRun = update.IsNewRun
	if update.Rival == nil {
		return nil
	}
	if _, err := c.requestWithFiles(c.Engines[1], "follow", update.Rival, nil); err != nil || !update.PlayRace {
		return err
	}
	return c.Broadcast("play", nil)
}

// Frame returns the latest frame of the main run (0) or its rival (1).
func (c *Client) Frame(runIndex int) wire.Frame { return c.Engines[runIndex].Frame }

// WaitUntilIdle lets the engines and then the background worker work until they have nothing to do.
func (c *Client) WaitUntilIdle() error {
	for index := range c.State.Runs {
		engine := c.Engines[index]
		for delay := engine.Work(); delay != session.Idle; delay = engine.Work() {
			c.Clock = c.Clock.Add(delay)
		}
	}
	for c.HasJob() {
		if err := c.RunNextJob(); err != nil {
			return err
		}
	}
	return c.eventErr
}

// HasJob reports whether a background worker has been given a job.
func (c *Client) HasJob() bool { return c.findJob() >= 0 }

func (c *Client) findJob() int {
	return slices.IndexFunc(c.Queue.Workers, func(job *wire.Job) bool { return job != nil })
}

// RunNextJob performs the job of the first busy background worker.
func (c *Client) RunNextJob() error {
	job := c.Queue.Workers[c.findJob()]
	reply, err := c.requestWithFiles(c.background, "perform", job, nil)
	if err != nil {
		return err
	}
	outcome, err := json.Marshal(reply.Body)
	if err != nil {
		return err
	}
	_, err = c.Request("finish", wire.JobResult{ID: job.ID, Outcome: outcome})
	return err
}

// PlayToEnd plays the runs and the background jobs to their ends.
func (c *Client) PlayToEnd() error {
	if err := c.Broadcast("play", nil); err != nil {
		return err
	}
	return c.WaitUntilIdle()
}
