package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia/internal/criterion"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/internal/engine/statesum"
	"example.com/fabialab/sbn"
)

const (
	// MaxRefinedWidth is the widest first layer that Refine takes. It sums over upper layers of up to maxUpperWidth.
	MaxRefinedWidth = 48
	maxUpperWidth   = 8
	maxKeptWidth    = maxUpperWidth / 2
	// Refine takes up to maxTableParameters on tables. Word counts and grey pictures rarely have so few causes,
	// and their limit is maxSmallParameters.
	maxTableParameters = 50_000
	maxSmallParameters = 8000
	// maxCells bounds rows × columns of the data, at 4 bytes each.
	maxCells = 1 << 21
)

func isSmall(model *sbn.Model) bool { return model.Parameters() <= maxSmallParameters }

// CanRefine reports whether model is small enough for Refine. Unless canGrow, its upper layers must be too.
func CanRefine(model *sbn.Model, isTable, canGrow bool) bool {
	return model.Width(1) <= MaxRefinedWidth && (isSmall(model) || isTable && model.Parameters() <= maxTableParameters) &&
		(canGrow || findWideLayer(model.Widths(), maxUpperWidth) == model.Depth())
}

// findWideLayer returns the index of the first upper layer that is wider than maxWidth, or len(widths).
func findWideLayer(widths []int, maxWidth int) int {
	for index, width := range widths {
		if index > 0 && width > maxWidth {
			return index
		}
	}
	return len(widths)
}

// GetMaxRows returns the number of examples of this schema that Refine takes at most.
func GetMaxRows(schema dataset.Schema) int { return max(1024, maxCells/schema.Columns) }

// Settings configure Refine.
type Settings struct {
	Criterion criterion.Criterion
	// Precision is that of the weights' Gaussian prior. Under criterion.Sparse it is only the initial one.
	Precision float64
	// Priors and Shares, if not nil, hold each hidden layer's sparse prior, from which the fit continues.
	Priors []*engine.WeightPrior
	Shares [][]float64
	// Shrinkage multiplies the criterion's penalty.
	Shrinkage float64
	CanGrow   bool
	// FixedSize returns the best fit that the search finds at the model's own widths.
	FixedSize bool
	Seed      uint64
	// Threads does not affect the result.
	Threads int
	// Yield is called every few milliseconds, on the caller's goroutine. Its error, which it must then repeat, aborts the search.
	Yield func() error
}

// A Result is a fitted network.
type Result struct {
	// In Model, q is a starting point for training. In each layer, the units that continue units of the initial model come first.
	Model *sbn.Model
	// Layers describes each hidden layer.
	Layers []LayerResult
	// LogLikelihood and Complexity are in nats an example.
	LogLikelihood, Complexity float64
	IsExact                   bool
}

// A LayerResult describes one hidden layer of a Result.
type LayerResult struct {
	// Origins holds the index in the initial model of each unit that continues one, in ascending order.
	Origins    []int
	Activities []float64
	Penalty    criterion.Penalty
	// Prior is set under criterion.Sparse.
	Prior *engine.WeightPrior
}

// Refine searches for the best network for the rows, starting from model, which it does not change.
func Refine(model *sbn.Model, rows []dataset.Row, settings Settings) (*Result, error) {
	f, start, err := newFitter(model, rows, settings)
	if err != nil {
		return nil, err
	}
	search := f.searchFreely
	if settings.FixedSize {
		search = f.searchFixedSize
	}
	best, err := search(start)
	if err != nil {
		return nil, err
	}
	origins := best.alignWith(start, best.activities)
	// The last fit brings the statistics into the new order.
	best.fisher = nil
	if err := f.fitStage(best, stageEvaluations); err != nil {
		return nil, err
	}
	result := f.newResult(best, model.Schema, origins)
	result.Model.Means = model.Means
	if err := f.fitRecognition(result.Model, best); err != nil {
		return nil, err
	}
	return result, nil
}

func (f *fitter) searchFreely(start network) (*candidate, error) {
	best, _, err := f.improve(start, maxWork)
	if err != nil || f.work < maxWork {
		return best, err
	}
	// The first layer can use up the budget before the layers above have had a turn.
	winner, err := f.evaluateMoves(proposeUpperSearch(f, best, 0), best)
	if winner == nil {
		return best, err
	}
	f.updateCodes(winner)
	return winner, err
}

// searchFixedSize cannot just refit start, whose unused units no gradient revives. It finds the best size within
// start's widths, then adds units for as long as the likelihood rises, and pads the rest with units that have no effect.
func (f *fitter) searchFixedSize(start network) (*candidate, error) {
	f.CanGrow = true
	f.maxWidths = append(start.getWidths(), 0)
	best, err := f.searchFreely(start)
	if err != nil || best.countUnits() == start.countUnits() {
		return best, err
	}
	f.keepsUnits = true
	f.Shrinkage = 0
	f.work = 0
	best, _, err = f.improve(best.network, retryWork)
	if err != nil {
		return nil, err
	}
	padded := best.clone()
	for index, width := range start.getWidths() {
		for len(padded.layers[index].weights) < width {
			padded.addUnit(index, make([]float64, len(start.layers[index].weights[0])), 0.5, f.Precision)
		}
	}
	for len(padded.codes) < len(start.codes) {
		padded.codes = append(padded.codes, slices.Repeat([]float32{0.5}, f.table.DistinctCount))
	}
	return f.fitIncumbent(padded, 1)
}

