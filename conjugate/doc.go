// Package conjugate fits linear regressions that have a closed form: the Bayesian one with known
// noise, and least squares.
//
// The Bayesian model is
//
//	w ~ Normal(0, I/alpha)
//	y ~ Normal(X w, I/beta)
//
// where alpha is the prior precision and beta the noise precision. Its posterior is normal, with
// covariance S = (alpha I + beta X'X)^-1 and mean beta S X'y.
//
// Coefficients come in the order of the columns of x, after an intercept unless that is turned off.
// Both fits rotate rows into a triangular factor and never form X'X, which would lose half the
// digits. For p coefficients a row costs O(p²) time, and memory does not grow with the rows.
package conjugate
