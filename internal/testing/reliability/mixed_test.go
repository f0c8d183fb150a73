package reliability_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// published reads one of R's data sets.
func published(t *testing.T, name string) *table.Table {
	folder := os.Getenv("KURUMI_TABLES")
	if folder == "" {
		t.Skipf("set KURUMI_TABLES to a folder that holds %s.csv, from Rdatasets, to run this", name)
	}
	file, err := os.Open(filepath.Join(folder, name+".csv"))
	require.NoError(t, err)
	defer file.Close()
	return must.Get(table.Read(file, table.Options{}))
}

// simulatedBlocks has three plots in each block, and four years in each plot. The
// arguments are the sds of blocks, of plots, and of the blocks' slopes. The noise has sd 1.
func simulatedBlocks(blocks int, blockSD, plotSD, slopeSD float64) *table.Table {
	random := stream.New(1, 0)
	var block, plot []string
	var year, y []float64
	for b := range blocks {
		level := 50 + blockSD*random.NormFloat64()
		slope := slopeSD * random.NormFloat64()
		for _, name := range []string{"A", "B", "C"} {
			effect := plotSD * random.NormFloat64()
			for _, since := range []float64{-15, -5, 5, 15} {
				block = append(block, fmt.Sprint("b", b))
				plot = append(plot, name)
				year = append(year, 1980+since)
				y = append(y, level+effect+slope*since+random.NormFloat64())
			}
		}
	}
	return must.Get(table.New(table.Strings("block", block), table.Strings("plot", plot), table.Numbers("year", year), table.Numbers("y", y)))
}

func checkMixedModel(t *testing.T, data *table.Table, text string) {
	r, err := formula.Build(data, text, formula.Options{})
	require.NoError(t, err)
	exact := newBalanced(t, data, r.Design)
	truth{moments: collapsed(exact.posterior).integrate(t, exact.start()...)}.check(t, r.Model)
}

func TestHierarchyFromAFormulaMatchesDenseAlgebra(t *testing.T) {
	skipIfShort(t)
	t.Run("nested", func(t *testing.T) { checkMixedModel(t, simulatedBlocks(6, 5, 4, 0), "y ~ plot + (1|block/plot)") })
	t.Run("equal groups", func(t *testing.T) { checkMixedModel(t, simulatedBlocks(6, 0, 0, 0), "y ~ (1|block)") })
	t.Run("distant slope", func(t *testing.T) { checkMixedModel(t, simulatedBlocks(30, 5, 0, 0.2), "y ~ year + (year|block)") })
	for _, c := range []struct{ table, formula string }{
		{"Machines", "score ~ Machine + (1|Worker/Machine)"},
		{"oats", "Y ~ factor(N)*V + (1|B/V)"},
		{"Dyestuff2", "Yield ~ (1|Batch)"},
		{"gapminder", "lifeExp ~ year + (year|country)"},
	} {
		t.Run(c.table, func(t *testing.T) { checkMixedModel(t, published(t, c.table), c.formula) })
	}
}

// With 73,421 rows, a posterior mean is far nearer to lme4's REML estimate than the posterior's sd.
func TestHierarchyOfLargeCrossedGroupsAgreesWithLme4(t *testing.T) {
	skipIfShort(t)
	const text = "y ~ service + factor(lectage) + factor(studage) + (1|s) + (1|d) + (1|dept)"
	r, err := formula.Build(published(t, "InstEval"), text, formula.Options{})
	require.NoError(t, err)
	const rounding = 0.0005
	estimates := map[string]float64{"service": -0.073, "sd(Intercept|s)": 0.327, "sd(Intercept|d)": 0.511, "sigma": 1.176}
	eachFit(t, r.Model, 1, func(seed uint64, tr *trace.Trace) {
		for name, want := range estimates {
			row := diagnostics.Describe(chainsOf(t, tr, name))
			assert.InDelta(t, want, row.Mean, row.SD/2+rounding, "%s, seed %d", name, seed)
			assert.GreaterOrEqual(t, math.Min(row.BulkESS, row.TailESS), 200.0, "ESS of %s, seed %d", name, seed)
		}
	})
}
