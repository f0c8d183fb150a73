package trace_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func TestJSONHasEachElementsChains(t *testing.T) {
	r := must.Get(trace.NewRecorder(trace.Layout{Chains: 3, Draws: 2, Variables: []trace.Variable{
		{Name: "sigma"},
		{Name: "level", Dims: []trace.Dim{{Name: "store", Size: 2, Labels: []string{"Kyoto", "Nara"}}}},
	}}))
	for i, values := range [][]float64{{1, 2, 3}, {4, 5, math.NaN()}, {7, 8, 9}} {
		assert.NoError(t, r.Chain(i/2).Append(values, nil, trace.Stats{}))
	}
	assert.JSONEq(t, `{"sigma": [[1, 4], [7], []], "level[Kyoto]": [[2, 5], [8], []], "level[Nara]": [[3, null], [9], []]}`,
		string(must.Get(json.Marshal(r.Trace()))))
	assert.JSONEq(t, `{}`, string(must.Get(json.Marshal(&trace.Trace{}))))
}
