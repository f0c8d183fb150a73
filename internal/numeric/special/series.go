package special

import "math"

// maxSeriesTerms bounds the work of [LogRatioSeries].
const maxSeriesTerms = 1e7

// LogRatioSeries returns the log of the sum of n terms, of which the first is 1 and term k + 1 is term k
// times (k + a)(k + b)/((k + c)(k + d)), and its derivatives by a, b, c and d. The terms must be positive.
// If n is infinite they must come to fall steeply. It is NaN if more than ten million terms are needed.
func LogRatioSeries(n, a, b, c, d float64) (logSum float64, slopes [4]float64) {
	if n < 1 {
		return math.Inf(-1), slopes
	}
	if !(n <= maxSeriesTerms || math.IsInf(n, 1)) {
		return math.NaN(), slopes
	}
	// The first term is kept out of the sum, so that a small remainder keeps its digits.
	first, term, rest, logScale := 1.0, 1.0, 0.0, 0.0
	var ofTerm [4]float64 // derivatives of the term's log
	for k := 0.0; k+1 < n; k++ {
		ratio := (k + a) / (k + c) * ((k + b) / (k + d))
		if k > maxSeriesTerms || !(ratio >= 0) {
			return math.NaN(), slopes
		}
		term *= ratio
		rest += term
		for i, step := range [4]float64{1 / (k + a), 1 / (k + b), -1 / (k + c), -1 / (k + d)} {
			ofTerm[i] += step
			slopes[i] += term * ofTerm[i]
		}
		if math.IsInf(n, 1) && term <= 1e-18*(1-ratio)*rest {
			break
		}
		if rest > 1e100 {
			for i := range slopes {
				slopes[i] /= rest
			}
			logScale += math.Log(rest)
			first, term, rest = 0, term/rest, 1
		}
	}
	for i := range slopes {
		slopes[i] /= first + rest
	}
	return logScale + math.Log1p(first-1+rest), slopes
}
