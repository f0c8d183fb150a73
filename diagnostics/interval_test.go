package diagnostics

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func TestASummaryTakesAnotherIntervalAndFewerRows(t *testing.T) {
	quantiles := make([]float64, 2000)
	for i := range quantiles {
		quantiles[i] = distuv.UnitNormal.Quantile((float64(i) + 0.5) / 2000)
	}
	tr := must.Get(trace.FromChains(map[string][][]float64{"a": {make([]float64, 2000)}, "b": {quantiles}}))
	whole := Summarize(tr)
	s, err := whole.WithInterval(tr, 0.57)
	require.NoError(t, err)
	assert.Contains(t, s.Headline(), "; 57% highest")
	s = s.Only(func(v trace.Variable) bool { return v.Name == "b" })
	require.Len(t, s.Rows, 1)
	assert.InDelta(t, distuv.UnitNormal.Quantile(0.785), must.Get(s.Row("b")).HDIHigh, 0.002)
	assert.InDelta(t, distuv.UnitNormal.Quantile(0.97), whole.Rows[1].HDIHigh, 0.01)
	_, err = whole.WithInterval(tr, 94)
	assert.Error(t, err)
}
