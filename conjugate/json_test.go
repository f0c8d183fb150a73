package conjugate_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/conjugate"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
)

func TestResultsGoToJSON(t *testing.T) {
	prior := must.Get(conjugate.New(1, conjugate.Options{PriorPrecision: 0.0625, NoisePrecision: 1}))
	exact := conjugate.LeastSquaresFit{Coefficients: []float64{3}, StandardErrors: []float64{math.NaN()}, ResidualSD: math.NaN()}
	prediction := conjugate.Prediction{Line: conjugate.Estimate{Mean: 1, SD: 2}, Observation: conjugate.Estimate{Mean: 1, SD: 3}}
	assert.JSONEq(t, `[
		{"mean": [0, 0], "sd": [4, 4]},
		{"coefficients": [3], "standard_errors": [null], "residual_sum_of_squares": 0, "residual_sd": null},
		{"line": {"mean": 1, "sd": 2}, "observation": {"mean": 1, "sd": 3}}
	]`, string(must.Get(json.Marshal([]any{prior, exact, prediction}))))
}
