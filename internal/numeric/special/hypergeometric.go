package special

import (
	"math"
	"slices"
)

const (
	maxHypergeometricTerms = 1_000_000
	// maxCancellation is how much larger than 1 and than its sum a series's terms may be, before too few digits are left.
	maxCancellation = 1e7
)

// Hypergeometric returns the series pFq(a; b; z) = Σₖ zᵏ·Π(aᵢ)ₖ / (k!·Π(bⱼ)ₖ). x holds the p numbers a, then
// b, then z. If by is not nil it gets the derivative by each. All are NaN if the series diverges,
// has not settled in a million terms, or loses most of its digits.
func Hypergeometric(by, x []float64, p int) float64 {
	last := len(x) - 1
	z := x[last]
	ends := z == 0 || slices.ContainsFunc(x[:p], func(a float64) bool { return a <= 0 && a == math.Floor(a) })
	converges := p <= last-p || p == last-p+1 && math.Abs(z) <= 1
	var room [16]float64
	slopes := append(room[:0], make([]float64, len(by))...) // of the term
	clear(by)
	sum, term, largest := 1.0, 1.0, 1.0
	for k := 0.0; k < maxHypergeometricTerms && (ends || converges) && !math.IsNaN(sum); k++ {
		for i, v := range x {
			factor, slope := v+k, 1.0
			switch {
			case i == last:
				factor, slope = z/(k+1), 1/(k+1)
			case i >= p:
				factor, slope = 1/factor, -1/(factor*factor)
			}
			for j := range slopes {
				slopes[j] *= factor
			}
			if by != nil {
				slopes[i] += term * slope
			}
			term *= factor
		}
		if term == 0 && !converges { // the derivative by the number that ends the series does not exist
			return sum
		}
		sum += term
		largest = max(largest, math.Abs(term))
		settled := math.Abs(term) <= 0x1p-58*math.Abs(sum) && !slices.ContainsFunc(x[p:last], func(b float64) bool { return b+k < 0 && term != 0 })
		for j, slope := range slopes {
			by[j] += slope
			settled = settled && !(math.Abs(slope) > 0x1p-58*math.Abs(by[j]))
		}
		if settled && largest <= maxCancellation*max(math.Abs(sum), 1) {
			return sum
		}
		if settled {
			break
		}
	}
	for j := range by {
		by[j] = math.NaN()
	}
	return math.NaN()
}
