package infer

import (
	"errors"
	"math"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/codebook"
	"example.com/fabialab/dataset/read/internal/display"
	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/slicex"
)

const (
	// The fewest unnamed columns that are a square picture: of levels up to 255, of coarse grays, and of values up to 1.
	minFullRangePixels = 4 * 4
	minGrayPixels      = 8 * 8
	minBinaryPixels    = 14 * 14
	// MaxCoarseGray is the highest maximum that is taken for a scale of its own, not for dark pixels.
	MaxCoarseGray = 16
	// minCountZeros is the least share of zeros in a table of counts, and minWideCountZeros in one of minWideColumns.
	minCountZeros     = 1.0 / 3
	minWideCountZeros = 0.8
	minWideColumns    = 50
)

// inferForm decides whether the table holds documents, counts, pictures or fields.
func (in *inference) inferForm(plan *Plan) error {
	request := in.request
	isAutomatic := request.Form == "" && !slices.ContainsFunc(in.columns, (*column).isForced)
	if in.Width == 0 && (isAutomatic || request.Like != nil) {
		in.findPictureLabel()
	}
	learned := in.selectByRole(codebook.Learned)
	longest := in.findLongestText()
	plan.Forms = []dataset.Form{dataset.Table}
	if areCounts(learned) {
		plan.Forms = append(plan.Forms, dataset.CountTable)
	}
	if longest != nil {
		plan.Forms = append(plan.Forms, dataset.Baskets, dataset.Text)
	}
	switch text := in.findTextColumn(longest, isAutomatic); {
	case text != nil:
		if request.Form == "" && text.override.Role == "" {
			plan.Notes.Add("The words of column %s are learned; --text names another column, and --as table learns the others instead.", display.Quote(text.Name))
		}
		plan.Form = dataset.Text
		in.assignTextRole(text)
	case request.Form == dataset.Text && request.Like == nil:
		return errors.New("no column holds text")
	case request.Form == dataset.CountTable || request.Like != nil && request.Like.Kind == dataset.Counts ||
		slices.ContainsFunc(learned, func(c *column) bool { return c.override.Type == codebook.Count }):
		plan.Form = dataset.CountTable
	case isAutomatic && in.looksCounted(learned):
		plan.Form = dataset.CountTable
		plan.Notes.Add("The columns are taken to count things, as words are counted; --as table gives each its own ordered scale.")
	case in.Width > 0:
		*plan = Plan{Form: dataset.Pictures, Width: in.Width, Height: in.Height, HasGrayLevels: true}
	case request.Form == "" && in.isSquarePicture(learned):
		*plan = Plan{Form: dataset.Pictures, Forms: plan.Forms[:1], Width: computeSide(len(learned)), Height: computeSide(len(learned)), HasGrayLevels: true}
		plan.Notes.Add("Each row is taken for a picture; --as table reads its columns one by one.")
	default:
		plan.Form = dataset.Table
		plan.HasGrayLevels = isAutomatic && (in.hasPixelNames() || len(learned) >= minFullRangePixels && looksGray(learned))
	}
	for i := 0; plan.Form == dataset.CountTable && i < len(learned); i++ {
		learned[i].entry.Type = codebook.Count
		learned[i].entry.Reason = "counts"
	}
	return nil
}

// findLongestText returns the column whose texts have the most words, or nil.
func (in *inference) findLongestText() (longest *column) {
	maxWords := 0.0
	for _, c := range in.columns {
		if !c.HasText || c.override.Role == codebook.Ignored {
			continue
		}
		if words := c.computeMeanWords(); words > maxWords {
			longest = c
			maxWords = words
		}
	}
	return longest
}

// findTextColumn returns the column whose words are to be learned, or nil.
func (in *inference) findTextColumn(longest *column, isAutomatic bool) *column {
	like := in.request.Like
	if index := slices.IndexFunc(in.columns, func(c *column) bool {
		return c.entry.Role == codebook.Text || like != nil && like.TextColumn != "" && lexicon.Fold(c.Name) == lexicon.Fold(like.TextColumn)
	}); index >= 0 {
		return in.columns[index]
	}
	switch {
	case longest == nil:
	case like != nil && like.Kind == dataset.Counts && like.Form != dataset.CountTable && (len(in.columns) == 1 || longest.computeMeanWords() >= minDocumentWords),
		like == nil && in.request.Form == dataset.Text,
		isAutomatic && longest.entry.Reason != reasonPersonal && in.holdsDocuments(longest):
		return longest
	}
	return nil
}

