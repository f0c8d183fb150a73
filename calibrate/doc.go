// Package calibrate tests whether fits of a model recover the parameters that
// made their data: simulation-based calibration (Talts, Betancourt, Simpson,
// Vehtari and Gelman 2018).
//
// Each replication draws parameters from the prior and responses from the
// likelihood, fits the model to those responses, and ranks each true value among
// 99 well-spaced posterior draws. If the model and the sampler are right, every
// rank from 0 to 99 is equally likely. A dropped Jacobian, a mistake in a custom
// distribution or a sampler that misses a tail makes some ranks more common.
//
// Parameters and derived values are ranked, and so is the log likelihood, which
// exposes wrong correlations and fits that ignore their data (Modrák and others
// 2023). Ties are broken at random.
//
// The ranks' empirical distribution function is tested at all points at once, as
// by Säilynoja, Bürkner and Vehtari (2022), with an exact p-value. So is that of
// the ranks' distances from the middle, which is quicker to show a wrong width.
//
// Calibration says nothing of whether a model suits real data.
package calibrate
