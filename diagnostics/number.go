package diagnostics

import (
	"math"
	"strconv"

	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
)

// undefinedCell stands for a figure that has no value.
const undefinedCell = "-"

// formatResolved writes v with the digits that show `digits` significant digits
// of scale. So a mean of 1000000.0012 with an sd of 0.0003 keeps what matters,
// and a mean of 0.0012 with an sd of 300 loses what does not.
func formatResolved(v, scale float64, digits int) string {
	switch {
	case math.IsNaN(v):
		return undefinedCell
	case math.IsInf(v, 0) || !(scale > 0) || math.IsInf(scale, 0):
		return strconv.FormatFloat(v, 'g', 6, 64)
	}
	const maxDigits = 17
	if size := max(math.Abs(v), scale); size >= 1e9 || size < 1e-4 {
		if v == 0 {
			return "0"
		}
		shown := min(max(phrase.Magnitude(v)-phrase.Magnitude(scale)+digits, 1), maxDigits)
		return strconv.FormatFloat(v, 'e', shown-1, 64)
	}
	decimals := phrase.DecimalsFor(scale, digits)
	if math.Abs(v) < 0.5*math.Pow10(-decimals) {
		v = 0 // not "-0.00"
	}
	return strconv.FormatFloat(v, 'f', decimals, 64)
}

func formatFixed(v float64, decimals int) string {
	switch {
	case math.IsNaN(v):
		return undefinedCell
	case math.Abs(v) >= 1e9:
		return strconv.FormatFloat(v, 'e', 1, 64)
	}
	return strconv.FormatFloat(v, 'f', decimals, 64)
}
