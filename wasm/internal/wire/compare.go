package wire

import "example.com/fabialab/app/render"

// A Comparison is what the page shows of a sweep or of repeats, so far.
type Comparison struct {
	Title   string `json:"title"`
	Summary string `json:"summary"`
	// Finished counts the runs that are done, of that many Runs. Complete says that all are.
	Finished int  `json:"finished"`
	Runs     int  `json:"runs"`
	Complete bool `json:"complete"`
	// Charts go to the view, by the names of their panels.
	Charts map[string]render.Chart `json:"charts"`

	// Scores holds a sweep's sizes that have a result, each from its best seed. There will be Total of them.
	Scores []Score `json:"scores"`
	Total  int     `json:"total"`
	// Main is the score of the main run in a sweep, once it is done.
	Main *Score `json:"main,omitempty"`
	// Chosen holds the units that each criterion has chosen, by its key, and Best its value there.
	Chosen  map[string]int     `json:"chosen"`
	Best    map[string]float64 `json:"best"`
	Choices *Choices           `json:"choices,omitempty"`

	Repeats *Repeats `json:"repeats,omitempty"`
	Heatmap *Heatmap `json:"heatmap,omitempty"`
}

// Choices is a table of the units that each criterion chooses from each number of examples.
type Choices struct {
	Criteria []Criterion `json:"criteria" list:"full"`
	Samples  []Sample    `json:"samples" list:"full"`
}

// A Criterion names a curve of a sweep.
type Criterion struct {
	Key  string           `json:"key"`
	Name string           `json:"name"`
	Pen  render.ColorName `json:"pen"`
}

// A Sample is a number of examples, and the choices from it, if it has been tried.
type Sample struct {
	Examples int `json:"examples"`
	// Limit is the value of the option that asks for it.
	Limit   string         `json:"limit"`
	Present bool           `json:"present"`
	Chosen  map[string]int `json:"chosen"`
}

// Repeats says how the run on show stands among its repeats.
type Repeats struct {
	// Recurring counts its units that every finished run has.
	Recurring int `json:"recurring"`
	// Better holds the options of the run with the best evidence, once all are done, if that is another.
	Better map[string]string `json:"better"`
}

// A Heatmap describes the chart of that name.
type Heatmap struct {
	// By is "fields" or "labels". The latter is on offer if the data is Labelled.
	By       string `json:"by"`
	Labelled bool   `json:"labelled"`
	Caption  string `json:"caption"`
}

// Families compares a table's network with the other model families.
type Families struct {
	Diagnosis string `json:"diagnosis"`
	// Table has a header, and a row for the best model of each family.
	Table [][]string `json:"table" list:"full"`
}

// UnitTables describes a model's units for a paper. Its bytes are the same figures as CSV.
type UnitTables struct {
	Sections []Section `json:"sections" list:"full"`
	Notes    []string  `json:"notes" list:"full"`
	Markdown string    `json:"markdown"`
}

// A Section is a table, whose first row is its header, with a caption.
type Section struct {
	Caption string     `json:"caption"`
	Table   [][]string `json:"table" list:"full"`
}
