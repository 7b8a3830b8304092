// Package interpret turns a trained model into results that users report: imputed cells, and a
// table of what each unit means, with bootstrap intervals.
package interpret
