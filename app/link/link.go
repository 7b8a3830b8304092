// Package link holds the parameters of the page's URL: a run's configuration, and the page's own settings.
package link

import (
	"errors"
	"slices"
	"strings"

	"example.com/fabialab/app/option"
	"example.com/fabialab/app/run"
)

// A Link holds every parameter of the page's URL.
type Link struct {
	run.Config
	Page
	Restrictions
}

// StudentSeed as Link.Seed stands for the seed that is derived from a student's name. It is no valid seed itself.
const StudentSeed = run.MaxSeed + 1

var (
	defaultLink = newDefault()
	optionNames = ListNames(new(Link).Table())
)

func newDefault() Link {
	var l Link
	l.Table().Reset()
	return l
}

// Default returns the link with no parameters.
func Default() Link { return defaultLink }

// ListNames returns the names of a table's options.
func ListNames(table option.Table) []string {
	names := make([]string, len(table))
	for i, o := range table {
		names[i] = o.Name
	}
	return names
}

// Table returns every URL parameter, bound to l.
func (l *Link) Table() option.Table {
	table := slices.Concat(l.Config.Table(run.BrowserLimits), l.Comparison.Table(run.BrowserLimits), l.Page.Table())
	seedIndex := slices.IndexFunc(table, func(o option.Option) bool { return o.Name == "seed" })
	table[seedIndex] = table[seedIndex].WithKeyword("student", &l.Seed, StudentSeed)
	return append(table, l.newTable(table)...)
}

// Parse returns the link of a URL query.
func Parse(query string) (*Link, error) {
	values, err := new(Link).Table().SplitQuery(query)
	if err != nil {
		return nil, err
	}
	return ParseValues(values)
}

// ParseValues returns the link with the given parameters, or an error if they are invalid or incompatible.
func ParseValues(values map[string]string) (*Link, error) {
	l := Default()
	if err := l.Table().SetAll(values); err != nil {
		return nil, err
	}
	if err := l.Validate(); err != nil {
		return nil, err
	}
	return &l, nil
}

// Validate returns an error if the page has no such data, or if options exclude each other.
func (l Link) Validate() error {
	dataNames := slices.Concat(run.ShippedData, []string{run.ShapesData, run.SyntheticData, run.OwnData})
	switch {
	case l.Data != run.PackData && !slices.Contains(dataNames, l.Data):
		return &option.Error{Name: "data", Value: l.Data, Range: "one of " + strings.Join(dataNames, ", ")}
	case !l.Race.IsZero() && l.Sweep != run.NoSweep:
		return errors.New("race and sweep cannot run together: leave one of them out")
	case !l.Race.IsZero() && l.Repeats > 0:
		return errors.New("race and repeats cannot run together: leave one of them out")
	}
	return nil
}

// New returns a pointer to a copy of Default, for binding a Table.
func New() *Link { return new(Default()) }
