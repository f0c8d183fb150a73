package dist

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// MvNormal has density exp(−(x − mu)'·cov⁻¹·(x − mu)/2) / √det(2π·cov), for a
// vector or for each row of a matrix. mu is a scalar, a vector, or a matrix with
// a row for each observation.
func MvNormal[M Arg](mu M, cov Expr) Distribution { return mvNormal.New(lift(mu), cov) }

var mvNormal = factoring("MvNormal", "cov", mvNormalCholesky)

// MvNormalCholesky is [MvNormal] with cov = chol·chol', for a lower-triangular chol.
func MvNormalCholesky[M Arg](mu M, chol Expr) Distribution {
	return mvNormalCholesky.New(lift(mu), chol)
}

var mvNormalCholesky = &Family{
	Name:   "MvNormalCholesky",
	Params: []Param{{"mu", RealVector | orScalar}, {"chol", lowerFactor + matrix}},
	Rank:   1,
	LogDensity: func(x Expr, p []Expr) Expr {
		deviation, logFinite := deviations(x, p[0])
		return standardNormal(whitened(deviation, p[1])).RowSums().Sub(logDiagonal(p[1]).Sum()).Add(logFinite)
	},
	Moments:  func(p []Expr) (Expr, Expr) { return p[0], p[1].Square().RowSums().Sqrt() },
	DrawInto: func(r *rand.Rand, x []float64, p [][]float64) { mvNormalVariate(r, x, p[0], p[1], 1) },
}

// deviations returns x − mu, and −∞ for each row of data that is not finite. Such a row
// may not count, and must not reach a solve's gradient.
func deviations(x, mu Expr) (deviation, logFinite Expr) {
	logFinite = zero
	if x.IsConst() {
		finite := x.Abs().Less(infinity)
		x, logFinite = choose(finite, x, zero).Expand(x), all(finite, rank(x)-1).Log()
	}
	return x.Sub(inEachRow(mu, x)), logFinite
}

// whitened solves factor·z = deviation in each row.
func whitened(deviation, factor Expr) Expr {
	return factor.SolveLower(deviation.Transpose()).Transpose()
}

// mvNormalVariate draws with the covariance spread²·factor·factor'.
func mvNormalVariate(r *rand.Rand, x, mean, factor []float64, spread float64) {
	for i := range x {
		x[i] = spread * r.NormFloat64()
	}
	for i := len(x) - 1; i >= 0; i-- {
		x[i] = mean[i%len(mean)] + floats.Dot(factor[i*len(x):][:i+1], x[:i+1])
	}
}

// MvNormalPrecision is [MvNormal] with the inverse of cov.
func MvNormalPrecision[M Arg](mu M, precision Expr) Distribution {
	return mvNormalPrecision.New(lift(mu), precision)
}

var mvNormalPrecision = factoring("MvNormalPrecision", "precision", &Family{
	Params: mvNormalCholesky.Params,
	Rank:   1,
	LogDensity: func(x Expr, p []Expr) Expr {
		deviation, logFinite := deviations(x, p[0])
		z := deviation.Reshape(-1, width(x)).MatMul(unnamed(p[1])).Reshape(x.Shape()...)
		return standardNormal(z).RowSums().Add(logDiagonal(p[1]).Sum()).Add(logFinite)
	},
	Moments: func(p []Expr) (Expr, Expr) {
		return p[0], p[1].SolveLower(triangle(width(p[1]), Expr.Eq)).Square().ColSums().Sqrt()
	},
	DrawInto: func(r *rand.Rand, x []float64, p [][]float64) {
		for i := range x {
			x[i] = r.NormFloat64()
		}
		blas64.Trsv(blas.Trans, lowerTriangular(p[1]), blas64.Vector{N: len(x), Inc: 1, Data: x})
		for i := range x {
			x[i] += p[0][i%len(p[0])]
		}
	},
})

// MvStudentT is mu + z·√(nu/w), where z is MvNormal(0, scale) and w is chi-squared with
// nu degrees of freedom. It takes values and mu as [MvNormal] does.
func MvStudentT[N, M Arg](nu N, mu M, scale Expr) Distribution {
	return mvStudentT.New(lift(nu), lift(mu), scale)
}

var mvStudentT = factoring("MvStudentT", "scale", mvStudentTCholesky)

// MvStudentTCholesky is [MvStudentT] with scale = chol·chol', for a lower-triangular chol.
func MvStudentTCholesky[N, M Arg](nu N, mu M, chol Expr) Distribution {
	return mvStudentTCholesky.New(lift(nu), lift(mu), chol)
}

var mvStudentTCholesky = &Family{
	Name:   "MvStudentTCholesky",
	Params: append([]Param{{"nu", Positive}}, mvNormalCholesky.Params...),
	Rank:   1,
	LogDensity: func(x Expr, p []Expr) Expr {
		nu, n := p[0], float64(width(x))
		deviation, logFinite := deviations(x, p[1])
		peak := autodiff.LogGammaRatio(nu.Scale(0.5), lift(n/2)).Shift(-n * logSqrt2Pi).Sub(logDiagonal(p[2]).Sum())
		distance := whitened(deviation, p[2]).Square().RowSums()
		return peak.Sub(nu.Shift(n).Scale(0.5).Mul(distance.Div(nu).Log1p())).Add(logFinite)
	},
	momentsLike: func(x Expr, p []Expr) (Expr, Expr) {
		mean, sd := mvNormalCholesky.moments(x, p[1:])
		return studentT.Moments([]Expr{alongRows(p[0], x), mean, sd})
	},
	DrawInto: func(r *rand.Rand, x []float64, p [][]float64) { mvNormalVariate(r, x, p[1], p[2], tSpread(r, p[0][0])) },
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
