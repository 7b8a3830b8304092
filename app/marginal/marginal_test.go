package marginal

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/fabialab/dataset"
)

var sparse = Prior{Precisions: []float64{16, 1, 0.1}, Shares: []float64{0.5, 0.2, 0.3}}

func generateData(t testing.TB, units, columns, rows int) *dataset.Set {
	t.Helper()
	data, _, err := dataset.Synthetic(dataset.SyntheticOptions{Layers: []int{units}, Visible: columns, Examples: rows, Seed: 3})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func mustAnneal(t testing.TB, data *dataset.Set, units int, o Options) Estimate {
	t.Helper()
	estimate, err := Anneal(t.Context(), data, units, sparse, o)
	if err != nil {
		t.Fatal(err)
	}
	return estimate
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func bernoulli(on bool, logit float64) float64 {
	if on {
		return logistic(logit)
	}
	return logistic(-logit)
}

// enumerateLogLikelihood sums over hidden states row by row.
func enumerateLogLikelihood(data *dataset.Set, units int, theta []float64) (sum float64) {
	for _, row := range data.Rows {
		values := make([]uint16, data.Columns)
		for _, cell := range row {
			values[cell.Column] = cell.Value
		}
		var total float64
		for state := range 1 << units {
			p := 1.0
			for j := range units {
				p *= bernoulli(state>>j&1 == 1, theta[len(theta)-units+j])
			}
			for column, value := range values {
				parameters := theta[column*(1+units):]
				logit := parameters[0]
				for j := range units {
					logit += (float64(state>>j&1) - 0.5) * parameters[1+j]
				}
				if value != dataset.Missing {
					p *= bernoulli(value == dataset.On, logit)
				}
			}
			total += p
		}
		sum += math.Log(total)
	}
	return sum
}

func TestLikelihoodAndGradientMatchPlainEnumeration(t *testing.T) {
	data := generateData(t, 2, 7, 40)
	data.Rows[0] = dataset.Row{{Column: 1, Value: dataset.Missing}, {Column: 2, Value: dataset.On}, {Column: 6, Value: dataset.Missing}}
	for units := range MaxUnits + 1 {
		l := newLikelihood(data, units)
		c := newChain(l, sparse, 40, rand.New(rand.NewPCG(1, 2)))
		plain := func(theta []float64) float64 { return enumerateLogLikelihood(data, units, theta) }
		if expected := plain(c.theta); math.Abs(c.logLikelihood-expected) > 1e-9 {
			t.Errorf("%d units: the log-likelihood is %v, not %v", units, c.logLikelihood, expected)
		}
		if expected := fd.Gradient(nil, plain, c.theta, &fd.Settings{Formula: fd.Central}); !floats.EqualApprox(c.gradient, expected, 1e-5) {
			t.Errorf("%d units: the gradient is %v, not %v", units, c.gradient, expected)
		}
	}
}

// integrateByQuadrature is the marginal likelihood of one unit over two columns. Given how many rows
// of each kind had the unit on, the integral factors into one for the unit's bias and one for each column.
func integrateByQuadrature(counts [4]int) float64 {
	const spacing = 0.2
	grid := floats.Span(make([]float64, 141), -14, 14)
	normal := func(x, precision float64) float64 {
		return spacing * distuv.Normal{Sigma: 1 / math.Sqrt(precision)}.Prob(x)
	}
	binomialKernel := func(logit float64, successes, trials int) float64 {
		return math.Exp(float64(successes)*logit - float64(trials)*math.Log1p(math.Exp(logit)))
	}
	rows := counts[0] + counts[1] + counts[2] + counts[3]
	weightPrior := make([]float64, len(grid))
	biasPrior := make([]float64, len(grid))
	for i, x := range grid {
		biasPrior[i] = normal(x, biasPrecision)
		for k, share := range sparse.Shares {
			weightPrior[i] += share * normal(x, sparse.Precisions[k])
		}
	}
	cache := map[[3]int]float64{}
	column := func(active, onWithUnit, onWithout int) float64 {
		key := [3]int{active, onWithUnit, onWithout}
		if cache[key] == 0 {
			var sum float64
			for i, bias := range grid {
				for j, w := range grid {
					sum += biasPrior[i] * weightPrior[j] * binomialKernel(bias+w/2, onWithUnit, active) * binomialKernel(bias-w/2, onWithout, rows-active)
				}
			}
			cache[key] = sum
		}
		return cache[key]
	}
	var total float64
	for _, on := range combin.Cartesian([]int{counts[0] + 1, counts[1] + 1, counts[2] + 1, counts[3] + 1}) {
		active := on[0] + on[1] + on[2] + on[3]
		ways := 1.0
		unit := 0.0
		for kind, count := range counts {
			ways *= float64(combin.Binomial(count, on[kind]))
		}
		for i, bias := range grid {
			unit += biasPrior[i] * binomialKernel(bias, active, rows)
		}
		total += ways * unit * column(active, on[1]+on[3], counts[1]+counts[3]-on[1]-on[3]) * column(active, on[2]+on[3], counts[2]+counts[3]-on[2]-on[3])
	}
	return math.Log(total)
}

func TestAnnealingMatchesQuadrature(t *testing.T) {
	counts := [4]int{11, 1, 1, 11}
	first := dataset.Cell{Column: 0, Value: dataset.On}
	second := dataset.Cell{Column: 1, Value: dataset.On}
	data := &dataset.Set{Schema: dataset.Schema{Kind: dataset.Binary, Columns: 2}}
	for kind, row := range []dataset.Row{nil, {first}, {second}, {first, second}} {
		data.Rows = append(data.Rows, slices.Repeat([]dataset.Row{row}, counts[kind])...)
	}
	actual := mustAnneal(t, data, 1, Options{Chains: 300, Temperatures: 150})
	expected := integrateByQuadrature(counts)
	if math.Abs(actual.Value-expected) > 3*actual.StdErr || actual.StdErr > 0.15 {
		t.Errorf("annealing gives %+v, and quadrature %v", actual, expected)
	}
}

func TestAnnealingMatchesTheMeanOverThePrior(t *testing.T) {
	data := generateData(t, 2, MaxColumns, 3)
	random := rand.New(rand.NewPCG(5, 6))
	l := newLikelihood(data, MaxUnits)
	draws := make([]float64, 20_000)
	for i := range draws {
		draws[i] = newChain(l, sparse, 3, random).logLikelihood
	}
	actual := mustAnneal(t, data, MaxUnits, Options{Chains: 100, Temperatures: 50})
	expected := computeLogMean(draws)
	if allowed := 3 * math.Hypot(actual.StdErr, expected.StdErr); math.Abs(actual.Value-expected.Value) > allowed || allowed > 0.5 {
		t.Errorf("annealing gives %+v, and the prior's draws %+v", actual, expected)
	}
}

func TestOnlyTinyBinaryDataIsTractable(t *testing.T) {
	greyData := generateData(t, 1, 4, 5)
	words := generateData(t, 1, 4, 5)
	greyData.Rows[4] = dataset.Row{{Column: 1, Value: 100}}
	words.Kind = dataset.Counts
	for name, data := range map[string]*dataset.Set{"wide": generateData(t, 1, MaxColumns+1, 5), "grey": greyData, "words": words} {
		if _, err := Anneal(t.Context(), data, 1, sparse, Options{}); err == nil {
			t.Errorf("%s data was accepted", name)
		}
	}
}

// BenchmarkStudyErrorBar compares the default estimate for the largest network with one that anneals 20 times as slowly.
func BenchmarkStudyErrorBar(b *testing.B) {
	data := generateData(b, 3, MaxColumns, 500)
	slow := mustAnneal(b, data, MaxUnits, Options{Temperatures: 20 * defaultTemperatures, Seed: 99})
	var errs, bars []float64
	for seed := range uint64(10) {
		estimate := mustAnneal(b, data, MaxUnits, Options{Seed: seed})
		errs = append(errs, estimate.Value-slow.Value)
		bars = append(bars, estimate.StdErr)
	}
	b.ReportMetric(stat.Mean(errs, nil), "bias-nats")
	b.ReportMetric(floats.Norm(errs, 2)/math.Sqrt(float64(len(errs))), "rms-error-nats")
	b.ReportMetric(stat.Mean(bars, nil), "error-bar-nats")
}
