package dist

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// MvNormal has density exp(−(x − mu)'·cov⁻¹·(x − mu)/2) / √det(2π·cov), for a
// vector or for each row of a matrix. mu is a scalar, a vector, or a matrix with
// a row for each observation.
func MvNormal[M Arg](mu M, cov Expr) Distribution { return mvNormal.New(lift(mu), cov) }

var errIndefinite = errors.New("cov must be positive definite")

var mvNormal = &Family{
	Name:   "MvNormal",
	Params: []Param{{"mu", RealVector | orScalar}, {"cov", covariance + matrix}},
	Rank:   1,
	Check: func(p []Expr) error {
		if at, _ := p[1].Cholesky().Diagonal().Find(func(v float64) bool { return !(v > 0) }); at >= 0 {
			return errIndefinite
		}
		return nil
	},
	LogDensity: func(x Expr, p []Expr) Expr { return mvNormalCholesky.LogDensity(x, []Expr{p[0], p[1].Cholesky()}) },
	Moments:    func(p []Expr) (Expr, Expr) { return p[0], p[1].Diagonal().Sqrt() },
	newDrawer: func(_ []Expr, event autodiff.Shape) (drawer, error) {
		n := event[0]
		var factored []float64 // the covariance that factor belongs to
		factor := blas64.Symmetric{N: n, Stride: n, Uplo: blas.Lower, Data: make([]float64, n*n)}
		return func(r *rand.Rand, x []float64, p [][]float64) error {
			if !slices.Equal(factored, p[1]) {
				factored = factored[:0]
				copy(factor.Data, p[1])
				if _, ok := lapack64.Potrf(factor); !ok {
					return errIndefinite
				}
				factored = append(factored, p[1]...)
			}
			mvNormalVariate(r, x, p[0], factor.Data)
			return nil
		}, nil
	},
}

// MvNormalCholesky is [MvNormal] with cov = chol·chol', for a lower-triangular chol.
func MvNormalCholesky[M Arg](mu M, chol Expr) Distribution {
	return mvNormalCholesky.New(lift(mu), chol)
}

var mvNormalCholesky = &Family{
	Name:   "MvNormalCholesky",
	Params: []Param{{"mu", RealVector | orScalar}, {"chol", lowerFactor + matrix}},
	Rank:   1,
	LogDensity: func(x Expr, p []Expr) Expr {
		logFinite := zero
		if x.IsConst() { // a NaN in a row that does not count would reach the solve's gradient
			finite := x.Abs().Less(infinity)
			x, logFinite = choose(finite, x, zero).Expand(x), all(finite, rank(x)-1).Log()
		}
		deviation := x.Sub(inEachRow(p[0], x))
		z := p[1].SolveLower(deviation.Transpose()).Transpose()
		return standardNormal(z).RowSums().Sub(p[1].Diagonal().Log().Sum()).Add(logFinite)
	},
	Moments:  func(p []Expr) (Expr, Expr) { return p[0], p[1].Square().RowSums().Sqrt() },
	DrawInto: func(r *rand.Rand, x []float64, p [][]float64) { mvNormalVariate(r, x, p[0], p[1]) },
}

func mvNormalVariate(r *rand.Rand, x, mean, factor []float64) {
	for i := range x {
		x[i] = r.NormFloat64()
	}
	for i := len(x) - 1; i >= 0; i-- {
		x[i] = mean[i%len(mean)] + floats.Dot(factor[i*len(x):][:i+1], x[:i+1])
	}
}

// ZeroSumNormal is a vector of n Normal(0, sigma) values, given that they sum to
// 0, or a matrix of such rows. Its density in their plane is
// exp(−Σx²/(2·sigma²)) / (sigma·√(2π))ⁿ⁻¹.
func ZeroSumNormal[S Arg](sigma S) Distribution { return zeroSumNormal.New(lift(sigma)) }

var zeroSumNormal = &Family{
	Name:    "ZeroSumNormal",
	Params:  []Param{{"sigma", Positive}},
	Rank:    1,
	Support: func([]Expr) Support { return Support{Structure: ZeroSum} },
	LogDensity: func(x Expr, p []Expr) Expr {
		constant := p[0].Log().Shift(logSqrt2Pi).Scale(float64(width(x) - 1))
		return x.Square().RowSums().Div(p[0].Square()).Scale(-0.5).Sub(constant)
	},
	momentsLike: func(x Expr, p []Expr) (Expr, Expr) {
		return zero, alongRows(p[0], x).Scale(math.Sqrt(1 - 1/float64(width(x))))
	},
	DrawInto: func(r *rand.Rand, x []float64, p [][]float64) {
		for i := range x {
			x[i] = p[0][0] * r.NormFloat64()
		}
		floats.AddConst(-floats.Sum(x)/float64(len(x)), x)
	},
}
