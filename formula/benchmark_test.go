package formula

import (
	"math/rand/v2"
	"runtime"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/table"
)

// simulated has the response y, predictors x0, x1, … and, if there are groups, g.
func simulated(t testing.TB, rows, predictors, groups int) *table.Table {
	r, y := rand.New(rand.NewPCG(1, 2)), make([]float64, rows)
	columns := []*table.Column{table.Numbers("y", y)}
	for j := range predictors {
		x := make([]float64, rows)
		for i := range x {
			x[i] = float64(j) + r.NormFloat64()
			y[i] += x[i] + r.NormFloat64()
		}
		columns = append(columns, table.Numbers("x"+strconv.Itoa(j), x))
	}
	if groups > 0 {
		g := make([]float64, rows)
		for i := range g {
			g[i] = float64(i % groups)
			y[i] += rand.New(rand.NewPCG(uint64(i%groups), 3)).NormFloat64()
		}
		columns = append(columns, table.Numbers("g", g))
	}
	return newTable(t, columns...)
}

func TestGaussianRowsFoldAway(t *testing.T) {
	for _, formula := range []string{"y ~ x0 * x1 + offset(x2)", "y ~ x0 + (x1 | g)"} {
		var costs []float64
		for _, rows := range []int{1000, 10_000} {
			p, err := target.Of(build(t, simulated(t, rows, 3, 20), formula, "").Model, target.Recentred)
			require.NoError(t, err)
			costs = append(costs, p.NewEvaluator().Cost())
		}
		assert.Less(t, costs[1], 1.5*costs[0], "ten times the rows: %s", formula)
	}
}

func TestBuildMakesFewCopies(t *testing.T) {
	const rows, predictors = 50_000, 10
	data := simulated(t, rows, predictors, 500)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	build(t, data, "y ~ . - g + (1 | g)", "")
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(2*8*rows*(predictors+2)))
}

func BenchmarkTableToDraws(b *testing.B) {
	for _, c := range []struct {
		name, formula            string
		rows, predictors, groups int
	}{
		{"eight points", "y ~ x0", 8, 1, 0},
		{"million rows", "y ~ .", 1_000_000, 10, 0},
		{"thousand groups", "y ~ x0 + (1 | g)", 100_000, 1, 1000},
	} {
		b.Run(c.name, func(b *testing.B) {
			data := simulated(b, c.rows, c.predictors, c.groups)
			b.ReportAllocs()
			for b.Loop() {
				sample(b, build(b, data, c.formula, ""))
			}
		})
	}
}
