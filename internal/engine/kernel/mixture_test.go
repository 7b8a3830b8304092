package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestMixtureCostsMatchNumericalIntegration(t *testing.T) {
	checkMixtureCosts(t, MixtureCosts)
	checkMixtureCosts(t, plainMixtureCosts)
}

func checkMixtureCosts(t *testing.T, mixtureCosts func(*MixturePanels, *Mixture, *[Components]Strip)) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 0))
	shares := [Components]float64{0.7, 0.1, 0.15, 0.05}
	prior := Mixture{Precisions: [Components]float32{64, 4, 0.5, 0.06}}
	for k, share := range shares {
		prior.Coefficients[k] = float32(share * math.Sqrt(float64(prior.Precisions[k])))
	}
	const rows = 2
	panel := func() Panel { return make(Panel, rows) }
	m := MixturePanels{panel(), panel(), panel(), panel(), panel(), panel(), panel()}
	for row := range rows {
		for lane := range Width {
			m.Weights[row][lane] = float32(random.NormFloat64() / float64(1+lane%4*3))
			m.Precisions[row][lane] = 1 + random.Float32()*3
			m.Fisher[row][lane] = float32(math.Exp(1 + random.Float64()*9))
		}
	}
	var sums [Components]Strip
	mixtureCosts(&m, &prior, &sums)
	for lane := range Width {
		var narrow float64
		for row := range rows {
			w := float64(m.Weights[row][lane])
			f := float64(m.Fisher[row][lane])
			peak := w * (f + float64(m.Precisions[row][lane])) / f
			var z [Components]float64
			var total, variance float64
			for k, share := range shares {
				const dx = 2e-3
				lambda := float64(prior.Precisions[k])
				for x := -10.0; x < 10; x += dx {
					z[k] += dx * share * math.Sqrt(lambda/2/math.Pi) * math.Exp(-lambda*x*x/2-f*((x-peak)*(x-peak)-(w-peak)*(w-peak))/2)
				}
				total += z[k]
				variance += z[k] / (f + lambda)
			}
			narrow += z[0] / total
			next := math.Sqrt(float64(m.Precisions[row][lane]) * (total/variance - f))
			assertNear(t, "cost, effective count, inclusion probability and next precision",
				[]float32{m.Costs[row][lane], m.Effective[row][lane], m.InclusionProbabilities[row][lane], m.NextPrecisions[row][lane]},
				[]float32{float32(max(0, -math.Log(total))), float32(f * variance / total), float32(1 - z[0]/total), float32(next)})
		}
		assertNear(t, "count", sums[0][lane:lane+1], []float32{float32(narrow)})
	}
}

func TestBlendInterpolates(t *testing.T) {
	for _, blend := range []func(dst, src Panel, share float32){Blend, plainBlend} {
		dst := Panel{{}, {31: 1}}
		src := Panel{{8}, {31: 5}}
		blend(dst, src, 0.25)
		if dst[0][0] != 2 || dst[1][31] != 2 {
			t.Errorf("actual %v", dst)
		}
	}
}
