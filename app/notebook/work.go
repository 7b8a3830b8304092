// Package notebook defines a student's work on one lab, as the page stores it, saves it to a file and puts it in a report.
// It decides which stored work belongs to a lab and which answer to a question; site/lessons/notebook.js does the storing.
package notebook

import "example.com/fabialab/app/question"

// Format is the version of Work. Format 1 was the flat store that migrate.go reads.
const Format = 2

// Work is all that a student has done in one lab.
// Entries have keys that are unique across computers, so that two copies merge by union.
type Work struct {
	Format  int               `json:"format"`
	Lab     Lab               `json:"lab"`
	Student string            `json:"student"`
	Answers map[string]Answer `json:"answers"`
	Results map[string]Result `json:"results"`
	Pins    map[string]Pin    `json:"pins"`
}

// NewWork returns empty work on a lab.
func NewWork(lab Lab) Work {
	return Work{Format: Format, Lab: lab, Answers: map[string]Answer{}, Results: map[string]Result{}, Pins: map[string]Pin{}}
}

// An Answer is text that the student entered, with the question as it stood then.
type Answer struct {
	QuestionID string `json:"questionID"`
	Wording    string `json:"wording"`
	Lesson     string `json:"lesson"`
	Text       string `json:"text"`
	// Seed is the seed option at the last edit: a number, or StudentSeed.
	Seed string `json:"seed"`
	// Time is that of the last edit, in Unix milliseconds.
	Time int64 `json:"time"`
	// LiveReadings holds what the question's readings of the run on screen showed at the last edit, in order.
	LiveReadings []string `json:"liveReadings,omitempty"`
}

// A Snapshot is the lab's settings and readings at one moment.
type Snapshot struct {
	Title string `json:"title"`
	// Lesson is the title of the lesson that was open.
	Lesson string `json:"lesson"`
	// Address is the end of a URL that replays the run.
	Address string `json:"address"`
	// Runs holds the readings of the main run, and of its rival in a race.
	Runs []map[string]string `json:"runs"`
	Time int64               `json:"time"`
}

// A Result is the end of one experiment with one seed.
type Result struct {
	Snapshot
	// Experiment is the experiment's query, which identifies it even if it is renamed or moved.
	Experiment string `json:"experiment"`
	Seed       uint64 `json:"seed"`
	// RunKey is a hash of the settings and data, and Engine one of the program that trained.
	RunKey string `json:"runKey"`
	Engine string `json:"engine"`
}

// A Replay is the end of an experiment that was run again to check a Result.
type Replay struct {
	RunKey string              `json:"runKey"`
	Runs   []map[string]string `json:"runs"`
	// Error is set instead if the run failed.
	Error string `json:"error"`
}

// A Pin is a run that the student chose to keep.
type Pin struct {
	Snapshot
	// Figures are stored under a key of their own, so that a keystroke does not rewrite them. They are set only in files.
	Figures []Figure `json:"figures,omitempty"`
}

// A Figure is a chart as a data: URL.
type Figure struct {
	Title  string `json:"title"`
	Source string `json:"source"`
}

// An Outline is the part of a course that stored work is matched against.
type Outline struct {
	Lab          Lab                 `json:"lab"`
	LessonTitles []string            `json:"lessonTitles"`
	Questions    []question.Question `json:"questions"`
}
