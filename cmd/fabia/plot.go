package main

import (
	"fmt"
	"io"
	"os"
	"slices"

	"example.com/fabialab/app/render"
	"example.com/fabialab/app/render/raster"
	"example.com/fabialab/app/render/svg"
	"example.com/fabialab/internal/prose"
)

// A plotOutput receives charts or their table, by its extension. Standard output receives the table.
type plotOutput struct{ output }

func (o *plotOutput) check(inputs ...string) error {
	if o.path != "" && o.path != os.DevNull && !slices.Contains([]string{".png", ".svg", ".csv"}, o.getExtension()) {
		return fmt.Errorf("--out must end in .png or .svg for the plot, or .csv for the table, not %q", o.path)
	}
	return o.output.check(inputs...)
}

func (o *plotOutput) write(table prose.Table, chartRows ...[]render.Chart) error {
	return o.output.write(func(w io.Writer) error {
		switch o.getExtension() {
		case ".png":
			return raster.WriteCharts(w, chartRows...)
		case ".svg":
			return svg.WriteCharts(w, chartRows...)
		}
		return table.WriteCSV(w)
	})
}
