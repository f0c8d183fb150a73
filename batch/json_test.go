package batch_test

import (
	"encoding/json"
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func TestResultsGoToJSONWithTheirErrors(t *testing.T) {
	failed := batch.Result{Key: "Nara", Seed: math.MaxUint64, Err: errors.New("no rows")}
	assert.JSONEq(t, `{"key": "Nara", "seed": "18446744073709551615", "error": "no rows"}`, string(must.Get(json.Marshal(failed))))

	summary := diagnostics.Summarize(must.Get(trace.FromChains(map[string][][]float64{"x": {{1, 2, 6}}})))
	assert.JSONEq(t, `{"key": "Uji", "seed": "0", "store": "Uji.zarr", "summary": `+string(must.Get(json.Marshal(summary)))+`}`,
		string(must.Get(json.Marshal(batch.Result{Key: "Uji", Summary: summary, Store: "Uji.zarr"}))))
}
