package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/tsne"
	"example.com/fabialab/wasm/internal/wire"
)

const (
	// A map has maxMapPoints examples, or fewer if their pictures would exceed maxMapPixels, since each frame carries them.
	maxMapPoints = 500
	maxMapPixels = 400_000
	// maxGroupCount is the number of colours. The last is shared by all remaining groups.
	maxGroupCount = 10
)

// A codeMapCache holds the map of the last model, from which that of the next starts.
type codeMapCache struct {
	model     *sbn.Model
	test      *dataset.Set
	embedding tsne.Embedding
	rows      []dataset.Row
	codes     [][]float32
	result    wire.CodeMap
}

// recognizeCodes returns q's probability of each unit of every layer, for each row.
func (r *request) recognizeCodes(rows []dataset.Row) [][]float32 {
	var codes [][]float32
	for _, inference := range r.Model.Recognize(rows, sbn.EvalOptions{Seed: r.Seed}) {
		codes = append(codes, slices.Concat(inference.Chances...))
	}
	return codes
}

func (r *request) buildMapView() {
	cache := &r.cache.codeMap
	if cache.model != r.Model || cache.test != r.Test {
		r.updateMap(cache)
	}
	r.Map = new(cache.result)
	r.Map.Selected = slices.IndexFunc(r.Map.Points, func(point wire.MapPoint) bool { return point.Example == r.Example })
	if r.Map.Selected < 0 {
		code := r.recognizeCodes([]dataset.Row{r.row})[0]
		distances := make([]float32, len(cache.codes))
		for i, other := range cache.codes {
			distances[i] = tsne.SquaredDistance(code, other)
		}
		r.Map.Selected = max(0, slices.Index(distances, slices.Min(distances)))
	}
	r.addChoices(mask{})
	r.addCaptionedRow("The example", r.row)
	r.addFields(mask{}, nil)
	if r.Look == wire.Pictures {
		for _, row := range cache.rows {
			r.galleries.AddRow(wire.MapGallery, row)
		}
	}

	r.Heading = "A map of the codes"
	r.Summary = "Examples with similar codes lie together. The colours are the commonest sets of units that are on."
	if r.hasLabels() {
		r.Summary = fmt.Sprintf("The network never sees the labels that give the colours. For %s of the dots, the nearest code has the same colour; by chance, %s would.",
			formatPercent(r.Map.Agreement), formatPercent(r.Map.ChanceAgreement))
	}
	r.Caption = fmt.Sprintf("%s, placed by t-SNE on q's probabilities of %s. Neighbours matter; the axes and the distances between clusters do not. Point at a dot to see it.",
		prose.FormatPlural(len(r.Map.Points), "example"), prose.FormatPlural(prose.Sum(r.Model.Widths()), "unit"))
}

func (r *request) hasLabels() bool { return len(r.Train.Labels) > 0 }

func (r *request) updateMap(cache *codeMapCache) {
	count := maxMapPoints
	if r.Look == wire.Pictures {
		count = min(count, max(2, maxMapPixels/r.Model.Schema.Columns))
	}
	numbers, rows := SpreadExamples(r.Test, r.Train, count)
	previous := cache.result.Points
	if cache.test != r.Test || len(previous) != len(rows) {
		previous = nil
	}
	cache.model = r.Model
	cache.test = r.Test
	cache.rows = rows
	cache.codes = r.recognizeCodes(rows)

	groupNames := make([]string, len(rows))
	for i, number := range numbers {
		groupNames[i] = r.describeCode(cache.codes[i])
		if r.hasLabels() {
			groupNames[i] = cmp.Or(r.examples.getLabel(number), "no label")
		}
	}
	groupNames = mergeIntegerLabels(groupNames)
	cache.result = wire.CodeMap{Groups: chooseGroups(groupNames)}
	for i, position := range cache.embedding.Update(cache.codes) {
		point := wire.MapPoint{Example: numbers[i], Group: slices.Index(cache.result.Groups, groupNames[i]), X: float32(roundForJSON(position.X)), Y: float32(roundForJSON(position.Y))}
		if point.Group < 0 {
			point.Group = maxGroupCount - 1
		}
		if previous != nil {
			point.Text = previous[i].Text
		} else if r.Look != wire.Pictures {
			point.Text = r.galleries.DescribeRow(rows[i])
		}
		cache.result.Points = append(cache.result.Points, point)
	}
	cache.result.Agreement, cache.result.ChanceAgreement = measureAgreement(groupNames, cache.embedding.Neighbors)
}

// measureAgreement returns how often an item has the name of its nearest neighbour, and of another item at random.
func measureAgreement(names []string, neighbors [][]int) (nearest, random float64) {
	counts := countNames(names)
	for i, name := range names {
		if len(neighbors[i]) > 0 && names[neighbors[i][0]] == name {
			nearest++
		}
		random += float64(counts[name]-1) / float64(max(1, len(names)-1))
	}
	return nearest / float64(len(names)), random / float64(len(names))
}

func countNames(names []string) map[string]int {
	counts := map[string]int{}
	for _, name := range names {
		counts[name]++
	}
	return counts
}

// mergeIntegerLabels replaces labels such as years with ranges, if all are integers and they outnumber the colours.
func mergeIntegerLabels(labels []string) []string {
	const rangeCount = 6
	distinct := slices.SortedFunc(maps.Keys(countNames(labels)), dataset.CompareValues)
	isText := func(label string) bool {
		_, err := strconv.Atoi(label)
		return err != nil
	}
	if len(distinct) <= maxGroupCount || slices.ContainsFunc(distinct, isText) {
		return labels
	}
	ranges := map[string]string{}
	for i := range rangeCount {
		members := distinct[i*len(distinct)/rangeCount : (i+1)*len(distinct)/rangeCount]
		for _, label := range members {
			ranges[label] = strings.Join(slices.Compact([]string{members[0], members[len(members)-1]}), "–")
		}
	}
	merged := make([]string, len(labels))
	for i, label := range labels {
		merged[i] = ranges[label]
	}
	return merged
}

// describeCode names the units of layer 1 that are probably on.
func (r *request) describeCode(code []float32) string {
	var numbers []string
	for position, id := range r.Model.IDs(1) {
		if code[position] > 0.5 {
			numbers = append(numbers, strconv.Itoa(id+1))
		}
	}
	switch len(numbers) {
	case 0:
		return "all off"
	case 1:
		return "unit " + numbers[0]
	}
	return "units " + strings.Join(numbers, "+")
}

// chooseGroups returns the distinct names in their natural order or, if they are too many, the commonest and "other".
func chooseGroups(names []string) []string {
	counts := countNames(names)
	groups := slices.SortedFunc(maps.Keys(counts), dataset.CompareValues)
	if len(groups) <= maxGroupCount {
		return groups
	}
	slices.SortStableFunc(groups, func(a, b string) int { return counts[b] - counts[a] })
	groups = groups[:maxGroupCount-1]
	slices.SortFunc(groups, dataset.CompareValues)
	return append(groups, "other")
}
