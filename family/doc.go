// Package family fits the standard alternatives to a belief network, and says which fits best.
//
// The families are independent columns, latent classes (a mixture), continuous traits
// (multidimensional item response theory: the 2PL, partial-credit and nominal models) and the
// network's binary units. All are scored by the same log-likelihood, with missing cells left out,
// and each chooses its size by BIC:
//
//	BIC = (ln p(rows) − ½ × parameters × ln N) / N
//
// That is in nats a row, and higher is better. Results do not depend on the number of threads.
package family