// holdsDocuments distinguishes the documents of a collection from the comments of a survey: they outweigh the other columns.
func (in *inference) holdsDocuments(c *column) bool {
	const wordsPerField = 8
	otherCount := slicex.Count(in.selectByRole(codebook.Learned), func(other *column) bool { return other.kind != unusable && other != c })
	words := c.computeMeanWords()
	isNamed := lexicon.DocumentName.MatchString(c.splitName)
	switch {
	case c.kind == optionList || c.kind == ordinal:
		return false
	case otherCount == 0:
		return words >= minDocumentWords || c.kind == unusable && words >= 2 && !c.holdsDates()
	case 2*c.MissingCount > in.RowCount || words < minDocumentWords:
		return false
	case c.kind != unusable: // the same documents recur
		return isNamed && otherCount == 1
	}
	return otherCount == 1 || words >= float64(wordsPerField*otherCount) || isNamed && otherCount <= wordsPerField
}

// assignTextRole sets aside all learned columns but text. A lone category beside the documents is their label.
func (in *inference) assignTextRole(text *column) {
	text.setRole(codebook.Text, "documents")
	others := in.selectByRole(codebook.Learned)
	usable := slicex.Filter(others, func(c *column) bool { return c.kind != unusable })
	for _, c := range others {
		c.setRole(codebook.Ignored, "beside the text")
	}
	if len(usable) == 1 && usable[0].IsCoded() && len(in.selectByRole(codebook.Label)) == 0 {
		usable[0].setRole(codebook.Label, "the only other column")
	}
}

// areCounts reports whether three or more columns hold whole numbers from 0, some of them above 1.
func areCounts(columns []*column) bool {
	return len(columns) > 2 && slices.ContainsFunc(columns, func(c *column) bool { return c.Top > 1 || c.HasWideNumbers }) &&
		slicex.All(columns, func(c *column) bool {
			return !c.IsFractional && !c.HasText && (len(c.Extremes) == 0 || c.Extremes[0] >= 0)
		})
}

func (in *inference) computeZeroShare(columns []*column) float64 {
	zeroCount := 0
	for _, c := range columns {
		zeroCount += in.RowCount - c.NonzeroCount
	}
	return float64(zeroCount) / float64(len(columns)) / float64(in.RowCount)
}

// looksCounted distinguishes documents' counts from ratings, which share a maximum, and from people's counts, which are often all 0.
func (in *inference) looksCounted(columns []*column) bool {
	const maxNarrowRowsPerColumn = 20
	if !areCounts(columns) || in.Width > 0 || in.hasPixelNames() || in.isSquarePicture(columns) || looksGray(columns) ||
		slices.ContainsFunc(columns, func(c *column) bool { return c.MissingCount > 0 }) {
		return false
	}
	maxima := slicex.Map(columns, func(c *column) float64 { return c.Extremes[len(c.Extremes)-1] })
	binaryCount := slicex.Count(maxima, func(maximum float64) bool { return maximum <= 1 })
	zeroShare := in.computeZeroShare(columns)
	if highest := slices.Max(maxima); len(columns) >= minWideColumns && zeroShare >= minWideCountZeros {
		return 10*binaryCount <= 9*len(columns) && 2*slicex.Count(maxima, func(maximum float64) bool { return maximum == highest }) < len(columns)
	}
	isLearned := func(cell dataset.Cell) bool { return in.columns[cell.Column].entry.Role == codebook.Learned }
	emptyCount := in.RowCount - slicex.Count(in.Store.Rows, func(row dataset.Row) bool { return slices.ContainsFunc(row, isLearned) })
	_, sharedCount := slicex.FindMode(maxima)
	denseCount := slicex.Count(columns, func(c *column) bool { return c.NonzeroCount == in.RowCount })
	return len(slicex.Unique(maxima)) >= 3 && 2*sharedCount <= len(columns) && 3*binaryCount <= len(columns) && 10*denseCount <= len(columns) &&
		10*emptyCount <= in.RowCount && (len(columns) >= minWideColumns || in.RowCount <= maxNarrowRowsPerColumn*len(columns)) &&
		(zeroShare >= 0.5 || zeroShare >= minCountZeros && len(in.selectByRole(codebook.ID)) > 0)
}

