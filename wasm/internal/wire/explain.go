package wire

// An ExplainView is one of the views of an example. Its values are those of the URL parameter explain.
type ExplainView string

// The views of an example.
const (
	PosteriorView ExplainView = "posterior"
	MissingView   ExplainView = "missing"
	CodeView      ExplainView = "code"
	MapView       ExplainView = "map"
	MixtureView   ExplainView = "mixture"
)

// The galleries of an Explanation, each of which is also the name of the panel that draws it.
const (
	ChoicesGallery     = "explain-choices"     // the examples of Explanation.Choices
	ExampleGallery     = "explain-example"     // the example and its reconstructions, by Explanation.Captions
	CompletionsGallery = "explain-completions" // signed: observed pixels are positive, and sampled ones negative
	WalkGallery        = "explain-walk"        // the pictures of Walk.Steps
	MapGallery         = "explain-map"         // the examples of CodeMap.Points
	ClassesGallery     = "explain-classes"     // the means of Mixture.Classes
)

// An Action is a button. Pressing it sets the URL parameters in Query.
type Action struct {
	Name      string `json:"name"`
	Query     string `json:"query"`
	IsPressed bool   `json:"isPressed,omitzero"`
}

// An Explanation is what the page shows of the model's inference on one example.
type Explanation struct {
	View ExplainView `json:"view"`
	Tabs []Action    `json:"tabs" list:"full"`
	// Example is the example's number, from 1 to ExampleCount. The test examples come first.
	Example      int    `json:"example"`
	ExampleCount int    `json:"exampleCount"`
	Previous     Action `json:"previous"`
	Next         Action `json:"next"`
	// Choices select other examples, if they are pictures.
	Choices []Action `json:"choices"`

	// Title, ExampleActions and the next three describe the example: a picture has Captions and Blocks, and a row has Fields.
	Title          string   `json:"title"`
	ExampleActions []Action `json:"exampleActions"`
	Captions       []string `json:"captions"`
	Blocks         []Block  `json:"blocks"`
	Fields         []Field  `json:"fields"`

	// Heading, Summary, Caption and Actions go with the result. Warnings name the parameters that were ignored.
	Heading  string   `json:"heading"`
	Summary  string   `json:"summary"`
	Caption  string   `json:"caption"`
	Actions  []Action `json:"actions"`
	Warnings []string `json:"warnings"`

	// Each view sets some of these.
	Posterior   *Posterior   `json:"posterior,omitempty"`
	Completions *Completions `json:"completions,omitempty"`
	Code        []CodeUnit   `json:"code,omitempty"`
	Walk        *Walk        `json:"walk,omitempty"`
	Map         *CodeMap     `json:"map,omitempty"`
	Mixture     *Mixture     `json:"mixture,omitempty"`
}

// A Block is a rectangle of a picture, between two pixels by their row-major indices. Its Action hides or shows it.
type Block struct {
	Action
	FirstPixel int `json:"firstPixel"`
	LastPixel  int `json:"lastPixel"`
}

// A Field is one field of a row, with the model's prediction for it. Toggle, if present, hides or shows it.
type Field struct {
	Name       string  `json:"name"`
	Value      string  `json:"value"`
	Prediction string  `json:"prediction"`
	Toggle     *Action `json:"toggle,omitempty"`
}

// A Posterior compares the recognition network q with the true posterior.
type Posterior struct {
	Units         []UnitPosterior `json:"units"`
	LogLikelihood float64         `json:"logLikelihood"`
	ELBO          float64         `json:"elbo"`
	// IsExact says that all states were enumerated. Otherwise the posterior and LogLikelihood are estimates.
	IsExact bool `json:"isExact"`
	// Rival is the unit whose probability the clamps change most, if there are any clamps.
	Rival *UnitPosterior `json:"rival,omitempty"`
}

// A UnitPosterior holds a unit's probabilities of being on. Its Action cycles its clamp, and IsPressed if it has one.
type UnitPosterior struct {
	Action
	Unit        Unit    `json:"unit"`
	Recognition float64 `json:"recognition"`
	// Probability is the posterior given the clamps, and Unclamped that without them.
	Probability float64 `json:"probability"`
	Unclamped   float64 `json:"unclamped"`
	// IsAffected says that the unit is free, and that the two differ by more than an estimate's usual error.
	IsAffected bool `json:"isAffected,omitzero"`
}

// Completions describes samples of the hidden part of an example.
type Completions struct {
	// Table has a header and a row for each hidden field, if the example is a row.
	Table [][]string `json:"table,omitempty"`
	// Accuracy is the fraction of the hidden cells that the posterior predicts correctly.
	// BaselineAccuracy is that of each column's commonest value.
	Accuracy         float64 `json:"accuracy"`
	BaselineAccuracy float64 `json:"baselineAccuracy"`
}

// A CodeUnit is a unit of layer 1 in a code. Its Action, which may be empty, flips it.
type CodeUnit struct {
	Action
	Unit Unit `json:"unit"`
	// Level is 1 if the unit is on, 0 if it is off, and in between along a walk.
	Level    float64 `json:"level"`
	IsEdited bool    `json:"isEdited,omitzero"`
}

// A Walk leads from the example's code to that of the example numbered Towards.
type Walk struct {
	Towards int      `json:"towards"`
	Percent int      `json:"percent"`
	Steps   []Action `json:"steps"`
}

// A CodeMap is an embedding of examples in the unit square, by their codes.
type CodeMap struct {
	// Groups names the colours: labels or, without any, the commonest codes.
	Groups []string   `json:"groups"`
	Points []MapPoint `json:"points"`
	// Selected is the index of the point that is the example, or else has the nearest code.
	Selected int `json:"selected"`
	// Agreement is the fraction of the points whose nearest neighbour by code is in the same group.
	// ChanceAgreement is that fraction for a random other point.
	Agreement       float64 `json:"agreement"`
	ChanceAgreement float64 `json:"chanceAgreement"`
}

// A MapPoint is an example on a CodeMap. Text describes one that is not a picture.
type MapPoint struct {
	Example int     `json:"example"`
	Group   int     `json:"group"`
	X       float32 `json:"x"`
	Y       float32 `json:"y"`
	Text    string  `json:"text,omitempty"`
}

// A Mixture describes a mixture of independent columns that was fitted to the training examples.
type Mixture struct {
	// Responsibilities holds each class's posterior probability for the example.
	Responsibilities []float64 `json:"responsibilities"`
	// LogLikelihood is the mixture's and NetworkELBO the network's, in nats an example on the same test examples.
	LogLikelihood float64 `json:"logLikelihood"`
	NetworkELBO   float64 `json:"networkELBO"`
}
