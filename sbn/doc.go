// Package sbn is the sigmoid belief network: layers of binary units that generate data
// downwards, paired with a recognition network that infers them upwards.
//
// Layer 0 is the data, which are a table's fields, pixels or word counts; the hidden layers are
// 1 to Depth. A result with one slice a hidden layer is indexed by layer − 1, and lists units in
// the order of [Model.IDs]. A unit keeps its ID when others are removed, and its noise is tied
// to that ID, so that samples change smoothly while a model is trained and pruned.
//
// The ELBO, or bound, of an example v is E_q[ln p(v, h) − ln q(h | v)] ≤ ln p(v), in nats.
// [Model.Evaluate] and [Model.Recognize] use the recognition network q alone. [Model.Infer],
// [Model.Condition] and [Model.LogLikelihood] are exact where [CanEnumerate] holds, and otherwise
// sample from a start that q gives. A [Table] fits a small network by its exact likelihood.
//
// Methods that only read a Model may run concurrently. Package fabia trains one.
package sbn
