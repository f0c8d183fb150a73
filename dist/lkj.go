package dist

import (
	"math"
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// LKJ is an n×n correlation matrix whose density is proportional to its determinant to
// the power eta − 1, and is normalised. The parameter's shape gives n.
func LKJ[E Arg](eta E) Distribution { return lkj.New(lift(eta)) }

var lkj = func() *Family {
	f := squared("LKJ", lkjCholesky, Correlation, correlationJacobian)
	f.momentsLike = func(x Expr, p []Expr) (Expr, Expr) {
		identity := triangle(width(x), Expr.Eq)
		sd := identity.OneMinus().Div(p[0].Scale(2).Shift(float64(width(x) - 1)).Sqrt())
		return inEachMatrix(identity, x), inEachMatrix(sd, x)
	}
	return f
}()

// LKJCholesky is the lower Cholesky factor L of an n×n correlation matrix whose
// density is proportional to its determinant to the power eta − 1. The density
// of the elements below L's diagonal is proportional to Π L[i,i]^(n − i + 2·eta − 3),
// with i counted from 0, and is normalised. The parameter's shape gives n.
func LKJCholesky[E Arg](eta E) Distribution { return lkjCholesky.New(lift(eta)) }

var lkjCholesky = &Family{
	Name:    "LKJCholesky",
	Params:  []Param{{"eta", Positive}},
	Rank:    2,
	Support: func([]Expr) Support { return Support{Structure: CorrelationFactor} },
	LogDensity: func(x Expr, p []Expr) Expr {
		n := float64(width(x))
		half := counting(width(x) - 1).Shift(1).Scale(0.5) // i/2 for each row but the first
		shape := p[0].Shift((n - 1) / 2).Sub(half)
		// Each row is a point in a ball of i dimensions, with density ∝ (1 − r²)^(shape − 1).
		constant := autodiff.LogBeta(shape, half).Sub(half.Lgamma()).Add(half.Scale(math.Log(math.Pi)))
		return each(x, 2, func(x Expr) Expr {
			return shape.Shift(-1).Scale(2).Mul(x.Diagonal().Slice(1, autodiff.End).Log()).Sub(constant).Sum()
		})
	},
	// The partial correlations are independent betas (Lewandowski, Kurowicka and Joe 2009).
	DrawInto: func(r *rand.Rand, x []float64, p [][]float64) {
		n := int(math.Sqrt(float64(len(x))))
		clear(x)
		for i := range n {
			left := 1.0
			for j := range i {
				shape := p[0][0] + float64(n-2-j)/2
				free := (logGammaVariate(r, shape) - logGammaVariate(r, shape)) / 2
				x[i*n+j], left = left*math.Tanh(free), left/math.Cosh(free)
			}
			x[i*n+i] = max(left, math.SmallestNonzeroFloat64)
		}
	},
}
