package link

import (
	"maps"
	"slices"
	"sync"

	"example.com/fabialab/app/option"
)

// A Patch holds typed values for some of a Link's options. It is immutable, and the zero value is empty.
type Patch struct {
	values Link
	names  []string
}

// ParsePatch returns the options in a URL query. It ignores unknown names.
func ParsePatch(query string) (Patch, error) {
	texts, err := new(Link).Table().SplitQuery(query)
	if err != nil {
		return Patch{}, err
	}
	return NewPatch(texts)
}

// NewPatch parses option values by name. It ignores unknown names.
func NewPatch(texts map[string]string) (Patch, error) {
	values := Default()
	if err := values.Table().SetAll(texts); err != nil {
		return Patch{}, err
	}
	return values.Pick(slices.Collect(maps.Keys(texts))...), nil
}

// Pick returns l's values of the named options.
func (l Link) Pick(names ...string) Patch {
	return Patch{l, optionNames}.Only(names...)
}

// A binding is a Link with its Table. Bindings are pooled, because building a table costs far more than copying a Link.
type binding struct {
	link  Link
	table option.Table
}

var bindingPool = sync.Pool{New: func() any {
	b := new(binding)
	b.table = b.link.Table()
	return b
}}

func bindLink(l Link) *binding {
	b := bindingPool.Get().(*binding)
	b.link = l
	return b
}

// With returns l with the values in patch.
func (l Link) With(patch Patch) Link {
	target := bindLink(l)
	defer bindingPool.Put(target)
	source := bindLink(patch.values)
	defer bindingPool.Put(source)
	for i, o := range target.table {
		if patch.Has(o.Name) {
			o.CopyFrom(source.table[i])
		}
	}
	return target.link
}

// Diff returns the names of the options in which l and other differ.
func (l Link) Diff(other Link) (names []string) {
	first := bindLink(l)
	defer bindingPool.Put(first)
	second := bindLink(other)
	defer bindingPool.Put(second)
	for i, o := range first.table {
		if o.String() != second.table[i].String() {
			names = append(names, o.Name)
		}
	}
	return names
}

// Names returns the patch's options, in the order of Link.Table.
func (p Patch) Names() []string { return p.names }

// Has reports whether the patch sets the option name.
func (p Patch) Has(name string) bool { return slices.Contains(p.names, name) }

// Only returns the part of the patch that sets the named options.
func (p Patch) Only(names ...string) Patch {
	return Patch{p.values, slices.DeleteFunc(slices.Clone(p.names), func(name string) bool { return !slices.Contains(names, name) })}
}

// Without returns the part of the patch that does not set the named options.
func (p Patch) Without(names ...string) Patch {
	return Patch{p.values, slices.DeleteFunc(slices.Clone(p.names), func(name string) bool { return slices.Contains(names, name) })}
}

// Merge returns the union of both patches. Where both set an option, other wins.
func (p Patch) Merge(other Patch) Patch {
	return p.values.With(other).Pick(slices.Concat(p.names, other.names)...)
}
