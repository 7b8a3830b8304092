package run

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"example.com/fabialab/app/option"
	"example.com/fabialab/fabia"
)

// A Change sets shrinkage, rate, limit or classes during a run.
type Change = fabia.Change

// The values of Change.Option.
const (
	ShrinkageOption = "shrinkage"
	RateOption      = "rate"
	LimitOption     = "limit"
	ClassesOption   = "classes"
)

const maxChanges = 1000

// IsDataChange reports whether a change selects different examples.
func IsDataChange(change Change) bool {
	return change.Option == LimitOption || change.Option == ClassesOption
}

// AtStep returns the configuration in effect after that many steps, without changes.
func (c Config) AtStep(steps int) Config {
	for _, change := range c.Changes {
		if change.Step > steps {
			continue
		}
		switch change.Option {
		case ShrinkageOption:
			c.Shrinkage = change.Value
		case RateOption:
			c.Rate = change.Value
		case LimitOption:
			c.Limit = int(change.Value)
		case ClassesOption:
			c.Classes = nil
			if change.Classes != "" {
				c.Classes = strings.Split(change.Classes, ",")
			}
		}
	}
	c.Changes = nil
	return c
}

// AtEnd returns the configuration of a run that starts with the values and the examples that c ends with.
func (c Config) AtEnd() Config {
	end := c.AtStep(math.MaxInt)
	// A starting value that the split depends on is kept, and changed at step 0.
	if c.IsGenerated() && end.Limit != c.Limit {
		end.Changes = []Change{{Option: LimitOption, Value: float64(end.Limit)}}
		end.Limit = c.Limit
	}
	if c.Split.ClassesFirst && !slices.Equal(end.Classes, c.Classes) {
		end.Changes = []Change{{Option: ClassesOption, Classes: strings.Join(end.Classes, ",")}}
		end.Classes = c.Classes
	}
	return end
}

// ParseChange returns a change at step 0. The text has the syntax and range of the named option.
func ParseChange(name, text string, limits Limits) (Change, error) {
	change := Change{Option: name}
	var limit int
	var classes []string
	table := option.Table{
		newShrinkageOption(&change.Value), newRateOption(&change.Value), newLimitOption(&limit, limits), option.List(ClassesOption, "", &classes),
	}
	err := table.Set(name, text)
	if name == LimitOption {
		change.Value = float64(limit)
	}
	change.Classes = strings.Join(classes, ",")
	return change, err
}

func newChangesOption(changes *[]Change, limits Limits) option.Option {
	return option.Option{
		Name: "changes", Variable: changes, Help: "changes during the run, such as 500:shrinkage:2,800:limit:10000,800:classes:3-8", Kind: option.KindList,
		Range: "STEP:OPTION:VALUE with commas between, for shrinkage, rate, limit or classes (as in 3-8, or all), each value in its option's range",
		Parse: func(text string) bool {
			var parsed []Change
			for entry := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
				change, valid := parseChangeEntry(entry, limits)
				if !valid || len(parsed) == maxChanges {
					return false
				}
				parsed = append(parsed, change)
			}
			slices.SortStableFunc(parsed, func(a, b Change) int { return cmp.Compare(a.Step, b.Step) })
			*changes = parsed
			return true
		},
		Format: func() string {
			entries := make([]string, len(*changes))
			for i, change := range *changes {
				entries[i] = formatChangeEntry(change)
			}
			return strings.Join(entries, ",")
		},
	}
}

// Commas separate entries, so dashes separate classes, and a dash within a label is percent-encoded.
var (
	classEncoder = strings.NewReplacer("%", "%25", "-", "%2D", ",", "-")
	classDecoder = strings.NewReplacer("--", ",-", "-", ",") // a label may start with a minus sign
)

// formatChangeEntry returns STEP:OPTION:VALUE.
func formatChangeEntry(change Change) string {
	value := option.FormatNumber(change.Value)
	switch {
	case change.Option == ClassesOption:
		value = cmp.Or(classEncoder.Replace(change.Classes), option.All)
	case change.Option == LimitOption && change.Value == 0:
		value = option.All
	}
	return fmt.Sprintf("%d:%s:%s", change.Step, change.Option, value)
}

func parseChangeEntry(entry string, limits Limits) (change Change, valid bool) {
	fields := strings.SplitN(strings.TrimSpace(entry), ":", 3)
	if len(fields) != 3 {
		return Change{}, false
	}
	step, err := strconv.Atoi(fields[0])
	if err != nil || step < 0 || step > limits.Steps {
		return Change{}, false
	}
	name := fields[1]
	value := fields[2]
	switch {
	case name == ClassesOption && value == option.All:
		value = ""
	case name == ClassesOption:
		value, err = url.PathUnescape(classDecoder.Replace("-" + value))
		if err != nil {
			return Change{}, false
		}
	}
	change, err = ParseChange(name, value, limits)
	change.Step = step
	return change, err == nil
}
