package vec

import (
	"math"
	"slices"
)

// Finite reports whether x is neither NaN nor infinite.
func Finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// NotFinite is the opposite of Finite, for searching a slice.
func NotFinite(x float64) bool { return !Finite(x) }

// AllFinite reports whether no element is NaN or infinite.
func AllFinite(x []float64) bool {
	// The sum is the fast test; it fails for finite values only by overflowing.
	return Finite(Sum(x)) || !slices.ContainsFunc(x, NotFinite)
}

// AllEqual reports whether every element equals the first.
func AllEqual(x []float64) bool {
	return !slices.ContainsFunc(x, func(v float64) bool { return v != x[0] })
}
