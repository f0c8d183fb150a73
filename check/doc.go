// Package check compares a fitted model with its data.
//
// [Run] looks for over- and underdispersion, too many or too few zeros, outliers, heavy
// tails, skew, pile-ups, negative predictions, curvature, unequal spread and rows of great
// influence, and estimates R².
//
// It needs no list of families. At a posterior draw each response has a place u in its own
// distribution function, and its quantile residual is Φ⁻¹(u). If the model is right, priors
// included, a draw is distributed as the true parameters are, so these residuals are
// independent standard normals, however many effects were fitted. A count or a censored
// value has an interval of places. Each test is made at several draws, and a fault is
// reported if at most of them it is both beyond chance and large enough to matter.
package check
