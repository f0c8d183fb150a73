package dist

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// A family with positive definite matrices is written once, for their Cholesky factors. These give the other forms.

// factoring returns the family that takes, as its last argument, a matrix whose factor f takes.
func factoring(name, param string, f *Family) *Family {
	last := len(f.Params) - 1
	errIndefinite := fmt.Errorf("%s must be positive definite", param)
	factored := func(p []Expr) []Expr { return append(p[:last:last], p[last].Cholesky()) }
	return &Family{
		Name:    name,
		Params:  append(f.Params[:last:last], Param{param, covariance + matrix}),
		Rank:    f.Rank,
		Support: f.Support,
		Check: func(p []Expr) error {
			if at, _ := p[last].Cholesky().Diagonal().Find(func(v float64) bool { return !(v > 0) }); at >= 0 {
				return errIndefinite
			} else if f.Check != nil {
				return f.Check(p)
			}
			return nil
		},
		LogDensity:  func(x Expr, p []Expr) Expr { return f.LogDensity(x, factored(p)) },
		momentsLike: func(x Expr, p []Expr) (Expr, Expr) { return f.moments(x, factored(p)) },
		newDrawer: func(p []Expr, event autodiff.Shape) (drawer, error) {
			draw, err := f.drawer(p, event)
			n, args := event[0], make([][]float64, len(p))
			var whole []float64 // the matrix that factor belongs to
			factor := blas64.Symmetric{N: n, Stride: n, Uplo: blas.Lower, Data: make([]float64, n*n)}
			return func(r *rand.Rand, x []float64, p [][]float64) error {
				if !slices.Equal(whole, p[last]) {
					whole = whole[:0]
					for i := range n {
						copy(factor.Data[i*n:], p[last][i*n:][:i+1])
					}
					if _, ok := lapack64.Potrf(factor); !ok {
						return errIndefinite
					}
					whole = append(whole, p[last]...)
				}
				copy(args, p)
				args[last] = factor.Data
				return draw(r, x, args)
			}, err
		},
	}
}

// squared returns the family of L·L', where L is from f. logJacobian takes the log of L's diagonal.
func squared(name string, f *Family, structure Structure, logJacobian func(Expr) Expr) *Family {
	return &Family{
		Name:    name,
		Params:  f.Params,
		Rank:    2,
		Check:   f.Check,
		Support: func([]Expr) Support { return Support{Structure: structure} },
		LogDensity: func(x Expr, p []Expr) Expr {
			return each(x, 2, func(x Expr) Expr {
				factor := unnamed(x).Cholesky()
				return f.LogDensity(factor, p).Sub(logJacobian(logDiagonal(factor)))
			})
		},
		newDrawer: func(p []Expr, event autodiff.Shape) (drawer, error) {
			draw, err := f.drawer(p, event)
			n, factor := event[0], make([]float64, event.Size())
			return func(r *rand.Rand, x []float64, p [][]float64) error {
				err := draw(r, factor, p)
				for i := range n {
					for j := range i + 1 {
						x[i*n+j] = floats.Dot(factor[i*n:][:j+1], factor[j*n:][:j+1])
						x[j*n+i] = x[i*n+j]
					}
					if structure == Correlation {
						x[i*n+i] = 1
					}
				}
				return err
			}, err
		},
	}
}

func logDiagonal(factor Expr) Expr { return factor.Diagonal().Log() }

// lowerTriangular views the elements of a square matrix.
func lowerTriangular(elements []float64) blas64.Triangular {
	n := int(math.Sqrt(float64(len(elements))))
	return blas64.Triangular{N: n, Stride: n, Uplo: blas.Lower, Diag: blas.NonUnit, Data: elements}
}
