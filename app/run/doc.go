// Package run opens and measures one training run, for the page and the command line alike.
//
// A [Config] and its [Data] determine a run. [Open] splits the data and returns a [Run], which starts from
// a new network, a [SavedModel] or a checkpoint. [Run.Measure] returns its [Metrics].
// A Config is text only in flags, URLs and model files, through [Config.Table].
//
// The page's engine links this package, so it imports neither the readers nor a renderer.
// Like all of app/, it is not a public API: programs use the packages fabia, sbn and dataset.
package run
