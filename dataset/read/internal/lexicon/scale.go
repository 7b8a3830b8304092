package lexicon

import (
	"cmp"
	_ "embed"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/fabialab/dataset/read/internal/slicex"
)

//go:embed scales.txt
var scaleLists string

// loadScales returns each ordinal scale as a map from answer to rank, from 1.
var loadScales = sync.OnceValue(func() []map[string]float64 {
	return slicex.Map(strings.Split(scaleLists, "\n\n")[1:], func(scale string) map[string]float64 {
		ranks := map[string]float64{}
		for rank, answers := range strings.Split(scale, "<") {
			for _, answer := range SplitList(answers, "|") {
				ranks[answer] = float64(rank + 1)
			}
		}
		return ranks
	})
})

var (
	degreeLines      = loadLines("degrees")
	opposites        = loadWords("opposites")
	negationPrefixes = loadWords("negation-prefix")
	timeUnits        = loadWords("time-units")
	rangeWords       = loadWords("range-words")
	midpoint         = loadPattern("midpoint")
	offScale         = loadPattern("off-scale")

	// filler is what an answer may add to its rank, as in "Yes, very often" and "Only a little".
	filler = regexp.MustCompile(`^(yes|no), |^(only|just|i) | or (less|more)$| ?\(.*\)$|/[ao]$`)
	// numberedLevel matches "1 - Not at all", "(2)" and "Agree (4)".
	numberedLevel = regexp.MustCompile(`^[(\[]?([-+]?\d\d?)(?:[)\].]?$|[ .:=)\](–-]+(\pL.*?)\)?$)|^(\pL.*?) ?[(\[]([-+]?\d\d?)[)\]]$`)
	numericRange  = regexp.MustCompile(`^(?:between |from |entre |de |von )?(?:(<=?|≤|under|below|(?:less|fewer|younger) than|up to|menos de|moins de|até|hasta|unter|bis)|` +
		`(>=?|≥|over|above|(?:more|older|greater) than|at least|más de|mais de|acima de|plus de|über|mehr als))? ?` +
		`\p{Sc}?(\d+(?:[,.]\d+)*)(k\b)?%?(?: ?(?:-|–|~|to|and|a|à|e|y|et|bis) ?\p{Sc}?\d+(?:[,.]\d+)*(k\b)?%?)? ?(\+)?(.*)$`)
)

// RankLevels returns a rank for each key, or nil if the keys are no ordinal scale.
func RankLevels(keys []string) []float64 {
	for _, rank := range []func([]string) []float64{rankRanges, rankNumbered, rankWords} {
		if ranks := rank(keys); ranks != nil {
			return ranks
		}
	}
	return nil
}

// FindOffScaleLevel returns the index of the one key without which the others are a scale, or -1. That key
// must be unable to be a point of the scale: by its wording, or because the scale is symmetric around a midpoint.
func FindOffScaleLevel(keys []string) int {
	for i, key := range keys {
		others := slices.Delete(slices.Clone(keys), i, i+1)
		ranks := rankDegrees(others)
		isComplete := len(ranks) >= 5 && slices.Contains(ranks, 0) && slicex.All(ranks, func(rank float64) bool { return slices.Contains(ranks, -rank) })
		if isComplete || len(others) >= 3 && offScale.MatchString(key) && RankLevels(others) != nil {
			return i
		}
	}
	return -1
}

func rankWords(keys []string) []float64 {
	answers := slicex.Map(keys, func(key string) string {
		return strings.NewReplacer(" per ", " a ", "nothing at all", "nothing", "none at all", "none").Replace(filler.ReplaceAllString(key, ""))
	})
	// Letters alone are more often the options of a question than grades.
	isLetters := slicex.All(answers, func(answer string) bool { return len(answer) == 1 && answer < "g" })
	if !slicex.AreDistinct(answers) || isLetters {
		return nil
	}
	for _, scale := range loadScales() {
		if ranks := slicex.Map(answers, func(answer string) float64 { return scale[answer] }); !slices.Contains(ranks, 0) {
			return ranks
		}
	}
	return rankDegrees(answers)
}

