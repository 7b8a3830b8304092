package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/fabialab/app/link"
	"example.com/fabialab/app/run"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/frame"
	"example.com/fabialab/wasm/internal/player"
	"example.com/fabialab/wasm/internal/queue"
	"example.com/fabialab/wasm/internal/state"
	"example.com/fabialab/wasm/internal/wire"
)

// A controller holds the page's state, and keeps the main run in line with it.
type controller struct {
	state     state.State
	files     *fileStore
	presenter *presenter
	// rival is the second run of the race on screen, with its length resolved.
	rival state.RunSpec
	// suspendedRun is the visitor's own run while a mode or a lesson shows another, or nil.
	suspendedRun *activeRun
	// deferredAction is the action whose run waits for the student's name. It decides how that run then starts.
	deferredAction state.Action
}

func newController(defaultsQuery string, files *fileStore, p *presenter) (*controller, error) {
	defaults, err := link.Parse(defaultsQuery)
	if err != nil {
		return nil, fmt.Errorf("in this lab's own settings, %w", err)
	}
	return &controller{state: state.New(*defaults), files: files, presenter: p}, nil
}

// dispatch carries out an intent, or returns an error and leaves the run as it was.
func (c *controller) dispatch(intent wire.Intent) (wire.Update, error) {
	action, err := c.state.ParseIntent(intent)
	if err != nil {
		return wire.Update{}, err
	}
	action, err = c.completeAction(action)
	if err != nil {
		return wire.Update{}, err
	}
	current := c.presenter.run
	step := 0
	if current != nil {
		step = current.player.GetPlayback().CompletedStep
	}
	next, err := c.state.Reduce(action, step)
	if err != nil {
		return wire.Update{}, err
	}
	if next.NeedsStudent() && (!c.state.NeedsStudent() || state.IsRestart(action)) {
		c.deferredAction = action
	}
	if _, isStudent := action.(state.SetStudent); isStudent && c.state.NeedsStudent() && c.deferredAction != nil {
		action = c.deferredAction
	}
	update, err := c.enterState(next, action)
	if _, isMissingFile := errors.AsType[missingFileError](err); err != nil && !isMissingFile && current == nil {
		c.state = next // so that the controls can correct an address whose run is refused
	}
	return update, err
}

// completeAction does the part of an action that needs the files or the run, which the reducer cannot see.
func (c *controller) completeAction(action state.Action) (state.Action, error) {
	if open, isOpen := action.(state.OpenFiles); isOpen && open.Files.Model != "" {
		return c.addModelConfig(open)
	}
	r := c.presenter.run
	change, isLive := c.state.FindLiveChange(action)
	if r == nil || !isLive || !r.player.AcceptsChange(change) {
		return action, nil
	}
	c.presenter.advanceToTarget(seekTimeout)
	r.player.CancelSeek()
	isApplied, err := r.applyChange(change)
	if isApplied {
		c.presenter.setQueuePaused(false)
	}
	return state.RecordChanges{Changes: r.spec.Config.Changes}, err
}

// addModelConfig gives a dropped model the data and the settings that it was trained with.
func (c *controller) addModelConfig(open state.OpenFiles) (state.Action, error) {
	saved, err := c.files.getModel(open.Files.Model)
	if err != nil {
		return nil, err
	}
	data, err := c.files.getData(open.Files.Data)
	if err != nil {
		return nil, err
	}
	model := *saved
	if !model.HasConfig {
		model.Config = c.state.Config
	}
	dataName := model.Config.Data
	if open.Files.Data != "" {
		dataName = run.OwnData
	}
	open.ModelConfig = new(model.ConfigFor(dataName, data.Hashes))
	open.ModelHash, err = c.files.getHash(open.Files.Model)
	return open, err
}

// enterState shows the runs of next. All that can fail comes before the first change to c.
func (c *controller) enterState(next state.State, action state.Action) (wire.Update, error) {
	if err := next.CheckFiles(); err != nil {
		return wire.Update{}, err
	}
	r, rival, err := c.selectRuns(next, state.IsRestart(action))
	if err != nil {
		return wire.Update{}, err
	}
	queuePlan, err := queue.NewPlan(r.player.Run(), next.Page, r.spec.Files)
	if err != nil {
		return wire.Update{}, err
	}
	plan := c.newRunPlan(next, action, r)
	update := wire.Update{State: next.Describe(), IsNewRun: plan.IsNewRun}
	update.State.Opened = describeOpenedModel(r.player.Run())
	update.State.RunKey, err = c.computeRunKey(next)
	if err != nil {
		return wire.Update{}, err
	}
	if next.Mode() == state.Race {
		update.PlayRace = plan.Play
		plan.Play = false
		rivalPlan := plan
		rivalPlan.Spec = rival
		rivalPlan.Settings.RunName = rival.Name
		update.Rival, err = json.Marshal(rivalPlan)
		if err != nil {
			return wire.Update{}, err
		}
	}
	if err := r.start(plan); err != nil {
		return wire.Update{}, err
	}
	c.retireRun(next, r)
	c.state = next
	c.rival = rival
	c.presenter.queue.SetPlan(queuePlan, plan.IsNewRun)
	c.presenter.show(r, plan)
	return update, nil
}

