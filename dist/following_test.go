package dist_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/family"
)

var families = family.Of[dist.Distribution, dist.Support, dist.LocationScale]()

// p(rest | past) = p(past, rest) / p(past).
func TestFollowingObeysTheChainRule(t *testing.T) {
	unit, transition := dist.Normal(0, 1), autodiff.ConstMatrix(mat.NewDense(2, 2, []float64{0.9, 0.1, 0.3, 0.7}))
	x := autodiff.ConstMatrix(mat.NewDense(2, 5, []float64{0.3, -1, 0.8, 2, 1.1, 1, 0.2, -0.4, 0.1, 3}))
	for _, d := range []dist.Distribution{
		dist.GaussianRandomWalk([]float64{0.1, -0.3}, 2, unit),
		dist.AR(0.4, []float64{0.5, -0.2}, []float64{1, 3}, unit),
		dist.HiddenMarkov([]float64{0.4, 0.6}, transition, unit, dist.Normal(2, 0.5)),
	} {
		past, rest := x.SliceCols(0, 3), x.SliceCols(3, autodiff.End)
		want, err := d.LogDensity(x).Sub(d.LogDensity(past)).Eval()
		require.NoError(t, err)
		got, err := families.Following(d, past).LogDensity(rest).Eval()
		require.NoError(t, err)
		assert.InDeltaSlice(t, want, got, 1e-12, d.Name())
		assert.Error(t, families.Following(d, autodiff.Const(1)).Err())
	}
	assert.ErrorContains(t, families.Following(unit, x).Err(), "not a series")
}

func TestRowsCutOnlyWhatDiffersByRow(t *testing.T) {
	three := []float64{-1, 0, 2}
	d, x := dist.OrderedLogistic(three, three), autodiff.Const([]float64{0, 3, 1})
	want, err := d.LogDensity(x).Eval()
	require.NoError(t, err)
	got, err := d.Rows(1, 3).LogDensity(x.Slice(1, 3)).Eval()
	require.NoError(t, err)
	assert.InDeltaSlice(t, want[1:], got, 1e-12)
}
