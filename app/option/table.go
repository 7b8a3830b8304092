// Package option converts between typed variables and their text form in flags and URL parameters.
// One [Table] drives parsing, formatting, validation and help text.
//
// Like all of app/, it serves the page and the command line and is not a public API.
package option

import (
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
)

// Kind tells a user interface which control suits an option.
type Kind string

// The kinds of option.
const (
	KindInteger Kind = "integer"
	KindNumber  Kind = "number"
	KindChoice  Kind = "choice"
	KindWidths  Kind = "widths"
	KindList    Kind = "list"
	KindText    Kind = "text"
)

// Keywords that several options accept.
const (
	Auto = "auto"
	All  = "all"
	Off  = "off"
)

// An Option is a named setting, bound to the variable that holds its value.
type Option struct {
	Name    string `json:"name"`
	Help    string `json:"help"`
	Kind    Kind   `json:"kind"`
	Default string `json:"default"`
	// Range describes the valid values, for help and error messages.
	Range string `json:"range"`
	// Min and Max bound a number, or each of several widths.
	Min     float64  `json:"min"`
	Max     float64  `json:"max"`
	Choices []string `json:"choices,omitempty"`

	// Variable is a pointer to the variable.
	Variable any `json:"-"`
	// Parse stores text in the variable. For invalid text it returns false and stores nothing.
	Parse func(text string) bool `json:"-"`
	// Format returns the variable's value in a form that Parse reads back exactly.
	Format func() string `json:"-"`
}

// An Error reports a value outside its option's range.
type Error struct{ Name, Value, Range string }

func (e *Error) Error() string {
	return fmt.Sprintf("%s must be %s, not %.40q", e.Name, e.Range, e.Value)
}

// Set parses and stores text, or returns an *Error.
func (o Option) Set(text string) error {
	if !o.Parse(strings.TrimSpace(text)) {
		return &Error{o.Name, text, o.Range}
	}
	return nil
}

// String returns the value in a form that Set reads back exactly.
func (o Option) String() string { return o.Format() }

// CopyFrom assigns the value of source, the same option bound to another variable. Slices and maps are shared.
func (o Option) CopyFrom(source Option) {
	reflect.ValueOf(o.Variable).Elem().Set(reflect.ValueOf(source.Variable).Elem())
}

// A Table is a list of options. Join two with append.
type Table []Option

// Find returns the option with that name.
func (t Table) Find(name string) (Option, bool) {
	index := slices.IndexFunc(t, func(o Option) bool { return o.Name == name })
	if index < 0 {
		return Option{}, false
	}
	return t[index], true
}

// Omit returns the table without the named options.
func (t Table) Omit(names ...string) Table {
	return slices.DeleteFunc(slices.Clone(t), func(o Option) bool { return slices.Contains(names, o.Name) })
}

// Pick returns the named options only.
func (t Table) Pick(names ...string) Table {
	return slices.DeleteFunc(slices.Clone(t), func(o Option) bool { return !slices.Contains(names, o.Name) })
}

// Set parses and stores the value of one option.
func (t Table) Set(name, text string) error {
	option, ok := t.Find(name)
	if !ok {
		return fmt.Errorf("there is no option %.40q", name)
	}
	return option.Set(text)
}

// SetAll parses and stores values by option name. It ignores unknown names.
func (t Table) SetAll(values map[string]string) error {
	for _, option := range t {
		if text, ok := values[option.Name]; ok {
			if err := option.Set(text); err != nil {
				return err
			}
		}
	}
	return nil
}

// Reset sets every option to its default.
func (t Table) Reset() {
	for _, option := range t {
		if err := option.Set(option.Default); err != nil {
			panic("option: invalid default: " + err.Error())
		}
	}
}

// ParseQuery stores the values of a URL query.
func (t Table) ParseQuery(query string) error {
	values, err := t.SplitQuery(query)
	if err != nil {
		return err
	}
	return t.SetAll(values)
}

// SplitQuery returns the unescaped values of a URL query and fragment by name. It ignores
// unknown names, because mail programs and course systems append their own parameters.
func (t Table) SplitQuery(query string) (map[string]string, error) {
	values := map[string]string{}
	isSeparator := func(r rune) bool { return r == '&' || r == '#' }
	for pair := range strings.FieldsFuncSeq(strings.TrimPrefix(query, "?"), isSeparator) {
		name, escaped, _ := strings.Cut(pair, "=")
		option, ok := t.Find(name)
		if !ok {
			continue
		}
		text, err := url.QueryUnescape(escaped)
		if err != nil {
			return nil, &Error{name, escaped, option.Range}
		}
		values[name] = text
	}
	return values, nil
}

// separatorUnescaper keeps list separators readable in a URL.
var separatorUnescaper = strings.NewReplacer("%2C", ",", "%3A", ":")

// Query returns the values that differ from their defaults as a URL query, without the "?".
func (t Table) Query() string {
	var pairs []string
	for _, option := range t {
		text := option.String()
		if text != option.Default {
			pairs = append(pairs, option.Name+"="+separatorUnescaper.Replace(url.QueryEscape(text)))
		}
	}
	return strings.Join(pairs, "&")
}

// Values returns every option's formatted value by name.
func (t Table) Values() map[string]string {
	values := make(map[string]string, len(t))
	for _, option := range t {
		values[option.Name] = option.String()
	}
	return values
}
