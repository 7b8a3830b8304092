package reproduce

import (
	"errors"
	"math"

	"example.com/fabialab/fabia"
)

// A runGroup holds one run for each seed, all read after the same number of steps.
type runGroup struct {
	runs  []*runRecord
	steps int
}

// A comparison holds the runs from one start.
type comparison struct {
	published runGroup
	// nvil has the steps of published, and nvilEqualTime its CPU time. Each has its own best rate.
	nvil, nvilEqualTime runGroup
	// variant is our own method, with the first seed only. It has no runs if the study skips it.
	variant runGroup
}

func (s *Study) compareMethods(start []int) (c comparison, err error) {
	config, err := s.resolveConfig(fabia.FABIA2017, start)
	if err != nil {
		return c, err
	}
	c.published, err = s.runSeeds(config, s.SeedCount)
	if err != nil {
		return c, err
	}
	config.Method = fabia.NVIL
	c.nvil, err = s.runAtBestRate(config)
	if err != nil {
		return c, err
	}

	// All steps of NVIL cost the same. Rounding up to a point of its curve favours NVIL.
	timeRatio := c.published.summarize(getCPUSeconds).mean / c.nvil.summarize(getCPUSeconds).mean
	equalTimeSteps := int(math.Ceil(timeRatio * float64(config.Steps)))
	config.Steps = max(equalTimeSteps, c.nvil.runs[0].pointAt(equalTimeSteps).Step)
	config.Rate = c.nvil.getConfig().Rate
	c.nvilEqualTime, err = s.runAtBestRate(config)
	if err != nil || s.SkipVariant {
		return c, err
	}

	config, err = s.resolveConfig(fabia.FABIA, start)
	if err != nil {
		return c, err
	}
	c.variant, err = s.runSeeds(config, 1)
	return c, err
}

func (s *Study) runSeeds(config runConfig, seedCount int) (runGroup, error) {
	group := runGroup{steps: config.Steps}
	for range seedCount {
		record, err := s.getRun(config)
		if err != nil {
			return group, err
		}
		group.runs = append(group.runs, record)
		config.Seed++
	}
	return group, nil
}

// runAtBestRate chooses the rate with the first seed, and runs all seeds at it.
func (s *Study) runAtBestRate(config runConfig) (runGroup, error) {
	rate, err := findBestRate(config.Rate, func(rate float64) (float64, error) {
		candidate := config
		candidate.Rate = rate
		record, err := s.getRun(candidate)
		if errors.Is(err, fabia.ErrDiverged) {
			return math.Inf(-1), nil
		}
		if err != nil {
			return 0, err
		}
		return record.pointAt(config.Steps).ValidScore, nil
	})
	if err != nil {
		return runGroup{}, err
	}
	config.Rate = rate
	return s.runSeeds(config, s.SeedCount)
}

// maxRateChanges ends the search on data for which the score keeps rising as the rate falls to 0.
const maxRateChanges = 6

// findBestRate halves or doubles initialRate until both neighbouring rates have a lower score.
func findBestRate(initialRate float64, computeScore func(rate float64) (float64, error)) (float64, error) {
	bestRate := initialRate
	bestScore, err := computeScore(bestRate)
	if err != nil {
		return 0, err
	}
	for _, factor := range []float64{0.5, 2} {
		for range maxRateChanges {
			score, err := computeScore(bestRate * factor)
			if err != nil {
				return 0, err
			}
			if score <= bestScore {
				break
			}
			bestRate *= factor
			bestScore = score
		}
		if bestRate != initialRate {
			break
		}
	}
	return bestRate, nil
}
