// Package special holds the scalar functions that densities and CDFs need, with their derivatives.
//
// Results are on the log scale and keep about twelve significant digits far into the tails. Where
// a function crosses zero inside its domain, the error is that small next to the terms that
// cancel. An argument outside the domain gives NaN. Nothing allocates, and every loop is bounded.
package special