// fitRecognition initializes q: its first layer by regression on c's posterior, and each layer above with its
// generative weights, which are the exact log-odds of a single cause.
func (f *fitter) fitRecognition(model *sbn.Model, c *candidate) error {
	if model.Depth() == 0 {
		return nil
	}
	network := engine.NetworkOf(model)
	var inputMeans []float32
	for column, mean := range model.Means {
		inputMeans = append(inputMeans, network.InputMean(column, mean))
	}
	f.updateCodes(c)
	weights, biases, err := statesum.FitRecognition(f.table, c.codes, inputMeans, maxStages*stageEvaluations/2, f.Yield)
	if err != nil {
		return err
	}
	network.Rec[0].Weight = newMatrix(weights, len(biases))
	network.Rec[0].Bias = newMatrix(biases, len(biases))
	for index := 1; index < model.Depth(); index++ {
		for unit, weights := range c.layers[index].weights {
			for input, weight := range weights {
				*network.Rec[index].Weight.At(input, unit) = float32(weight)
			}
			*network.Rec[index].Bias.At(0, unit) = float32(logit(c.activities[index][unit]) - floats.Dot(weights, c.activities[index-1]))
		}
	}
	return nil
}

// Measure scores model on the rows, as a sample of exampleCount examples. CanRefine must hold without growth.
func Measure(model *sbn.Model, rows []dataset.Row, exampleCount int, settings Settings) (*Result, error) {
	f, start, err := newFitter(model, rows, settings)
	if err != nil {
		return nil, err
	}
	weights := slices.Clone(f.table.Weights())
	for row := range weights {
		weights[row] *= float32(float64(exampleCount) / f.exampleCount)
	}
	f.table = f.table.WithWeights(weights)
	f.exampleCount = float64(exampleCount)
	f.isExact = f.prefersExact(start)
	c := &candidate{network: start, isExact: f.isExact}
	if err := f.fitStage(c, 1); err != nil {
		return nil, err
	}
	return f.newResult(c, model.Schema, nil), nil
}

// newFitter also returns model as a network, with codes from its recognition network.
func newFitter(model *sbn.Model, rows []dataset.Row, settings Settings) (*fitter, network, error) {
	table := statesum.NewTable(model.Schema, rows)
	f := &fitter{Settings: settings, weightedTable: weightedTable{table, float64(len(rows))}, random: rand.New(rand.NewPCG(settings.Seed, 0))}
	f.dataBiasCount = sbn.New(model.Schema, nil).Parameters()
	var n network
	for _, affine := range engine.NetworkOf(model).Gen {
		l := layer{biases: convert[float64](affine.Bias.Row(nil, 0)), shares: criterion.NewShares()}
		for unit := range affine.Weight.Rows {
			l.weights = append(l.weights, convert[float64](affine.Weight.Row(nil, unit)))
			l.precisions = append(l.precisions, slices.Repeat([]float64{settings.Precision}, affine.Weight.Cols))
		}
		n.layers = append(n.layers, l)
	}
	for index, prior := range settings.Priors {
		n.layers[index].shares = settings.Shares[index]
		for unit := range prior.Precision.Rows {
			n.layers[index].precisions[unit] = convert[float64](prior.Precision.Row(nil, unit))
		}
	}
	n.layers[0].biases = append(n.layers[0].biases, convert[float64](engine.NetworkOf(model).Levels.Bias.Row(nil, 0))...)
	// Growing upper layers anew is cheaper than pruning wide ones.
	if index := findWideLayer(model.Widths(), maxKeptWidth); settings.CanGrow && !settings.FixedSize && index < model.Depth() {
		activities := make([]float64, model.Width(index+1))
		for unit, bias := range n.layers[index+1].biases {
			activities[unit] = 1 / (1 + math.Exp(-bias))
		}
		n.truncate(index, activities)
	}
	codes, err := f.recognize(model, rows)
	n.codes = codes
	return f, n, err
}

