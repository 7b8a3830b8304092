// Package fabia trains sigmoid belief networks that choose their own size, after Song,
// Muraoka, Fujimaki and Carin, "Scalable Model Selection for Belief Networks" (NIPS 2017).
//
// A [Trainer] starts from a network that is too big and is driven one step at a time. Every
// hidden unit has a complexity penalty, and is removed if its gain in fit is lower. Where the evidence
// would rise, units and layers are added. Once the network is small, it is refitted by its likelihood.
//
// A run is a function of its data and [Options] alone. Observing it, saving and resuming it,
// rewinding it and the number of threads change nothing. Processors with different vector
// lengths round differently, so a run repeats exactly on one kind of machine, and in every browser.
package fabia
