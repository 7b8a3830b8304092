package kernel

import "math"

// These kernels serve Gibbs sampling with one chain a lane.

// A StripRange is the strips of a panel from First up to End.
type StripRange struct{ First, End int }

// Fields says which strips of a panel of probabilities a flip affects.
type Fields struct {
	// In a binary run, each strip is one field's probability of being on.
	BinaryRuns []StripRange
	// A softmax has a strip for each level of one field.
	Softmaxes []StripRange
	// Odds holds p/(1 − p) for the binary runs. In float32, p alone cannot tell logits above 17 apart.
	Odds Panel
}

// MaxFlipWeight bounds the weights of a Flip, so that 1 + (e^w − 1) is above 0 in float32.
const MaxFlipWeight = 15

// maxOdds, which is about e^maxLogOdds, keeps odds that repeated flips change from overflowing or becoming denormal.
const (
	maxOdds    = 1e30
	maxLogOdds = 69
)

// A Flip is the effect on the layer below of flipping one unit in every chain.
type Flip struct {
	// Up and Down hold e^w and e^−w for the unit's weight w on each strip.
	Up, Down []float32
	// On has a bit for each chain in which the unit is on, and whose factors are therefore Down.
	On uint32
	// FieldsPerLog is the number of fields whose ratios can be multiplied without overflow.
	FieldsPerLog int
}

func (f *Flip) getFactors(lane int) []float32 {
	if f.On>>lane&1 == 1 {
		return f.Down
	}
	return f.Up
}

func computeSoftmaxRatio(probabilities Panel, levels StripRange, factors []float32, lane int) (ratio float32) {
	for i := levels.First; i < levels.End; i++ {
		ratio += probabilities[i][lane] * factors[i]
	}
	return ratio
}

// plainSumLogRatios sets dst to the change that a flip makes to the sum of the fields' log-normalisers.
// It multiplies a field's normaliser by the ratio Σ p × factor, over all the field's levels.
func plainSumLogRatios(dst *Strip, probabilities Panel, fields *Fields, flip *Flip) {
	for lane := range dst {
		factors := flip.getFactors(lane)
		var sum float64
		for _, run := range fields.BinaryRuns {
			for first := run.First; first < run.End; first += flip.FieldsPerLog {
				product := 1.0
				for i := first; i < min(run.End, first+flip.FieldsPerLog); i++ {
					p := probabilities[i][lane]
					product *= float64(1 - p + p*factors[i])
				}
				sum += math.Log(product)
			}
		}
		for _, levels := range fields.Softmaxes {
			sum += math.Log(float64(computeSoftmaxRatio(probabilities, levels, factors, lane)))
		}
		dst[lane] = float32(sum)
	}
}

// plainApplyFlip updates the fields' probabilities in the chains whose bits are set in flipped.
func plainApplyFlip(probabilities Panel, fields *Fields, flip *Flip, flipped uint32) {
	for lane := range Width {
		if flipped>>lane&1 == 0 {
			continue
		}
		factors := flip.getFactors(lane)
		for _, run := range fields.BinaryRuns {
			for i := run.First; i < run.End; i++ {
				odds := min(fields.Odds[i][lane]*factors[i]+1/maxOdds, maxOdds)
				fields.Odds[i][lane] = odds
				probabilities[i][lane] = odds / (1 + odds)
			}
		}
		for _, levels := range fields.Softmaxes {
			ratio := computeSoftmaxRatio(probabilities, levels, factors, lane)
			for i := levels.First; i < levels.End; i++ {
				probabilities[i][lane] *= factors[i] / ratio
			}
		}
	}
}

// plainExponentiate sets dst to e^src, within a factor of maxOdds from 1.
func plainExponentiate(dst, src Panel) {
	for row := range src {
		for lane, x := range &src[row] {
			dst[row][lane] = float32(math.Exp(float64(max(-maxLogOdds, min(x, maxLogOdds)))))
		}
	}
}
