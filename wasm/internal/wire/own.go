package wire

// An Offer is a file that has been dropped but not yet read into memory.
type Offer struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
}

// An Admission classifies the files of a drop that is within the limits.
type Admission struct {
	// ModelIndex is the index of the model file, or -1.
	ModelIndex int `json:"modelIndex"`
	// IsCodebook means that the drop is only a codebook, which applies to the data dropped before.
	IsCodebook bool `json:"isCodebook"`
}

// ReadSettings are the visitor's corrections of how the files are read.
type ReadSettings struct {
	// Values holds the reading options by name. Overrides holds what only a codebook can state, as CSV.
	Values    map[string]string `json:"values"`
	Overrides string            `json:"overrides"`
	// Codebook is the complete codebook that results, as CSV.
	Codebook string `json:"codebook"`
}

// A ReadRequest reads the files with Settings, after applying any Edit to them.
type ReadRequest struct {
	Settings ReadSettings `json:"settings"`
	Edit     *ReadEdit    `json:"edit"`
	// IsTentative discards the settings if they do not fit the files, since they may be those of another file.
	IsTentative bool `json:"isTentative"`
}

// A ReadEdit is one correction. Action is "role", "type", "up", "down", "missing" or "on" for a column, or else the name of a reading option.
type ReadEdit struct {
	Action string `json:"action"`
	Column int    `json:"column"`
	Value  string `json:"value"`
}

// A Preview is what the visitor sees before training.
type Preview struct {
	// Error is set if the files cannot be learned until a choice or a column is corrected.
	Error    string   `json:"error"`
	Findings []string `json:"findings"`
	// Rows holds the first rows as text, and Picture the first pictures as a PNG.
	Rows     []string        `json:"rows"`
	Picture  []byte          `json:"picture"`
	Settings ReadSettings    `json:"settings"`
	Choices  []Choice        `json:"choices"`
	Columns  []ColumnPreview `json:"columns"`
	// Encodings offers text encodings. Each option's title is a line of the file in that encoding.
	Encodings *Choice `json:"encodings"`
}

// A Choice is a list of values for the ReadEdit with its Action.
type Choice struct {
	Action   string         `json:"action"`
	Title    string         `json:"title"`
	Selected string         `json:"selected"`
	Options  []ChoiceOption `json:"options" list:"full"`
}

// A ChoiceOption is one value of a Choice.
type ChoiceOption struct {
	Value string `json:"value"`
	Title string `json:"title"`
}

// A ColumnPreview shows how one column of a table is read.
type ColumnPreview struct {
	Name string `json:"name"`
	// Summary states the levels in order, or why the column is not learned.
	Summary string  `json:"summary"`
	Role    Choice  `json:"role"`
	Type    *Choice `json:"type"`
	// Levels is the histogram.
	Levels []LevelPreview `json:"levels"`
}

// A LevelPreview is one bar of a histogram.
type LevelPreview struct {
	Value string `json:"value"`
	Title string `json:"title"`
	Count int    `json:"count"`
	// Height is the count relative to the highest of the column.
	Height    float64 `json:"height"`
	IsMissing bool    `json:"isMissing"`
	IsOn      bool    `json:"isOn"`
	// Actions lists the edits that apply to the level.
	Actions []string `json:"actions"`
}
