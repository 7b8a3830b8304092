package wire

import "example.com/fabialab/app/render"

// Status is what a run is doing.
type Status string

// The states of a run. Before there is a run, the page says "loading".
const (
	Ready   Status = "ready"
	Running Status = "running"
	Paused  Status = "paused"
	Done    Status = "done"
	Failed  Status = "error"
)

// Look says how data is best shown.
type Look string

// The ways to show data.
const (
	Pictures Look = "pictures"
	Words    Look = "words"
	Columns  Look = "columns"
)

// The galleries of a Frame.
const (
	Strokes  = "strokes"  // the first layer's patterns, in the order of its IDs
	Groups   = "groups"   // those of the layers above, from the second up
	Samples  = "samples"  // what the network imagines
	Examples = "examples" // real examples
	Input    = "input"    // the example of a Pass
	Rebuilt  = "rebuilt"  // what the network makes of that example
	Filled   = "filled"   // a drawing with its erased part filled in
	Pattern  = "pattern"  // the inspected unit's pattern
	Triggers = "triggers" // examples that switch the inspected unit on
	Shapes   = "shapes"   // the patterns of the network that made the data
	Matches  = "matches"  // the learned unit matched to each of Shapes, then the others
)

// A Frame is everything that the page shows of a run at one moment.
// Its bytes are pictures of Width by Height, one byte a pixel.
type Frame struct {
	Status Status `json:"status"`
	Step   int    `json:"step"`
	Steps  int    `json:"steps"`
	// Seeking is set while the run is being replayed to a moment on the timeline.
	Seeking      bool    `json:"seeking"`
	TrainSeconds float64 `json:"trainSeconds"`
	// BusySeconds is all the time that the worker has spent on the run, observing included.
	BusySeconds float64 `json:"busySeconds"`
	TestBound   float64 `json:"testBound"`
	TrainBound  float64 `json:"trainBound"`
	// TestLogLikelihood is set for a finished run, and for a saved model at step 0. Exact is false if it is importance-sampled.
	TestLogLikelihood float64 `json:"testLogLikelihood,omitzero"`
	Exact             bool    `json:"exact"`
	// Evidence is the training fit less Complexity. That fit is the log-likelihood for a small network, and else TrainBound.
	Evidence   float64 `json:"evidence"`
	Complexity float64 `json:"complexity"`
	// InForce holds the options' present values, with "auto" resolved and mid-run changes applied.
	InForce map[string]string `json:"inForce"`
	// Classes are those that the data set offers.
	Classes []string `json:"classes"`
	// Progress is a short line for the timeline; Summary is the state in a full sentence.
	Progress string `json:"progress"`
	Summary  string `json:"summary"`
	// Narration says what the run has done so far. Readouts holds the text of the elements with data-readout, by name.
	Narration string            `json:"narration"`
	Readouts  map[string]string `json:"readouts"`
	// Readings holds the figures that lessons quote, while one is open.
	Readings map[string]string `json:"readings,omitempty"`
	// Baseline is the test bound of independent columns, and Notes say how to read the result.
	Baseline float64  `json:"baseline"`
	Notes    []string `json:"notes" list:"full"`

	Look      Look               `json:"look"`
	Columns   int                `json:"columns"`
	Examples  int                `json:"examples"`
	Width     int                `json:"width"`
	Height    int                `json:"height"`
	Galleries map[string]Gallery `json:"galleries"`
	// Lists stand in for Galleries, under the same names, when the data are not pictures.
	Lists map[string][]Terms `json:"lists"`

	// Names holds the full names of a table's columns: all of a narrow one, or else those with Links.
	Names map[int]string `json:"names,omitempty"`
	// Table stands in for a table's Samples: the fields' names, of which baskets have none, and then the imagined rows.
	Table [][]string `json:"table,omitempty"`
	// Temperature is that at which the samples were drawn. HasTemperature is false where it has no effect.
	Temperature    float64 `json:"temperature"`
	HasTemperature bool    `json:"hasTemperature"`

	// Widths holds the number of units in each layer that has any.
	Widths []int `json:"widths"`
	// Uncharged is set while the run puts no price on units. The layers' accounts then hold the price at shrinkage 1.
	Uncharged bool          `json:"uncharged"`
	Phases    []render.Span `json:"phases"`
	Layers    []Layer       `json:"layers" list:"full"`
	Curve     []Point       `json:"curve" list:"full"`
	Changes   []Change      `json:"changes"`
	Forced    []Force       `json:"forced"`

	// ExampleActions open the Explanation of each picture of the gallery Examples.
	ExampleActions []Action     `json:"exampleActions,omitempty"`
	Explanation    *Explanation `json:"explanation,omitempty"`

	Pass       *Pass       `json:"pass,omitempty"`
	Inspection *Inspection `json:"inspection,omitempty"`
	Truth      *Truth      `json:"truth,omitempty"`
	Score      *Score      `json:"score,omitempty"`
	// Gap is the test likelihood less the bound, where TestLogLikelihood is set.
	Gap *float64 `json:"gap,omitempty"`
}

// A Film is frames of one run in order. Its bytes are their pictures, and Ends says where each frame's end.
type Film struct {
	Frames []Frame `json:"frames" list:"full"`
	Ends   []int   `json:"ends" list:"full"`
}

