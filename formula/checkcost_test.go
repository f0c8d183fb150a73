package formula

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace"
)

type costCase struct {
	name, formula, family string
	data                  *table.Table
}

// costCases are the fits that are quickest for their size, since folding removes their rows.
func costCases(b testing.TB) (cases []costCase) {
	add := func(name string, rows int, formula, family string, response func(u *unit) float64) {
		data := scenario{response: response}.simulate(b, rows, 1)
		cases = append(cases, costCase{fmt.Sprint(name, "/", rows), formula, family, data})
	}
	for _, rows := range []int{100, 3000, 100_000} {
		add("gaussian", rows, additive, "", func(u *unit) float64 { return u.eta() + u.NormFloat64() })
		add("curved", rows, additive, "", func(u *unit) float64 { return u.x*u.x + u.student(3) })
		add("bernoulli", rows, "y ~ f", "bernoulli", func(u *unit) float64 { return u.chance(0.3) })
		add("dispersed", rows, "y ~ f", "poisson", func(u *unit) float64 { return u.poisson(5 * u.gamma(1)) })
		add("negbinomial", rows, "y ~ f", "negbinomial", func(u *unit) float64 { return u.poisson(5 * u.gamma(1)) })
		add("categorical", rows, "y ~ f", "categorical", func(u *unit) float64 { return float64(u.IntN(4)) })
		add("gamma", rows, "y ~ f", "gamma", func(u *unit) float64 { return math.Exp(u.f) * u.gamma(2) })
	}
	for _, size := range [][2]int{{100_000, 20}, {3000, 100}} {
		r, values := rand.New(rand.NewPCG(1, 2)), newColumns(size[1]+1, size[0])
		var columns []*table.Column
		for j, column := range values {
			for row := range column {
				column[row] = r.NormFloat64()
			}
			columns = append(columns, numbers(fmt.Sprint("x", j), column...))
		}
		cases = append(cases, costCase{fmt.Sprint(size[1], " columns/", size[0]), "x0 ~ .", "", newTable(b, columns...)})
	}
	return cases
}

// BenchmarkCheck times each fit, from its table to its summary, and then its checks.
func BenchmarkCheck(b *testing.B) {
	for _, c := range costCases(b) {
		var r *Regression
		var draws *trace.Trace
		fit := func() {
			r = build(b, c.data, c.formula, c.family)
			draws = sample(b, r)
			diagnostics.Summarize(draws)
		}
		b.Run(c.name+"/fit", func(b *testing.B) {
			for b.Loop() {
				fit()
			}
		})
		b.Run(c.name+"/check", func(b *testing.B) {
			fit()
			for b.Loop() {
				_, err := r.Describe("").Check(b.Context(), draws)
				require.NoError(b, err)
			}
		})
	}
}
