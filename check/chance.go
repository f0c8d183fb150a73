package check

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// tailOfF returns the chance that an F variable exceeds x. It is NaN if there is no such variable.
func tailOfF(x, above, below float64) float64 {
	if !(x >= 0 && above > 0 && below > 0) {
		return math.NaN()
	}
	return mathext.RegIncBeta(below/2, above/2, below/(below+above*x))
}

// tailOfChiSquared is the same for a χ² variable.
func tailOfChiSquared(x, freedom float64) float64 {
	if !(x >= 0 && freedom > 0) {
		return math.NaN()
	}
	return mathext.GammaIncRegComp(freedom/2, min(x, 1e9)/2)
}

// maximum returns the greatest value of a concave function between two bounds, by golden sections.
func maximum(f func(float64) float64, low, high float64) float64 {
	const sections = 25
	a, b := high-(high-low)/math.Phi, low+(high-low)/math.Phi
	atA, atB := f(a), f(b)
	for range sections {
		if atA > atB {
			high, b, atB = b, a, atA
			a = high - (high-low)/math.Phi
			atA = f(a)
		} else {
			low, a, atA = a, b, atB
			b = low + (high-low)/math.Phi
			atB = f(b)
		}
	}
	return atA
}
