package predict_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/predict"
)

func TestAnIntervalWithoutAMeanGoesToJSONAndBack(t *testing.T) {
	const want = `{"name": "y[0]", "mean": 1, "sd": 2, "hdi_low": -3, "hdi_high": 4, "mean_low": null, "mean_high": null}`
	v := predict.Interval{Name: "y[0]", Mean: 1, SD: 2, Low: -3, High: 4, MeanLow: math.NaN(), MeanHigh: math.NaN()}
	assert.JSONEq(t, want, string(must.Get(json.Marshal(v))))

	var back predict.Interval
	assert.NoError(t, json.Unmarshal([]byte(want), &back))
	assert.JSONEq(t, want, string(must.Get(json.Marshal(back))))
}
