package reproduce

import (
	"math"
	"slices"

	"example.com/fabialab/app/render"
	"example.com/fabialab/app/run"
	"example.com/fabialab/fabia"
)

// methodOrder is the order of tables' rows, and gives each method the same colour in all figures.
var methodOrder = []fabia.Method{fabia.FABIA2017, fabia.NVIL, fabia.FABIA}

// listGroups returns the groups that tables and charts show, in methodOrder.
func (c comparison) listGroups() []runGroup {
	return slices.DeleteFunc([]runGroup{c.published, c.nvil, c.variant}, func(group runGroup) bool { return group.runs == nil })
}

func (g runGroup) getMethodName() string {
	return run.Config{Method: g.getConfig().Method}.MethodName()
}

func (g runGroup) newSeries() render.Series {
	return render.Series{Name: g.getMethodName(), Color: render.PaletteColor(slices.Index(methodOrder, g.getConfig().Method))}
}

// addEstimate appends a point to series, with a band of one standard error if y has one.
func addEstimate(series *render.Series, x float64, y estimate) {
	series.AddPoint(x, y.mean)
	if !math.IsNaN(y.standardError) {
		series.Lower = append(series.Lower, y.mean-y.standardError)
		series.Upper = append(series.Upper, y.mean+y.standardError)
	}
}