// hasPixelNames reports whether nearly all columns have names like pixel12 or 3x4.
func (in *inference) hasPixelNames() bool {
	const maxOtherColumns = 3
	otherCount := 0
	for i := 0; i < len(in.columns) && otherCount <= maxOtherColumns; i++ {
		if !lexicon.PixelName.MatchString(in.columns[i].splitName) {
			otherCount++
		}
	}
	return otherCount <= maxOtherColumns && len(in.columns) > 2*otherCount
}

func (in *inference) mayBePictures() bool {
	return in.IsHeaderless && len(in.columns) >= minGrayPixels && (computeSide(len(in.columns)) > 0 || computeSide(len(in.columns)-1) > 0)
}

// computeSide returns the side of a square picture with pixelCount pixels, or 0.
func computeSide(pixelCount int) int {
	if root := int(math.Sqrt(float64(pixelCount))); root*root == pixelCount {
		return root
	}
	return 0
}

// findPictureLabel sets aside the first or last learned column if the others are exactly a picture.
func (in *inference) findPictureLabel() {
	learned := in.selectByRole(codebook.Learned)
	if len(learned) < 2 {
		return
	}
	score := func(c *column) int {
		switch {
		case c.HasText:
			return in.RowCount + 1
		case c.IsFractional || c.Top >= 100:
			return -1
		}
		return c.NonzeroCount
	}
	label := learned[0]
	if last := learned[len(learned)-1]; score(last) > score(label) {
		label = last
	}
	pixels := slicex.Filter(learned, func(c *column) bool { return c != label })
	switch like := in.request.Like; {
	case score(label) < 0 || like == nil && !in.isSquarePicture(pixels) || like != nil && (like.Width == 0 || len(pixels) != like.Columns):
	case len(in.selectByRole(codebook.Label)) == 0:
		label.setRole(codebook.Label, "beside a picture")
	default:
		label.setRole(codebook.Ignored, "beside a picture")
	}
}

func (in *inference) isSquarePicture(columns []*column) bool {
	if computeSide(len(columns)) < 2 || in.hasPixelNames() {
		return computeSide(len(columns)) >= 2
	}
	top, isNumeric := findTop(columns)
	// Numbered questions or genes differ from pixels in having no background.
	if !lexicon.NumberedName.MatchString(columns[0].splitName) && top < 250 && in.computeZeroShare(columns) < 0.2 {
		return false
	}
	isWhole := slicex.All(columns, func(c *column) bool { return !c.IsFractional })
	return isNumeric && areNumbered(columns) && (top <= 1 && len(columns) >= minBinaryPixels ||
		top >= MaxCoarseGray && len(columns) >= minGrayPixels && isMajorityAbove(columns, top/4) && isWhole || len(columns) >= minFullRangePixels && looksGray(columns))
}

func areNumbered(columns []*column) bool {
	return slicex.All(columns, func(c *column) bool { return c.Name[len(c.Name)-1]-'0' <= 9 })
}

// findTop returns the highest number in columns, and whether they hold only numbers from 0 to 255.
func findTop(columns []*column) (top int, isNumeric bool) {
	for _, c := range columns {
		top = max(top, c.Top)
	}
	return top, slicex.All(columns, func(c *column) bool { return !c.HasText && !c.HasWideNumbers })
}

// isMajorityAbove reports whether at least half of the columns that are not all 0 reach level.
func isMajorityAbove(columns []*column, level int) bool {
	return 2*slicex.Count(columns, func(c *column) bool { return c.Top >= level }) >= slicex.Count(columns, func(c *column) bool { return c.Top > 0 })
}

// looksGray distinguishes levels from 0 to 255 from measurements such as ages: together they span that range.
func looksGray(columns []*column) bool {
	top, isNumeric := findTop(columns)
	return isNumeric && top >= 250 && isMajorityAbove(columns, 128) && (areNumbered(columns) || slicex.All(columns, func(c *column) bool { return c.Top%dataset.On == 0 }))
}