// rankDegrees ranks degrees of one stem and of its opposite, like "very dissatisfied" and "somewhat satisfied".
func rankDegrees(keys []string) []float64 {
	ranks := make([]float64, len(keys))
	stems := make([]string, len(keys))
	for i, key := range keys {
		if !midpoint.MatchString(key) {
			stems[i], ranks[i] = splitDegree(key)
		}
	}
	distinct := slices.DeleteFunc(slicex.Unique(stems), func(stem string) bool { return stem == "" })
	if len(distinct) == 0 || len(distinct) > 2 || slicex.Count(ranks, func(rank float64) bool { return rank == 0 }) > 1 {
		return nil
	}
	for i, stem := range stems {
		switch {
		case slices.ContainsFunc(distinct, func(positive string) bool { return isOpposite(stem, positive) }):
			ranks[i] = -ranks[i]
		case len(distinct) == 1 && slices.ContainsFunc(opposites, func(pair string) bool { return strings.HasPrefix(pair, stem+" ") }):
			ranks[i] = -ranks[i]
		}
	}
	if len(distinct) == 2 && !isOpposite(distinct[0], distinct[1]) && !isOpposite(distinct[1], distinct[0]) {
		return nil
	}
	return ranks
}

func isOpposite(negative, positive string) bool {
	prefix, hasStem := strings.CutSuffix(negative, positive)
	return hasStem && slices.Contains(negationPrefixes, prefix) || slices.Contains(opposites, negative+" "+positive)
}

// splitDegree returns the shortest stem that remains of a key without a degree word, and that word's strength.
func splitDegree(key string) (stem string, strength float64) {
	stem = key
	strength = 4
	for _, line := range degreeLines {
		value, words, _ := strings.Cut(line, " ")
		for word := range strings.SplitSeq(words, "|") {
			separator := " "
			if word >= "\u2e80" { // Chinese has no spaces
				separator = ""
			}
			for _, rest := range []string{strings.TrimPrefix(key, word+separator), strings.TrimSuffix(key, " "+word)} {
				if rest != "" && len(rest) < len(stem) {
					stem = rest
					strength, _ = strconv.ParseFloat(value, 64)
				}
			}
		}
	}
	return stem, strength
}

// rankNumbered ranks levels by the distinct numbers that they carry, if few numbers are skipped.
func rankNumbered(keys []string) (ranks []float64) {
	for _, key := range keys {
		parts := numberedLevel.FindStringSubmatch(key)
		if parts == nil {
			return nil
		}
		rank, _ := strconv.ParseFloat(parts[1]+parts[4], 64)
		ranks = append(ranks, rank)
	}
	if len(ranks) == 0 || !slicex.AreDistinct(ranks) || slices.Max(ranks)-slices.Min(ranks) > float64(max(10, len(ranks))) {
		return nil
	}
	return ranks
}

// rankRanges ranks ranges like "Under 18", "18-24" and "65 or older". They must share any unit, or all have units of time.
func rankRanges(keys []string) []float64 {
	ranks := make([]float64, len(keys))
	seconds := make([]float64, len(keys))
	sharedUnit := ""
	hasOneUnit := true
	for i, key := range keys {
		parts := numericRange.FindStringSubmatch(key)
		if key == "none" || key == "never" {
			ranks[i] = -1
			seconds[i] = -1
			continue
		} else if parts == nil {
			return nil
		}
		ranks[i], _, _ = new(NumberStyle).ParseQuantity(parts[3])
		if parts[4]+parts[5] != "" {
			ranks[i] *= 1000
		}
		if parts[1] != "" {
			ranks[i] -= 1e-6
		} else if parts[2]+parts[6] != "" {
			ranks[i] += 1e-6
		}
		words := slices.DeleteFunc(strings.Fields(parts[7]), func(word string) bool { return slices.Contains(rangeWords, word) })
		unit := strings.Join(slicex.Map(words, trimPlural), " ")
		sharedUnit = cmp.Or(sharedUnit, unit)
		hasOneUnit = hasOneUnit && cmp.Or(unit, sharedUnit) == sharedUnit
		for _, entry := range timeUnits {
			if length, ok := strings.CutSuffix(entry, " "+unit); ok {
				seconds[i], _ = strconv.ParseFloat(length, 64)
				seconds[i] *= ranks[i] + 1e-9
			}
		}
	}
	switch {
	case hasOneUnit:
		return ranks
	case slices.Contains(seconds, 0):
		return nil
	}
	return seconds
}
