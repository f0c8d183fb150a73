package formula_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

func TestStoredFitIsReopenedWithoutItsTable(t *testing.T) {
	rows := must.Get(table.New(
		table.Numbers("y", []float64{1, 3, math.NaN(), 2, 5, 4, 7}),
		table.Strings("kind", []string{"b", "b", "b", "b", "a", "a", "a"})))
	r := must.Get(formula.Build(rows, "y ~ kind", formula.Options{DropMissing: true}))
	about := r.Describe("slices")
	sum := about.SumRows()
	path := filepath.Join(t.TempDir(), "fit.zarr")
	options := mcmc.Options{Chains: 2, Store: mcmc.StoreOptions{Attributes: must.Get(about.Attributes())}}
	require.NoError(t, mcmc.Prepare(r.Model, path, options))

	s := must.Get(store.Open(path))
	stored := must.Get(formula.FitOf(s))
	assert.Equal(t, "slices", stored.Source)
	assert.Equal(t, 6, stored.RowsUsed)
	assert.Equal(t, sum, stored.SumRows())
	require.Len(t, stored.Findings, 1)
	assert.Equal(t, "Left out 1 of 7 rows for a missing value.", stored.Findings[0].Message)
	_, err := stored.Regression()
	assert.ErrorContains(t, err, "lacks the rows")

	require.NoError(t, about.SaveRows(s))
	_, err = mcmc.Resume(t.Context(), must.Get(stored.Regression()).Model, path, must.Get(mcmc.OptionsOf(s)))
	assert.NoError(t, err)
}

func TestOnlyAFormulasStoreHasAFit(t *testing.T) {
	r := must.Get(formula.Build(must.Get(table.New(table.Numbers("y", []float64{1, 3, 2}))), "y ~ 1", formula.Options{}))
	path := filepath.Join(t.TempDir(), "fit.zarr")
	require.NoError(t, mcmc.Prepare(r.Model, path, mcmc.Options{}))
	for _, s := range []*store.Store{must.Get(store.Open(path)), nil} {
		_, err := formula.FitOf(s)
		assert.ErrorIs(t, err, formula.ErrNoFormula)
	}
	_, err := new(formula.Fit).Regression()
	assert.Error(t, err)
	assert.Error(t, new(formula.Regression).Describe("nothing").SaveRows(nil))
}
