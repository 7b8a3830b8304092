package wire

import "encoding/json"

// An Intent is a request of the visitor or of a script to change the page's state.
type Intent struct {
	Kind  IntentKind `json:"kind"`
	Query string     `json:"query,omitempty"`
	// Values holds options by name. Null stands for the default.
	Values map[string]*string `json:"values,omitempty"`
	Mode   string             `json:"mode,omitempty"`
	Preset string             `json:"preset,omitempty"`
	Files  Files              `json:"files,omitzero"`
	Lesson int                `json:"lesson,omitempty"`
	// StepAfter is the step that an Experiment seeks before it takes one step in slow motion.
	StepAfter *int `json:"stepAfter,omitempty"`
	// OwnLessons says that an Experiment is from a dropped lesson file, and so runs on the dropped data.
	OwnLessons bool   `json:"ownLessons,omitempty"`
	Name       string `json:"name,omitempty"`
}

// IntentKind says which fields of an Intent apply.
type IntentKind string

// The kinds of intent.
const (
	Visit      IntentKind = "visit"      // the page was loaded at Query, and holds Files
	Open       IntentKind = "open"       // a script starts the experiment of Query
	Experiment IntentKind = "experiment" // Lesson starts the experiment of Query
	Lesson     IntentKind = "lesson"     // open Lesson, or with 0 close the lessons
	Student    IntentKind = "student"    // derive seed=student from Name
	Set        IntentKind = "set"        // a script sets Values
	Choose     IntentKind = "choose"     // a control sets Values
	Enter      IntentKind = "enter"      // go to Mode, with Preset if it is not empty
	NewSecret  IntentKind = "secret"     // hide another number of shapes
	Drop       IntentKind = "drop"       // open Files, which were read under Values
	Undo       IntentKind = "undo"       // remove the mid-run changes, and go to the step of the first
	Reset      IntentKind = "reset"      // go to step 0, and wait
	Replay     IntentKind = "replay"     // go to step 0, and play
)

// A Site describes the page to its main engine.
type Site struct {
	// Defaults is the query of a pack's settings.
	Defaults  string `json:"defaults"`
	CoreCount int    `json:"coreCount"`
}

// Files names packed examples and a model, either of which may be absent. A name is never reused for other contents.
type Files struct {
	Data  string `json:"data,omitempty"`
	Model string `json:"model,omitempty"`
}

// ModelSuffix ends the name of every model file.
const ModelSuffix = ".safetensors"

// Needs is the reply of an engine that must be sent a file before the request is repeated.
type Needs struct {
	File string `json:"needs"`
}

// A PageState is what the page shows besides the frames.
type PageState struct {
	// Query holds the options that differ from the defaults, Address the same as the end of a URL, and Values all.
	Query   string            `json:"query"`
	Address string            `json:"address"`
	Values  map[string]string `json:"values"`
	// Seed is the seed as a number, and SharedAddress has that in place of seed=student.
	Seed          uint64 `json:"seed"`
	SharedAddress string `json:"sharedAddress"`
	// OwnSeed is the student's value of seed, even while an experiment sets another.
	OwnSeed string `json:"ownSeed"`
	// NeedsStudent says that the seed is the student's, who has yet to give a name.
	NeedsStudent bool   `json:"needsStudent"`
	Mode         string `json:"mode"`
	// Presets are those of the mode, and Preset is the ID of the one in use.
	Presets []Preset `json:"presets"`
	Preset  string   `json:"preset"`
	// Panels says which panels are shown. One that it does not name is.
	Panels map[string]bool `json:"panels"`
	// Settings are the options that the dialog offers.
	Settings []Setting `json:"settings"`
	// Restrictions holds the controls that are hidden or disabled. Hideable and Lockable are what Share offers to restrict.
	Restrictions map[string]Restriction `json:"restrictions"`
	Hideable     []string               `json:"hideable" list:"full"`
	Lockable     []string               `json:"lockable" list:"full"`
	// Runs holds the main run, and its rival in a race. RunKey is a hash of all that decides their results.
	Runs   []RunInfo `json:"runs" list:"full"`
	RunKey string    `json:"runKey"`
	// Opened describes the model that the runs start from, if there is one.
	Opened string `json:"opened"`
	// Files names the dropped files, which the page must retain.
	Files Files `json:"files"`
	Home  Home  `json:"home"`
}

// Home is the visitor's own lab: the state before a lesson's first experiment, or else the current one.
type Home struct {
	Values map[string]string `json:"values"`
	Files
}

// An Update is the reply to an Intent.
type Update struct {
	State PageState `json:"state"`
	// IsNewRun says that the frames that follow are of other runs than before.
	IsNewRun bool `json:"isNewRun"`
	// Rival is the body of the request "follow" for the second engine of a race.
	Rival json.RawMessage `json:"rival,omitempty"`
	// PlayRace asks for "play" on both engines once the rival has loaded, so that they start together.
	PlayRace bool `json:"playRace,omitempty"`
}

// A Restriction takes a control from the visitor.
type Restriction string

// The kinds of restriction.
const (
	Hidden Restriction = "hidden"
	Locked Restriction = "locked"
)

// A Preset is a ready-made variant of a mode.
type Preset struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

// A Setting describes an option for its control.
type Setting struct {
	Name    string   `json:"name"`
	Help    string   `json:"help"`
	Range   string   `json:"range"`
	Choices []string `json:"choices"`
}

// A RunInfo describes one run for charts and scripts. The engine never reads Query back.
type RunInfo struct {
	Name  string `json:"name"`
	Query string `json:"query"`
	Files
}

// An ExperimentQueries asks for the RunKey that each of a lesson file's experiments would have, by name.
type ExperimentQueries struct {
	Queries    map[string]string `json:"queries"`
	OwnLessons bool              `json:"ownLessons,omitempty"`
}

// A Queue is the state of the work for background workers.
type Queue struct {
	// Workers holds what each should be doing now. One whose job is null or absent is to be stopped.
	Workers []*Job `json:"workers" list:"full"`
	// IsRunning says that a comparison is training, and Unfinished counts its jobs that are left, running or not.
	IsRunning  bool        `json:"isRunning"`
	Unfinished int         `json:"unfinished"`
	Comparison *Comparison `json:"comparison"`
	Families   *Families   `json:"families,omitempty"`
}

// A Job is the body of the request "perform". Only the engines read Task.
type Job struct {
	ID   string          `json:"id"`
	Task json.RawMessage `json:"task"`
}

// A JobResult is the body of the request "finish". Outcome is the reply to "perform", or null if that failed.
type JobResult struct {
	ID      string          `json:"id"`
	Outcome json.RawMessage `json:"outcome"`
}

// A Probe is the visitor's own example: a drawing, with -1 for erased pixels, or a sentence.
type Probe struct {
	Ink  []int  `json:"ink"`
	Text string `json:"text"`
}
