package link

import (
	"slices"
	"strings"

	"example.com/fabialab/app/option"
)

// AllControls is the value of lock that stands for every option and the mode buttons.
const AllControls = "all"

var (
	// Panels are the parts of the page that hide accepts.
	Panels = []string{"header", "controls", "network", "samples", "earnings", "curves", "timeline", "narration", "captions", "view"}
	// Buttons are the controls that set no single option. Any other control has its option's name.
	Buttons = []string{"play", "step", "reset", "more", "modes", "tour", "lessons", "share", "export", "reseed", "force"}
)

// Restrictions hide or disable controls, so that an exercise offers only its own.
type Restrictions struct{ Hide, Lock, Unlock []string }

// newTable returns the options hide, lock and unlock, which accept the names in restricted.
func (r *Restrictions) newTable(restricted option.Table) option.Table {
	names := ListNames(restricted)
	newList := func(name, help string, variable *[]string, keywords ...string) option.Option {
		o := option.List(name, help, variable, slices.Concat(keywords, names)...)
		o.Range = "names of options or any of " + strings.Join(keywords, ", ") + ", with commas between"
		return o
	}
	return option.Table{
		newList("hide", "panels and controls to leave out", &r.Hide, slices.Concat(Panels, Buttons)...),
		newList("lock", "controls that are shown but cannot be used", &r.Lock, append([]string{AllControls, "timeline"}, Buttons...)...),
		newList("unlock", "controls that lock=all leaves free", &r.Unlock, "modes", "lessons"),
	}
}