// A Gallery is a run of a Frame's pictures. In a Signed one, 128 is zero.
type Gallery struct {
	First  int  `json:"first"`
	Count  int  `json:"count"`
	Signed bool `json:"signed"`
}

// Terms are the strongest words or columns of a unit or an example.
type Terms struct {
	Unit  *Unit  `json:"unit,omitempty"`
	Terms []Term `json:"terms"`
}

// A Term is a word or column, with a strength from -1 to 1.
type Term struct {
	Name     string  `json:"name"`
	Strength float32 `json:"strength"`
}

// A Layer is a hidden layer: its starting width, and the units that are left.
type Layer struct {
	Start    int       `json:"start"`
	IDs      []int     `json:"ids"`
	Activity []float32 `json:"activity"`
	// Weights is how many weights to the layer below are in use. Links are each unit's strongest, in that order.
	Weights int    `json:"weights"`
	Links   []Link `json:"links"`
	// Accounts are those of the last review, and the last one of each pruned unit.
	Accounts []Account `json:"accounts"`
	Births   []Birth   `json:"births,omitempty"`
}

// A Link is a generative weight from a unit to a unit or a column of the layer below, by their IDs.
type Link struct {
	From   int     `json:"from"`
	To     int     `json:"to"`
	Weight float32 `json:"weight"`
}

// An Account is what a unit earns and its price, in nats over the whole training set.
type Account struct {
	ID     int     `json:"id"`
	Earned float64 `json:"earned"`
	Price  float64 `json:"price"`
	// Pruned says in a few words why the unit went, if it has.
	Pruned string `json:"pruned,omitempty"`
}

// A Birth says in a few words why a unit was added, and from which, if from any.
type Birth struct {
	ID     int    `json:"id"`
	Parent Unit   `json:"parent,omitzero"`
	Reason string `json:"reason"`
}

// A Unit names a hidden unit. Layers count from 1 and IDs from 0.
type Unit struct {
	Layer int `json:"layer"`
	ID    int `json:"id"`
}

// A Force holds a unit on or off in the samples.
type Force struct {
	Unit Unit `json:"unit"`
	On   bool `json:"on"`
}

// A Point is one measurement on the curves.
type Point struct {
	Step       int     `json:"step"`
	Seconds    float64 `json:"seconds"`
	TestBound  float64 `json:"testBound"`
	TrainBound float64 `json:"trainBound"`
	// Evidence is the training fit less Complexity. That fit is the log-likelihood for a small network, and else TrainBound.
	Evidence   float64 `json:"evidence"`
	Complexity float64 `json:"complexity"`
	Widths     []int   `json:"widths"`
}

// A Change is a setting altered in mid-run.
type Change struct {
	Step   int     `json:"step"`
	Option string  `json:"option"`
	Value  float64 `json:"value"`
	Text   string  `json:"text"`
}

// A Pass is one example's way up the network and down again.
type Pass struct {
	// Levels says how far each unit is on, by layer and in the order of its IDs.
	Levels [][]float32 `json:"levels"`
	Bound  float64     `json:"bound"`
	// Seconds is how long to play the pass for. The visitor's own example has 0.
	Seconds float64 `json:"seconds"`
	Note    string  `json:"note"`
}

// An Inspection describes one unit, present or pruned.
type Inspection struct {
	Unit  Unit   `json:"unit"`
	Title string `json:"title"`
	// Verdict says whether the unit pays its way, or when and why it went.
	Verdict string `json:"verdict"`
	Pruned  bool   `json:"pruned"`
	// PrunedAt is the step at which it went, if that was in this run.
	PrunedAt int     `json:"prunedAt"`
	Activity float64 `json:"activity"`
	// Earned and Price are nats over the whole training set.
	Earned           float64 `json:"earned"`
	Price            float64 `json:"price"`
	Weights          int     `json:"weights"`
	EffectiveWeights float64 `json:"effectiveWeights"`
	// Earnings and Prices hold those two against the step, at each point of the curves that the unit lived to see.
	Earnings []render.Point `json:"earnings"`
	Prices   []render.Point `json:"prices"`
	// Below and Above are all its weights in use, to the layer below and from the layer above, the strongest first.
	Below []Link `json:"below"`
	Above []Link `json:"above"`
}

// Truth compares a run with the known network that made its data.
type Truth struct {
	Widths  []int  `json:"widths"`
	Matched int    `json:"matched"`
	Summary string `json:"summary"`
}

// A Score is the outcome of a finished run, in nats an example.
type Score struct {
	Units             int     `json:"units"`
	Examples          int     `json:"examples"`
	TrainBound        float64 `json:"trainBound"`
	TestBound         float64 `json:"testBound"`
	TestLogLikelihood float64 `json:"testLogLikelihood"`
	AIC               float64 `json:"aic"`
	BIC               float64 `json:"bic"`
	GFIC              float64 `json:"gfic"`
	Evidence          float64 `json:"evidence"`
	Seconds           float64 `json:"seconds"`
	// A sweep adds the cross-validated bound and, for a tiny network, the marginal likelihood.
	CV       *float64 `json:"cv,omitempty"`
	Marginal *float64 `json:"marginal,omitempty"`
}
