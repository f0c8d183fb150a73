package optimize_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/optimize"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func TestAModeGoesToJSONByName(t *testing.T) {
	m := model.New()
	level := m.Param("level", dist.Normal([]float64{1, 2}, 1), m.Dim("store", []string{"Kyoto", "Nara"}))
	m.Derived("undefined", level.At(0).Neg().Log())
	best := must.Get(optimize.MAP(t.Context(), m, optimize.Options{}))
	var got struct {
		Values     map[string]*float64
		LogDensity float64 `json:"log_density"`
		Converged  bool
		AtEdge     []string `json:"at_edge"`
	}
	assert.NoError(t, json.Unmarshal(must.Get(json.Marshal(best)), &got))
	assert.Len(t, got.Values, 3)
	assert.InDelta(t, 2, *got.Values["level[Nara]"], 1e-8)
	assert.Nil(t, got.Values["undefined"])
	assert.InDelta(t, -math.Log(2*math.Pi), got.LogDensity, 1e-12)
	assert.True(t, got.Converged)
	assert.Equal(t, []string{}, got.AtEdge)
}

func TestAFailedApproximationGoesToJSON(t *testing.T) {
	a := optimize.Approximation{ParetoK: math.Inf(1), Draws: must.Get(trace.FromChains(map[string][][]float64{"x": {{1, 2}}}))}
	assert.JSONEq(t, `{"pareto_k": null, "draws": {"x": [[1, 2]]}}`, string(must.Get(json.Marshal(a))))
}
