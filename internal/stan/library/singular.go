package library

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

func init() { section(defineSingularValues) }

// singular is the thin decomposition A = U·diag(s)·V'. The first row of V is not negative.
type singular struct {
	u, v *mat.Dense
	s    []float64
}

// singularIn views U, s and V of a matrix of the given size, which lie end to end.
func singularIn(all []float64, rows, cols int) singular {
	k := min(rows, cols)
	return singular{u: mat.NewDense(rows, k, all[:rows*k]), s: all[rows*k:][:k], v: mat.NewDense(cols, k, all[(rows+1)*k:])}
}

func singularSize(rows, cols int) int { return (rows + 1 + cols) * min(rows, cols) }

// storeSingular stores the decomposition end to end, or NaN if there is none.
func storeSingular(all []float64, a *mat.Dense) {
	var svd mat.SVD
	if !vec.Finite(mat.Norm(a, 2)) || !svd.Factorize(a, mat.SVDThin) {
		floats.AddConst(math.NaN(), all)
		return
	}
	rows, cols := a.Dims()
	d := singularIn(all, rows, cols)
	svd.Values(d.s)
	svd.UTo(d.u)
	svd.VTo(d.v)
	first := slices.Clone(d.v.RawRowView(0))
	flip := func(_, j int, x float64) float64 { return x * math.Copysign(1, first[j]) }
	d.u.Apply(flip, d.u)
	d.v.Apply(flip, d.v)
}

func singularOf(a *mat.Dense) singular {
	rows, cols := a.Dims()
	all := make([]float64, singularSize(rows, cols))
	storeSingular(all, a)
	return singularIn(all, rows, cols)
}

func denseProduct(factors ...mat.Matrix) *mat.Dense {
	var product mat.Dense
	product.Product(factors...)
	return &product
}

// outside returns (I − B·B')·X, the part of X that the orthonormal columns of B do not span.
func outside(basis, x mat.Matrix) *mat.Dense {
	rest := denseProduct(basis, basis.T(), x)
	rest.Sub(x, rest)
	return rest
}

// reciprocals returns diag(s)⁻¹, with 0 for the values that are lost in rounding.
func (d singular) reciprocals() *mat.DiagDense {
	inverse := make([]float64, len(d.s))
	for i, s := range d.s {
		if !(s <= 0x1p-52*float64(len(d.s))*d.s[0]) {
			inverse[i] = 1 / s
		}
	}
	return mat.NewDiagDense(len(inverse), inverse)
}

// pullSingular stores U·M·V' + (I − UU')·Ū·S⁻¹·V' + U·S⁻¹·V̄'·(I − VV'), where M has s̄ on
// its diagonal, and elsewhere ((U'Ū − Ū'U)ᵢⱼ·sⱼ + sᵢ·(V'V̄ − V̄'V)ᵢⱼ) / (sⱼ² − sᵢ²).
func pullSingular(byA *mat.Dense, adjoint []float64, a *mat.Dense) {
	rows, cols := a.Dims()
	d, by := singularOf(a), singularIn(adjoint, rows, cols)
	left, right := denseProduct(d.u.T(), by.u), denseProduct(d.v.T(), by.v)
	middle := mat.NewDense(len(d.s), len(d.s), nil)
	middle.Apply(func(i, j int, _ float64) float64 {
		turn := (left.At(i, j)-left.At(j, i))*d.s[j] + d.s[i]*(right.At(i, j)-right.At(j, i))
		switch {
		case i == j:
			return by.s[i]
		case turn == 0: // equal values have a gradient, though their vectors do not
			return 0
		}
		return turn / (d.s[j]*d.s[j] - d.s[i]*d.s[i])
	}, middle)
	byA.Add(denseProduct(d.u, middle, d.v.T()), denseProduct(outside(d.u, by.u), d.reciprocals(), d.v.T()))
	byA.Add(byA, denseProduct(d.u, d.reciprocals(), outside(d.v, by.v).T()))
}

func (d singular) pseudoInverse() *mat.Dense { return denseProduct(d.v, d.reciprocals(), d.u.T()) }

// pullPseudoInverse stores −P'·P̄·P' + (I − A·P)·P̄'·P·P' + P'·P·P̄'·(I − P·A), for the inverse P.
func pullPseudoInverse(byA *mat.Dense, adjoint []float64, a *mat.Dense) {
	rows, cols := a.Dims()
	p, by := singularOf(a).pseudoInverse(), mat.NewDense(cols, rows, adjoint)
	left, right := denseProduct(by.T(), p, p.T()), denseProduct(p.T(), p, by.T())
	byA.Add(left, right)
	for _, term := range []*mat.Dense{denseProduct(p.T(), by, p.T()), denseProduct(a, p, left), denseProduct(right, p, a)} {
		byA.Sub(byA, term)
	}
}

// denseOp returns the operation of Go code that maps a matrix to a vector.
func denseOp(name string, length func(rows, cols int) int, f func(y []float64, a *mat.Dense), pullback func(byA *mat.Dense, byY []float64, a *mat.Dense)) *value.Op {
	return matrixOp(name, func(a value.Expr) value.Expr {
		rows, cols := a.Shape()[0], a.Shape()[1]
		forward := func(y, x []float64) { f(y, mat.NewDense(rows, cols, x)) }
		back := func(byX, byY, x []float64) { pullback(mat.NewDense(rows, cols, byX), byY, mat.NewDense(rows, cols, x)) }
		return autodiff.VectorFunc(name, length(rows, cols), forward, back, a)
	})
}

func defineSingularValues() {
	decomposition := denseOp("svd", singularSize, storeSingular, pullSingular)
	factors := func(m value.Machine, args []value.Value) value.Value {
		if len(args[0].Cells) == 0 {
			return tupleOf(value.New(0, 0), value.New(0), value.New(0, 0))
		}
		rows, cols := args[0].Shape[0], args[0].Shape[1]
		k := min(rows, cols)
		return cutInto(m.Apply(decomposition, args[0]), []int{rows, k}, []int{k}, []int{cols, k})
	}
	define("svd", "matrix => (matrix, vector, matrix)", factors)
	define("svd_U", "matrix => matrix", fieldOf(factors, 0))
	define("singular_values", "matrix => vector", fieldOf(factors, 1))
	define("svd_V", "matrix => matrix", fieldOf(factors, 2))

	inverse := denseOp("generalized_inverse", func(rows, cols int) int { return rows * cols },
		func(y []float64, a *mat.Dense) { copy(y, singularOf(a).pseudoInverse().RawMatrix().Data) }, pullPseudoInverse)
	define("generalized_inverse", "matrix => matrix", func(m value.Machine, args []value.Value) value.Value {
		if len(args[0].Cells) == 0 {
			return transposeOf(args[0])
		}
		return reshaped(m.Apply(inverse, args[0]), args[0].Shape[1], args[0].Shape[0])
	})
}
