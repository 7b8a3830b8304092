package kernel

import "math"

// Components is the number of Gaussians in a mixture prior.
const Components = 4

// A Mixture is a prior of zero-mean Gaussians, the narrowest first.
type Mixture struct {
	Precisions [Components]float32
	// Coefficients holds each component's mixing weight times the square root of its precision.
	Coefficients [Components]float32
}

// MixturePanels are one panel of weights under a Mixture.
type MixturePanels struct {
	// The Weights are the mode under Gaussian priors of these Precisions, and have the curvature Fisher.
	Weights, Precisions, Fisher Panel
	// These are set for each weight.
	Costs, Effective, InclusionProbabilities, NextPrecisions Panel
}

// minLog2 keeps a component's probability from becoming denormal.
const minLog2 = -60

// plainMixtureCosts integrates each weight's likelihood, taken as exp(bw − Fw²/2) with b = w(F + λ),
// over the prior. Component k has the posterior probability γₖ = Zₖ/ΣZ, with
//
//	Zₖ = πₖ exp(b²/2(F + λₖ)) / √(1 + F/λₖ).
//
// The cost is bw − Fw²/2 − ln ΣZ, but at least 0: a saturating likelihood gains less from a wider
// component than the quadratic approximation predicts. The effective count is Σ γₖ F/(F + λₖ), and the inclusion probability 1 − γ₀.
// The next precision is halfway, in the logarithm, to that for which 1/(F + λ) = Σ γₖ/(F + λₖ).
// Each γₖ is added to sums[k]. All exponents are taken relative to the widest component's, which
// keeps large terms from cancelling.
func plainMixtureCosts(m *MixturePanels, prior *Mixture, sums *[Components]Strip) {
	widest := float64(prior.Precisions[Components-1])
	for row := range m.Weights {
		for lane := range Width {
			w := float64(m.Weights[row][lane])
			precision := float64(m.Precisions[row][lane])
			f := float64(m.Fisher[row][lane])
			b := w * (f + precision)
			var z [Components]float64
			var total, variance, priorShare float64
			for k := range z {
				lambda := float64(prior.Precisions[k])
				exponent := b * b / 2 * (widest - lambda) / (f + lambda) / (f + widest)
				z[k] = float64(prior.Coefficients[k]) * math.Exp(max(exponent, minLog2*math.Ln2)) / math.Sqrt(f+lambda)
				total += z[k]
				variance += z[k] / (f + lambda)
				priorShare += z[k] * lambda / (f + lambda)
			}
			for k := range z {
				sums[k][lane] += float32(z[k] / total)
			}
			m.Costs[row][lane] = float32(max(0, w*w/2*(widest-(precision-widest)*(precision-widest)/(f+widest))-math.Log(total)))
			m.Effective[row][lane] = float32(f * variance / total)
			m.InclusionProbabilities[row][lane] = float32(1 - z[0]/total)
			m.NextPrecisions[row][lane] = float32(math.Sqrt(precision * priorShare / variance))
		}
	}
}

// plainBlend interpolates linearly from dst to src.
func plainBlend(dst, src Panel, share float32) {
	for row := range dst {
		for lane, x := range &src[row] {
			dst[row][lane] += share * (x - dst[row][lane])
		}
	}
}
