package conjugate

import (
	"encoding/json"

	"github.com/kurumi-mcmc/kurumi/internal/display"
)

// MarshalJSON writes the coefficients' mean and sd.
func (p *Posterior) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]any{"mean": display.NullableFloats(p.Mean()), "sd": display.NullableFloats(p.SD())})
}

// MarshalJSON writes null for the figures of an exact fit that have no value.
func (f LeastSquaresFit) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]any{
		"coefficients":            display.NullableFloats(f.Coefficients),
		"standard_errors":         display.NullableFloats(f.StandardErrors),
		"residual_sum_of_squares": display.NullableFloat(f.ResidualSumOfSquares),
		"residual_sd":             display.NullableFloat(f.ResidualSD),
	})
}
