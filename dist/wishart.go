package dist

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// Wishart is an n×n positive definite matrix X whose density is proportional to
// det(X)^((nu − n − 1)/2) · exp(−tr(scale⁻¹·X)/2), and is normalised. nu is above n − 1.
func Wishart[N Arg](nu N, scale Expr) Distribution { return wishart.New(lift(nu), scale) }

// InverseWishart is the inverse of a matrix from Wishart(nu, scale⁻¹).
func InverseWishart[N Arg](nu N, scale Expr) Distribution { return inverseWishart.New(lift(nu), scale) }

// WishartCholesky is the lower Cholesky factor of a matrix from Wishart(nu, chol·chol').
func WishartCholesky[N Arg](nu N, chol Expr) Distribution { return wishartCholesky.New(lift(nu), chol) }

// InverseWishartCholesky is the lower Cholesky factor of a matrix from InverseWishart(nu, chol·chol').
func InverseWishartCholesky[N Arg](nu N, chol Expr) Distribution {
	return inverseWishartCholesky.New(lift(nu), chol)
}

var (
	wishartCholesky        = wishartOfFactors("WishartCholesky", false)
	inverseWishartCholesky = wishartOfFactors("InverseWishartCholesky", true)

	wishart = wishartOfMatrices("Wishart", wishartCholesky, func(nu, scale, products Expr) (mean, variance Expr) {
		return nu.Mul(scale), nu.Mul(scale.Square().Add(products))
	})
	inverseWishart = wishartOfMatrices("InverseWishart", inverseWishartCholesky, func(nu, scale, products Expr) (mean, variance Expr) {
		spare := nu.Shift(-float64(width(scale) + 1))
		variance = spare.Shift(2).Mul(scale.Square()).Add(spare.Mul(products)).Div(spare.Shift(1).Mul(spare.Square()).Mul(spare.Shift(-2)))
		return autodiff.Where(spare.Greater(zero), scale.Div(spare), undefined), autodiff.Where(spare.Greater(lift(2)), variance, undefined)
	})
)

// wishartOfMatrices takes the moments as a function of nu, the scale, and the products of its diagonal's elements.
func wishartOfMatrices(name string, ofFactors *Family, moments func(nu, scale, products Expr) (mean, variance Expr)) *Family {
	f := factoring(name, "scale", squared(name, ofFactors, Covariance, covarianceJacobian))
	f.momentsLike = func(x Expr, p []Expr) (Expr, Expr) {
		scale := unnamed(p[1])
		mean, variance := moments(p[0], scale, scale.Diagonal().Outer(scale.Diagonal()))
		return inEachMatrix(mean, x), inEachMatrix(variance.Sqrt(), x)
	}
	return f
}

func wishartOfFactors(name string, inverse bool) *Family {
	return &Family{
		Name:    name,
		Params:  []Param{{"nu", Positive}, {"chol", lowerFactor + matrix}},
		Rank:    2,
		Support: func([]Expr) Support { return Support{Structure: CovarianceFactor} },
		Check: func(p []Expr) error {
			n := width(p[1])
			if at, nu := p[0].Find(func(nu float64) bool { return nu <= float64(n-1) }); at >= 0 {
				return tooFewDegrees(nu, n)
			}
			return nil
		},
		LogDensity: func(x Expr, p []Expr) Expr {
			return each(x, 2, func(x Expr) Expr { return logWishartFactor(unnamed(x), p[0], unnamed(p[1]), inverse) })
		},
		newDrawer: func(_ []Expr, event autodiff.Shape) (drawer, error) {
			bartlett := lowerTriangular(make([]float64, event.Size()))
			return func(r *rand.Rand, x []float64, p [][]float64) error {
				return wishartFactorVariate(r, x, p[0][0], p[1], bartlett, inverse)
			}, nil
		},
	}
}

func tooFewDegrees(nu float64, n int) error {
	return fmt.Errorf("nu must be above %d for a matrix of size %d, but is %v", n-1, n, nu)
}

// logWishartFactor writes both densities in R, the factor over the scale's or the reverse. That of
// the matrix is det(R)^nu · exp(−‖R‖²/2) / det(x)^(n + 1), over 2^(n·nu/2) · Γₙ(nu/2).
func logWishartFactor(x, nu, chol Expr, inverse bool) Expr {
	n := float64(width(x))
	above, below := x, chol
	if inverse {
		above, below = chol, x
	}
	kernel := nu.Mul(logDiagonal(above).Sub(logDiagonal(below)).Sum()).Sub(below.SolveLower(above).Square().Sum().Scale(0.5))
	logGamma := nu.Sub(counting(width(x))).Scale(0.5).Lgamma().Sum().Shift(n * (n - 1) / 4 * math.Log(math.Pi))
	constant := logGamma.Add(nu.Scale(n / 2 * math.Ln2)).Sub(nu.Greater(lift(n - 1)).Log())
	return kernel.Sub(logDiagonal(x).Sum().Scale(n + 1)).Add(covarianceJacobian(logDiagonal(x))).Sub(constant)
}

// wishartFactorVariate uses Bartlett's decomposition. With the degrees of freedom of B's diagonal
// in reverse, it is B'·B that is a standard Wishart, and so B⁻¹ is the factor of its inverse.
func wishartFactorVariate(r *rand.Rand, x []float64, nu float64, chol []float64, b blas64.Triangular, inverse bool) error {
	n := b.N
	if nu <= float64(n-1) {
		return tooFewDegrees(nu, n)
	}
	for i := range n {
		for j := range i {
			b.Data[i*n+j] = r.NormFloat64()
		}
		lost := i
		if inverse {
			lost = n - 1 - i
		}
		b.Data[i*n+i] = max(math.Exp((math.Ln2+logGammaVariate(r, (nu-float64(lost))/2))/2), math.SmallestNonzeroFloat64)
	}
	copy(x, chol)
	apply := blas64.Trmm
	if inverse {
		apply = blas64.Trsm
	}
	apply(blas.Right, blas.NoTrans, 1, b, blas64.General{Rows: n, Cols: n, Stride: n, Data: x})
	return nil
}
