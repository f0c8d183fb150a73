package formula

import (
	"math/rand/v2"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
)

func (g groupRows) hasCorrelations() bool { return g.correlated && len(g.columns) > 1 }

func (g groupRows) effectName(c column) string { return c.name + "|" + g.by.String() }

func (g groupRows) sdName(c column) string { return "sd(" + g.effectName(c) + ")" }

func (g groupRows) corName(columns ...column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return "cor(" + strings.Join(names, ",") + "|" + g.by.String() + ")"
}

// covariance holds the sds of a group term, and row by row the Cholesky factor of its correlations.
type covariance struct {
	sds    []expr
	factor [][]expr
}

func (b *builder) covariance(g groupRows) (c covariance) {
	for _, column := range g.columns {
		c.sds = append(c.sds, b.param(g.sdName(column), positive))
	}
	if g.hasCorrelations() {
		c.factor = b.correlations(g)
	}
	return c
}

// correlations declares those of a term one by one, so that the trace holds them
// and not a Cholesky factor. Given the earlier ones, each lies in the interval
// that keeps the matrix positive definite. Under LKJ its place there is a partial
// correlation, with a beta distribution (Lewandowski, Kurowicka and Joe 2009).
func (b *builder) correlations(g groupRows) [][]expr {
	size, eta := len(g.columns), autodiff.Const(1)
	if args := b.prior(g.corName(g.columns...), correlations).Args(); len(args) == 1 {
		eta = args[0]
	}
	factor := make([][]expr, size)
	for i := range size {
		left := autodiff.Const(1) // the length of the rest of row i
		for j := range i {
			middle, reach := autodiff.Const(0), left.Mul(factor[j][j])
			for k := range j {
				middle = middle.Add(factor[i][k].Mul(factor[j][k]))
			}
			shape := eta.Shift(float64(size-2-j) / 2)
			r := b.Param(g.corName(g.columns[j], g.columns[i]), stretchedBeta.New(shape, middle, reach))
			partial := r.Sub(middle).Div(reach)
			factor[i], left = append(factor[i], left.Mul(partial)), left.Mul(partial.Square().Neg().Shift(1).Sqrt())
		}
		factor[i] = append(factor[i], left)
	}
	return factor
}

// stretchedBeta is Beta(shape, shape) on the interval middle ± reach.
var stretchedBeta = &dist.Family{
	Name:   "LKJ",
	Params: []dist.Param{{Name: "shape", Domain: dist.Positive}, {Name: "middle"}, {Name: "reach", Domain: dist.Positive}},
	Support: func(p []expr) dist.Support {
		return dist.Support{Lower: p[1].Sub(p[2]), Upper: p[1].Add(p[2])}
	},
	LogDensity: func(x expr, p []expr) expr {
		share := x.Sub(p[1]).Div(p[2]).Shift(1).Scale(0.5)
		return dist.Beta(p[0], p[0]).LogDensityWithin(share).Sub(p[2].Scale(2).Log())
	},
	Moments: func(p []expr) (mean, sd expr) { return p[1], p[2].Div(p[0].Scale(2).Shift(1).Sqrt()) },
	Draw: func(r *rand.Rand, p []float64) float64 {
		return p[1] + p[2]*(2*distuv.Beta{Alpha: p[0], Beta: p[0], Src: r}.Rand()-1)
	},
}

// effects declares a vector for each coefficient of a term, normal given the
// earlier ones, and returns their share of the linear predictor.
func (b *builder) effects(g groupRows, c covariance) expr {
	groups := b.grouping(g)
	sum := autodiff.Const(0)
	var standardised []expr
	for i, column := range g.columns {
		mean, sd := autodiff.Const(0), c.sds[i]
		if c.factor != nil {
			for j, z := range standardised {
				mean = mean.Add(sd.Mul(c.factor[i][j]).Mul(z))
			}
			sd = sd.Mul(c.factor[i][i])
		}
		effect := b.Param(g.effectName(column), dist.Normal(mean, sd), groups.dim)
		standardised = append(standardised, effect.Sub(mean).Div(sd))
		sum = sum.Add(b.times(column, effect.Gather(groups.index)))
	}
	return sum
}
