package formula_test

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

func TestStoredRowsKeepTheirPlacesInTheSource(t *testing.T) {
	for want, rows := range map[string]*table.Table{
		"line 2, line 5, line 6": must.Get(table.Read(strings.NewReader("y,x\n1,1\nNA,2\n\n2,3\n5,4\n"), table.Options{})),
		"row 0, row 2, row 3":    must.Get(table.New(table.Numbers("y", []float64{1, math.NaN(), 2, 5}))),
	} {
		r := must.Get(formula.Build(rows, "y ~ 1", formula.Options{DropMissing: true}))
		about, path := r.Describe("source"), filepath.Join(t.TempDir(), "fit.zarr")
		options := mcmc.Options{Chains: 1, Store: mcmc.StoreOptions{Attributes: must.Get(about.Attributes())}}
		require.NoError(t, mcmc.Prepare(r.Model, path, options))
		s := must.Get(store.Open(path))
		require.NoError(t, about.SaveRows(s))

		kept := must.Get(must.Get(formula.FitOf(s)).Regression()).Table
		assert.Equal(t, want, kept.Where(0)+", "+kept.Where(1)+", "+kept.Where(2))
		assert.Equal(t, rows.HasLines(), kept.HasLines())
	}
}
