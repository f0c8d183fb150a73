package diagnostics_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func TestLogLikReadsThatVariableAlone(t *testing.T) {
	tr, err := trace.FromChains(map[string][][]float64{"a": {{1}, {2}}, "log_lik": {{3}, {4}}, "z": {{5}, {6}}})
	require.NoError(t, err)
	points, err := diagnostics.LogLik(tr)
	require.NoError(t, err)
	column := make([]float64, points.Len())
	require.NoError(t, points.ReadColumns([][]float64{column}, 0))
	assert.Equal(t, []float64{3, 4}, column)
	assert.Error(t, points.ReadColumns([][]float64{column}, 1))

	_, err = diagnostics.LogLik(nil)
	assert.ErrorContains(t, err, "no variable log_lik")
}
