package kernel

import "math"

const (
	beta1 = 0.9
	beta2 = 0.999
	// varianceFloor replaces Adam's epsilon.
	varianceFloor = 1e-15
	// Adding and subtracting flushLevel flushes a decaying first moment to zero before it becomes denormal,
	// which is slow and which WebAssembly cannot turn off.
	flushLevel = 1e-9
	// gradientRows is how much of a panel's gradient is computed at once: little enough to stay
	// in cache, and enough for memory to stream Adam's moments.
	gradientRows = 512
)

// AdamRate returns the step size for Adam at a step counted from 1. The moments are kept as
// plain decayed sums, so it holds their scale as well as the bias correction.
func AdamRate(rate float64, step int) float32 {
	t := float64(step)
	return float32(rate * (1 - beta1) / (1 - math.Pow(beta1, t)) * math.Sqrt((1-math.Pow(beta2, t))/(1-beta2)))
}

// A Tensor is a matrix of parameters with Adam's two moments.
type Tensor struct{ Value, First, Second *Matrix }

// A Step of Adam (Kingma and Ba 2015) follows gradient − Precision × value at Rate,
// and separately subtracts Decay × value (Loshchilov and Hutter 2019).
type Step struct {
	Rate, Precision, Decay float32
	// Precisions, if not nil, multiplies Precision for each value.
	Precisions *Matrix
}

// Ascend takes a step for rows first onwards of panel p.
// It leaves the change of each value in gradient.
func (t Tensor) Ascend(gradient Panel, first, p int, step Step) {
	last := first + len(gradient)
	var precisions Panel
	if step.Precisions != nil {
		precisions = step.Precisions.Panel(p)[first:last]
	}
	adam(t.Value.Panel(p)[first:last], t.First.Panel(p)[first:last], t.Second.Panel(p)[first:last], gradient, precisions, t.Value.Used(p), step)
}

// An Update is one Adam step of the map input × Weight + Bias.
type Update struct {
	Weight, Bias Tensor
	// Inputs is the transposed batch: one row an input, one column an example.
	Inputs *States
	// Centre, if not nil, makes the step that of a map whose inputs have Centre subtracted.
	Centre []float32
	// Step is for the weights. The bias takes its Rate alone.
	Step
}

// Apply updates panel p, given the gradient for each example's outputs in panel q of outputs.
func (w *Workspace) Apply(u *Update, p int, outputs *Matrix, q int) {
	w.gradient = Resized(w.gradient, gradientRows+2)
	total := &w.gradient[gradientRows]
	shift := &w.gradient[gradientRows+1]
	*total = Strip{}
	*shift = Strip{}
	AddWeightedRows(total, outputs.Panel(q), nil)
	for first, rows := 0, u.Weight.Value.Rows; first < rows; first += gradientRows {
		gradient := w.gradient[:min(gradientRows, rows-first)]
		w.Product(gradient, u.Inputs, first, outputs, q, &zeros)
		if u.Centre != nil {
			subtractOuter(gradient, u.Centre[first:], total)
		}
		u.Weight.Ascend(gradient, first, p, u.Step)
		if u.Centre != nil {
			AddWeightedRows(shift, gradient, u.Centre[first:])
		}
	}
	u.Bias.Ascend(w.gradient[gradientRows:gradientRows+1], 0, p, Step{Rate: u.Rate})
	if u.Centre != nil {
		bias := &u.Bias.Value.Panel(p)[0]
		for lane := range bias {
			bias[lane] -= shift[lane]
		}
	}
}