// recognize returns q(h | v) for the first layer.
func (f *fitter) recognize(model *sbn.Model, rows []dataset.Row) (statesum.Codes, error) {
	const batchSize = 256
	codes := make(statesum.Codes, model.Width(1))
	for unit := range codes {
		codes[unit] = make([]float32, f.table.DistinctCount)
	}
	batch := engine.NewBatch(engine.NewThreads(1))
	for first := 0; first < len(rows) && len(codes) > 0; first += batchSize {
		if err := f.Yield(); err != nil {
			return nil, err
		}
		batch.Infer(engine.NetworkOf(model), model.Means, rows[first:min(len(rows), first+batchSize)], 0, false)
		for row := range batch.Len() {
			for unit, code := range codes {
				code[f.table.RowIndices[first+row]] = *batch.Inferred(1).At(row, unit)
			}
		}
	}
	return codes, nil
}

func (f *fitter) newResult(c *candidate, schema dataset.Schema, origins [][]int) *Result {
	result := &Result{
		Model: sbn.New(schema, c.getWidths()), IsExact: c.isExact,
		LogLikelihood: c.logLikelihood / f.exampleCount, Complexity: c.complexity / f.exampleCount,
	}
	parameters := engine.NetworkOf(result.Model)
	for index, l := range c.layers {
		affine := parameters.Gen[index]
		for unit, weights := range l.weights {
			affine.Weight.SetRow(unit, convert[float32](weights))
		}
		affine.Bias.SetRow(0, convert[float32](l.biases[:affine.Bias.Cols]))
	}
	parameters.Levels.Bias.SetRow(0, convert[float32](c.layers[0].biases[schema.Columns:]))
	for index, activities := range c.activities {
		layer := LayerResult{Activities: activities, Penalty: c.penalties[index]}
		if index < len(origins) {
			layer.Origins = origins[index]
		}
		if c.priors != nil {
			layer.Prior = c.priors[index]
		}
		result.Layers = append(result.Layers, layer)
	}
	return result
}

// alignWith reorders and flips n's units to match those of start where it can, which leaves the distribution unchanged.
// It returns LayerResult.Origins for each layer. A unit is oriented to be mostly off, or else as its match.
func (n *network) alignWith(start network, activities [][]float64) [][]int {
	const maxActivity = 0.55
	var allOrigins [][]int
	var targets []int // the origins of the layer below, or nil for the data
	for index := range len(n.layers) - 1 {
		var old [][]float64
		if index < len(start.layers) {
			old = start.layers[index].weights
		}
		if index > 0 {
			old = cloneRows(old)
			for unit := range old {
				old[unit] = engine.SelectIndices(old[unit], targets)
			}
		}
		matches, similarities := matchUnits(n.layers[index].weights, old)
		for unit := range matches {
			if activity := activities[index][unit]; activity > maxActivity || activity > 1-maxActivity && similarities[unit] < 0 {
				n.flipUnit(index, unit)
			}
		}
		order := sortIndices(matches, func(match int) float64 { return float64(match) })
		n.permuteUnits(index, order)
		targets = engine.SelectIndices(matches, order)[:min(len(matches), len(old))]
		allOrigins = append(allOrigins, targets)
	}
	return allOrigins
}

// matchUnits pairs units greedily by the absolute cosine of their weights. A unit without a match gets len(old).
func matchUnits(weights, old [][]float64) (matches []int, similarities []float64) {
	var cosines []float64
	for _, a := range weights {
		for _, b := range old {
			cosines = append(cosines, floats.Dot(a[:len(b)], b)/(floats.Norm(a, 2)*floats.Norm(b, 2)+1e-9))
		}
	}
	matches = slices.Repeat([]int{len(old)}, len(weights))
	similarities = make([]float64, len(weights))
	for _, pair := range sortIndices(cosines, func(cosine float64) float64 { return -math.Abs(cosine) }) {
		if unit := pair / len(old); matches[unit] == len(old) && !slices.Contains(matches, pair%len(old)) {
			matches[unit] = pair % len(old)
			similarities[unit] = cosines[pair]
		}
	}
	return matches, similarities
}

// flipUnit exchanges on and off for a unit of hidden layer index+1.
func (n *network) flipUnit(index, unit int) {
	weights := n.layers[index].weights[unit]
	floats.Add(n.layers[index].biases[:len(weights)], weights)
	floats.Scale(-1, weights)
	n.layers[index+1].biases[unit] *= -1
	for _, incoming := range n.layers[index+1].weights {
		incoming[unit] *= -1
	}
	if index == 0 {
		flipped := make([]float32, len(n.codes[unit]))
		for row, probability := range n.codes[unit] {
			flipped[row] = 1 - probability
		}
		n.codes[unit] = flipped
	}
}

func (n *network) permuteUnits(index int, order []int) {
	below := &n.layers[index]
	below.weights = engine.SelectIndices(below.weights, order)
	below.precisions = engine.SelectIndices(below.precisions, order)
	above := &n.layers[index+1]
	above.biases = engine.SelectIndices(above.biases, order)
	for unit := range above.weights {
		above.weights[unit] = engine.SelectIndices(above.weights[unit], order)
		above.precisions[unit] = engine.SelectIndices(above.precisions[unit], order)
	}
	if index == 0 {
		n.codes = engine.SelectIndices(n.codes, order)
	}
}