// selectRuns returns the main run of next: the one on screen, the suspended one, or a new one.
// In a race it also returns the rival.
func (c *controller) selectRuns(next state.State, isRestart bool) (main *activeRun, rival state.RunSpec, err error) {
	specs := next.ListRuns()
	current := c.presenter.run
	canReuse := !isRestart && current != nil
	switch isRace := len(specs) > 1; {
	case isRace && canReuse && slices.EqualFunc(specs, c.state.ListRuns(), state.RunSpec.Equal):
		return current, c.rival, nil
	case isRace:
		return openRace(c.files, specs[0], specs[1])
	case canReuse && c.suspendedRun != nil && c.suspendedRun.spec.Equal(specs[0]):
		return c.suspendedRun, rival, nil
	case canReuse && current.spec.Equal(specs[0]):
		return current, rival, nil
	}
	main, err = openRun(c.files, specs[0])
	return main, rival, err
}

func (c *controller) newRunPlan(next state.State, action state.Action, r *activeRun) runPlan {
	current := c.presenter.run
	plan := runPlan{
		Spec: r.spec,
		Settings: frame.Settings{
			RunName: next.ListRuns()[0].Name, IsRace: next.Mode() == state.Race, Temperature: next.Temperature,
			IsGuessing: next.IsGuessing(), Guess: next.Guess, Explain: next.Explain,
		},
		Speed:       min(next.Speed, player.MaxSpeed),
		HasReadings: next.Lesson > 0,
		IsNewRun:    r != current,
	}
	if r != current && r != c.suspendedRun {
		plan.Play = next.ShouldPlay(action, current != nil && current.player.GetPlayback().Status == wire.Paused)
	}
	switch action := action.(type) {
	case state.StartExperiment:
		plan.Seek = action.StepAfter
		plan.StepAfterSeek = true
	case state.UndoChanges:
		if len(c.state.Changes) > 0 {
			plan.Seek = new(c.state.Changes[0].Step)
		}
	}
	return plan
}

// retireRun suspends the run on screen if the visitor will return to it, and closes the runs that are no longer needed.
func (c *controller) retireRun(next state.State, replacement *activeRun) {
	home := next.GetHomeRun()
	if c.suspendedRun == replacement {
		c.suspendedRun = nil
	}
	if c.suspendedRun != nil && !c.suspendedRun.spec.Equal(home) {
		c.suspendedRun.player.Close()
		c.suspendedRun = nil
	}
	current := c.presenter.run
	if current == nil || current == replacement {
		return
	}
	leavesHome := !replacement.spec.Equal(home) || next.Mode() == state.Race
	if c.suspendedRun == nil && leavesHome && current.spec.Equal(home) && c.state.Mode() != state.Race {
		c.suspendedRun = current
		current.player.Suspend()
		return
	}
	current.player.Close()
}

// exportHomeModel replies with the model of the run that a lesson's experiment has interrupted, or else of the one on screen.
func (c *controller) exportHomeModel() (wire.Reply, error) {
	home := c.state.Home().ListRuns()[0]
	for _, r := range []*activeRun{c.presenter.run, c.suspendedRun} {
		if r != nil && (r.spec.Equal(home) || !c.state.IsInExperiment()) {
			return r.exportModel(wire.None{})
		}
	}
	return wire.Reply{}, errors.New("the model of your own run is not available: close the lessons, and train it again")
}

// describeOpenedModel says which model r starts from, if any, with the warnings about its figures.
func describeOpenedModel(r *run.Run) string {
	if r.From == nil {
		return ""
	}
	opened := fmt.Sprintf("A saved model is open, with layers %s. Play trains it further.", prose.FormatWidths(r.From.Widths()))
	return strings.Join(strings.Fields(opened+" "+r.From.UnfinishedNote()+" "+r.Caveat), " ")
}
