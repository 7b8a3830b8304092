package explain

import (
	"strconv"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/wire"
)

// choiceCount is the number of examples on a page of thumbnails.
const choiceCount = 12

// examples numbers the test examples from 1, and the training examples after them.
type examples struct{ test, train *dataset.Set }

func (e examples) count() int { return e.test.Len() + e.train.Len() }

// locate returns the set that holds the example of a number, and its index there.
func (e examples) locate(number int) (*dataset.Set, int) {
	if number <= e.test.Len() {
		return e.test, number - 1
	}
	return e.train, number - 1 - e.test.Len()
}

func (e examples) getRow(number int) dataset.Row {
	set, index := e.locate(number)
	return set.Rows[index]
}

// getLabel returns an example's label, or "".
func (e examples) getLabel(number int) string {
	set, index := e.locate(number)
	if index >= len(set.Labels) {
		return ""
	}
	return prose.QuoteIfControl(set.Labels[index])
}

// getName returns an example's id or number, and says whether it was trained on.
func (e examples) getName(number int) string {
	set, index := e.locate(number)
	name := "Test example " + prose.FormatCount(number)
	if number > e.test.Len() {
		name = "Training example " + prose.FormatCount(number)
	}
	if index < len(set.IDs) && set.IDs[index] != "" {
		name += " (" + prose.QuoteIfControl(set.IDs[index]) + ")"
	}
	return name
}

// getTitle returns an example's name with its label.
func (e examples) getTitle(number int) string {
	if e.getLabel(number) == "" {
		return e.getName(number)
	}
	return e.getName(number) + ": " + e.getLabel(number)
}

// wrapNumber maps any integer onto the examples' numbers, cyclically.
func (e examples) wrapNumber(number int) int { return ((number-1)%e.count()+e.count())%e.count() + 1 }

// SpreadExamples returns the numbers and the rows of up to count examples, evenly spaced so that a sorted file shows every class.
// They are test examples if there are enough.
func SpreadExamples(test, train *dataset.Set, count int) (numbers []int, rows []dataset.Row) {
	all := examples{test, train}
	last := test.Len()
	if last < count {
		last = all.count()
	}
	count = min(count, last)
	for i := range count {
		number := 1 + i*last/count
		numbers = append(numbers, number)
		rows = append(rows, all.getRow(number))
	}
	return numbers, rows
}

// parseExampleNumber returns the number in the text of a parameter, or defaultNumber if that is empty or invalid.
func (r *request) parseExampleNumber(parameter, text string, defaultNumber int) int {
	if text == "" {
		return defaultNumber
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 || number > r.examples.count() {
		r.addWarning("%s=%.20s was ignored: it must be a number from 1 to %s.", parameter, text, prose.FormatCount(r.examples.count()))
		return defaultNumber
	}
	return number
}

func (r *request) selectExample(number int) {
	r.Example = number
	r.ExampleCount = r.examples.count()
	r.row = r.examples.getRow(number)
	r.Title = r.examples.getTitle(number)
	r.Previous = newExampleAction("Previous example", r.examples.wrapNumber(number-1))
	r.Next = newExampleAction("Next example", r.examples.wrapNumber(number+1))
}

// newExampleAction selects an example. It keeps the mask, and resets what was specific to the previous example.
func newExampleAction(name string, number int) wire.Action {
	return wire.Action{Name: name, Query: formatQuery("example", strconv.Itoa(number), "clamp", "", "reveal", "0", "walk", "0")}
}

// NewOpenAction returns the action with which another mode opens the example of a number.
func NewOpenAction(number int) wire.Action {
	return wire.Action{Name: "Explain this example", Query: formatQuery("example", strconv.Itoa(number))}
}

// addChoices adds the page of thumbnails that holds the example, each under mask.
func (r *request) addChoices(mask mask) {
	if r.Look != wire.Pictures {
		return
	}
	first := (r.Example-1)/choiceCount*choiceCount + 1
	for number := first; number < first+choiceCount && number <= r.ExampleCount; number++ {
		action := newExampleAction(r.examples.getName(number), number)
		action.IsPressed = number == r.Example
		r.Choices = append(r.Choices, action)
		r.galleries.AddRow(wire.ChoicesGallery, mask.apply(r.examples.getRow(number)))
	}
}
