package link

import "example.com/fabialab/app/option"

// Explain holds the parameters of the view of one example. View is empty if that is closed.
type Explain struct {
	View string
	// These depend on the data and the model, so package wasm/internal/explain parses them.
	Example, Clamp, Mask, Towards string
	// Reveal shows the part that Mask hides.
	Reveal bool
	// Walk is the percentage of the way from Example to Towards.
	Walk int
	// Components is the number of classes in the mixture.
	Components int
}

// Table returns the options, bound to e. The first is explain, which opens the view.
func (e *Explain) Table() option.Table {
	view := option.Choice("explain", option.Off, "the view of one example", &e.View, "posterior", "missing", "code", "map", "mixture")
	return option.Table{
		view.WithKeyword(option.Off, &e.View, ""),
		option.Text("example", "", "the example to explain", &e.Example),
		option.Text("clamp", "", "the units that are held on or off in the explanation", &e.Clamp),
		option.Text("mask", "", "the part of the example that is hidden", &e.Mask),
		option.Switch("reveal", "0", "show the hidden part of the example", &e.Reveal, "0", "1"),
		option.Text("towards", "", "the example to interpolate towards", &e.Towards),
		option.Integer("walk", "0", "the percentage of the way towards that example", &e.Walk, 0, 100),
		option.Integer("components", "10", "the number of classes in the mixture", &e.Components, 1, 100),
	}
}
