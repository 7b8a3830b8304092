// Package session is the engine behind the page. It routes a worker's requests to the reducer (package state),
// the player and the queue, and sends the frames that package frame builds. wasm/engine connects it to a Web Worker.
package session

import (
	"bytes"
	"errors"
	"maps"
	"time"

	"example.com/fabialab/wasm/internal/homework"
	"example.com/fabialab/wasm/internal/queue"
	"example.com/fabialab/wasm/internal/wire"
)

// Idle is what Work returns when there is nothing to do until the next request.
const Idle time.Duration = -1

var errNoRun = errors.New("there is no run yet")

// A Session is one worker's files and run.
type Session struct {
	files     fileStore
	presenter *presenter
	// controller is nil except in the main run's worker.
	controller *controller
}

// New returns a session that sends its frames to emit, and reads the time from now.
func New(emit wire.Emit, now func() time.Time) *Session {
	return &Session{presenter: &presenter{emit: emit, now: now}}
}

// Work trains for a few milliseconds, and returns the delay before the next call, or Idle.
func (s *Session) Work() time.Duration { return s.presenter.work() }

// Routes returns the requests that the session answers.
func (s *Session) Routes() wire.Routes {
	p := s.presenter
	routes := wire.Routes{
		"begin": wire.NewCommandHandler(s.begin),
		"load":  wire.NewHandler(s.files.load),

		"dispatch":       newFileHandler(func(intent wire.Intent) (wire.Update, error) { return s.controller.dispatch(intent) }),
		"state":          newFileHandler(func(wire.None) (wire.PageState, error) { return s.controller.state.Describe(), nil }),
		"experimentKeys": newFileHandler(func(q wire.ExperimentQueries) (map[string]string, error) { return s.controller.listExperimentKeys(q) }),
		"follow":         newFileHandler(s.follow),
		"perform":        newFileHandler(func(job wire.Job) (any, error) { return queue.Perform(job, s.files.getData) }),
		"throttle":       wire.NewCommandHandler(p.setThrottled),

		"play":    newCommandHandler(p, p.play),
		"pause":   newCommandHandler(p, p.pause),
		"step":    newCommandHandler(p, p.step),
		"finish":  newCommandHandler(p, func(_ *activeRun, result wire.JobResult) error { return p.queue.Finish(result) }),
		"reseed":  newCommandHandler(p, (*activeRun).reseed),
		"force":   newCommandHandler(p, (*activeRun).toggleForce),
		"release": newCommandHandler(p, (*activeRun).releaseForces),
		"probe":   newCommandHandler(p, (*activeRun).setProbe),
		"inspect": newRunHandler(p, p.inspect),
		"seek":    newRunHandler(p, func(_ *activeRun, step int) (wire.Reply, error) { p.seek(step); return wire.Reply{}, nil }),

		"film":      newRunHandler(p, (*activeRun).exportFilm),
		"model":     newRunHandler(p, (*activeRun).exportModel),
		"homeModel": newRunHandler(p, func(*activeRun, wire.None) (wire.Reply, error) { return s.controller.exportHomeModel() }),
		"table":     wire.NewHandler(exportCurves),
		"heatmap": newRunHandler(p, func(*activeRun, wire.None) (wire.Reply, error) {
			var file bytes.Buffer
			err := p.queue.WriteHeatmap(&file)
			return wire.Reply{Data: file.Bytes()}, err
		}),
	}
	maps.Copy(routes, homework.Routes())
	return routes
}

// begin makes this the main session.
func (s *Session) begin(site wire.Site) (err error) {
	s.presenter.queue = queue.New(site.CoreCount)
	s.controller, err = newController(site.Defaults, &s.files, s.presenter)
	return err
}

// follow shows the second run of a race.
func (s *Session) follow(plan runPlan) (wire.None, error) {
	r := s.presenter.run
	if r == nil || plan.IsNewRun {
		var err error
		r, err = openRun(&s.files, plan.Spec)
		if err != nil {
			return wire.None{}, err
		}
	}
	if err := r.start(plan); err != nil {
		return wire.None{}, err
	}
	if s.presenter.run != nil && s.presenter.run != r {
		s.presenter.run.player.Close()
	}
	s.presenter.show(r, plan)
	return wire.None{}, nil
}

// newFileHandler adapts a function that may need a file which the page has yet to send.
func newFileHandler[Request, Response any](handle func(Request) (Response, error)) wire.Handler {
	return wire.NewHandler(func(request Request, _ []byte) (wire.Reply, error) {
		response, err := handle(request)
		if missing, isMissing := errors.AsType[missingFileError](err); isMissing {
			return wire.Reply{Body: wire.Needs{File: string(missing)}}, nil
		}
		return wire.Reply{Body: response}, err
	})
}

// newRunHandler adapts a function of the run on screen.
func newRunHandler[Request any](p *presenter, handle func(*activeRun, Request) (wire.Reply, error)) wire.Handler {
	return wire.NewHandler(func(request Request, _ []byte) (wire.Reply, error) {
		r := p.run
		if r == nil {
			return wire.Reply{}, errNoRun
		}
		defer p.addBusyTime(r, p.now())
		return handle(r, request)
	})
}

// newCommandHandler adapts a function that changes what is on screen. A frame precedes the reply.
func newCommandHandler[Request any](p *presenter, handle func(*activeRun, Request) error) wire.Handler {
	return newRunHandler(p, func(r *activeRun, request Request) (wire.Reply, error) {
		err := handle(r, request)
		p.publish()
		return wire.Reply{}, err
	})
}
