// Package dataset holds the examples that a network learns from.
//
// An example is a sparse [Row] of cells. Its columns are either all [Binary], as pixels and the
// fields of a table are, or all word [Counts]. A [Schema] describes the columns, a [Set] holds
// rows in memory, and a [Source] is anything that a trainer can draw rows from.
// [FromDense] makes a set of your own numbers, and [Synthetic] and [Shapes] from a known network.
//
// Sub-packages keep programs that need no files small: read opens users' files, codebook describes
// their columns, disk streams corpora larger than memory, words turns text into rows, and packed moves sets as bytes.
package dataset
