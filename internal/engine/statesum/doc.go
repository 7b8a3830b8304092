// Package statesum computes exact likelihoods, posteriors and MAP fits by summing over latent states:
//
//	ln p(x) = logsumexp over s of [ ln p(s) + ln p(x | s) ]
//
// Every likelihood is an exponential family whose logits are linear in the state's vector z(s), so
//
//	ln p(x | s) = b·T(x) + z(s)·(W T(x)) − Σ over fields f of n_f(x) A_f(s)
//
// for features T, log-normalisers A and exposures n: 1 for an observed field, 0 for a missing one,
// and a document's length. W T(x) is computed once a row and A once a state, so only fields whose
// exposure varies need a product of rows × fields × states.
//
// A [Model] is a chain of such sums. The states of one layer are the data rows of the next, which
// returns their ln p(s) and is weighted by their expected counts. Belief networks, latent classes
// and continuous traits differ only in their [Space].
//
// Rows are processed in blocks of kernel.Width, one a lane, on one thread and in a fixed order.
package statesum
