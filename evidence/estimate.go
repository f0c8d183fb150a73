package evidence

import (
	"fmt"
	"math"
)

// An Estimate is the natural log of a marginal likelihood or of a Bayes factor.
type Estimate struct {
	Log float64 `json:"log"`
	// MCSE is the Monte Carlo standard error of Log.
	MCSE float64 `json:"mcse"`
}

// BayesFactor returns the evidence for a over that for b, which must be independent estimates
// for the same responses on the same scale. A positive Log favours a.
func BayesFactor(a, b Estimate) Estimate {
	return Estimate{Log: a.Log - b.Log, MCSE: math.Hypot(a.MCSE, b.MCSE)}
}

// String gives the log and its error.
func (e Estimate) String() string { return fmt.Sprintf("%.3f ± %.3f", e.Log, e.MCSE) }
