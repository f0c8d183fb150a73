package evidence

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/display"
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

// MarshalJSON writes null for a figure that is not finite.
func (e Estimate) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]display.NullableFloat{"log": display.NullableFloat(e.Log), "mcse": display.NullableFloat(e.MCSE)})
}

// UnmarshalJSON reads null as NaN.
func (e *Estimate) UnmarshalJSON(text []byte) error {
	var figures struct{ Log, MCSE display.NullableFloat }
	err := json.Unmarshal(text, &figures)
	*e = Estimate{float64(figures.Log), float64(figures.MCSE)}
	return err
}
