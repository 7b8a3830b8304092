package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/fabialab/app/link"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/wire"
)

// rivalKeyword names, in the parameter clamp, the first unit of findRivals.
const rivalKeyword = "rival"

// clamps holds the units that are held on or off. As a parameter it reads "1-3:on,1-7:off".
type clamps map[sbn.Unit]bool

func formatUnit(unit sbn.Unit) string { return fmt.Sprintf("%d-%d", unit.Layer, unit.ID+1) }

func formatState(isOn bool) string {
	if isOn {
		return "on"
	}
	return "off"
}

func (r *request) parseClamps() clamps {
	parsed := clamps{}
	for term := range strings.FieldsFuncSeq(r.Settings.Clamp, func(char rune) bool { return char == ',' }) {
		name, state, _ := strings.Cut(term, ":")
		layer, number, isValid := link.ParseUnit(name)
		unit := sbn.Unit{Layer: layer, ID: number - 1}
		if name == rivalKeyword && r.Look == wire.Pictures {
			unit = findRivals(r.Model).units[0]
			isValid = true
		}
		_, exists := r.Model.Position(unit)
		switch {
		case !isValid || state != "on" && state != "off":
			r.addWarning("clamp=%.20s was ignored: it must be a layer, a unit and a state, such as 1-17:on.", term)
		case !exists:
			r.addWarning("The network has no unit %s now, so it is not held.", name)
		default:
			parsed[unit] = state == "on"
		}
	}
	return parsed
}

func (c clamps) listUnits() []sbn.Unit {
	return slices.SortedFunc(maps.Keys(c), func(a, b sbn.Unit) int { return cmp.Or(a.Layer-b.Layer, a.ID-b.ID) })
}

func (c clamps) String() string {
	var terms []string
	for _, unit := range c.listUnits() {
		terms = append(terms, formatUnit(unit)+":"+formatState(c[unit]))
	}
	return strings.Join(terms, ",")
}

// formatQueryWith returns the query that also holds unit in a state.
func (c clamps) formatQueryWith(unit sbn.Unit, isOn bool) string {
	changed := maps.Clone(c)
	changed[unit] = isOn
	return formatQuery("clamp", changed.String())
}

// formatQueryWithout returns the query that releases unit.
func (c clamps) formatQueryWithout(unit sbn.Unit) string {
	changed := maps.Clone(c)
	delete(changed, unit)
	return formatQuery("clamp", changed.String())
}
