package library

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

func init() {
	section(defineEigen)
	section(defineQR)
}

// cutInto returns the tuple of values whose cells lie end to end in one vector.
func cutInto(all value.Value, shapes ...[]int) value.Value {
	var tuple value.Value
	cells := all.Cells
	for _, shape := range shapes {
		size := value.Size(shape)
		tuple.Fields = append(tuple.Fields, value.Value{Shape: shape, Cells: cells[:size:size]})
		cells = cells[size:]
	}
	return tuple
}

func defineEigen() {
	// Stan spreads the gradient over both triangles.
	symmetric := func(x value.Expr) (values, vectors value.Expr) { return x.Add(x.T()).Scale(0.5).EigenSym() }
	values := matrixOp("eigenvalues_sym", func(x value.Expr) value.Expr {
		values, _ := symmetric(x)
		return values
	})
	vectors := matrixOp("eigenvectors_sym", func(x value.Expr) value.Expr {
		_, vectors := symmetric(x)
		return vectors
	})
	part := func(op *value.Op, empty value.Value) Call {
		call := onSquare(op, empty)
		return func(m value.Machine, args []value.Value) value.Value {
			return call(m, []value.Value{ifSymmetric(m, op.Name, args[0])})
		}
	}
	valuesOf, vectorsOf := part(values, value.New(0)), part(vectors, value.New(0, 0))
	define("eigenvalues_sym", "matrix => vector", valuesOf)
	define("eigenvectors_sym", "matrix => matrix", vectorsOf)
	define("eigendecompose_sym", "matrix => (matrix, vector)", func(m value.Machine, args []value.Value) value.Value {
		return tupleOf(vectorsOf(m, args), valuesOf(m, args))
	})
}

func defineQR() {
	for name, thin := range map[string]bool{"qr": false, "qr_thin": true} {
		inner := func(shape []int) int {
			if thin {
				return min(shape[0], shape[1])
			}
			return shape[0]
		}
		op := matrixOp(name, func(a value.Expr) value.Expr { return lowerQR(a, inner(a.Shape())) })
		factors := func(m value.Machine, args []value.Value) value.Value {
			a, k := args[0], inner(args[0].Shape)
			switch {
			case len(a.Cells) == 0:
				return tupleOf(value.New(0, 0), value.New(0, 0))
			case value.AllKnown(a.Cells):
				return knownQR(a, k)
			}
			factors := cutInto(m.Apply(op, a), []int{a.Shape[0], k}, []int{k, a.Shape[1]})
			return tupleOf(factors.Fields[0], upperTriangleOf(factors.Fields[1]))
		}
		define(name, "matrix => (matrix, matrix)", factors)
		define(name+"_Q", "matrix => matrix", fieldOf(factors, 0))
		define(name+"_R", "matrix => matrix", fieldOf(factors, 1))
	}
}

func upperTriangleOf(v value.Value) value.Value { return transposeOf(lowerTriangleOf(transposeOf(v))) }

// knownQR returns k columns of Q and k rows of R, whose diagonal is not negative. It works in place, as large data need.
func knownQR(a value.Value, k int) value.Value {
	rows, cols := a.Shape[0], a.Shape[1]
	general := func(v value.Value) blas64.General {
		return blas64.General{Rows: v.Shape[0], Cols: v.Shape[1], Stride: v.Shape[1], Data: v.Cells}
	}
	const block = 64
	packed := value.Value{Shape: a.Shape, Cells: slices.Clone(a.Cells)}
	tau, work := make([]float64, min(rows, cols)), make([]float64, block*max(k, cols))
	lapack64.Geqrf(general(packed), tau, work, len(work))
	r := upperTriangleOf(segmentOf("qr", packed, 1, k))
	q := value.New(rows, k)
	for i := range rows {
		copy(q.At(i).Cells, packed.At(i).Cells)
	}
	lapack64.Orgqr(general(q), tau, work, len(work))
	for j := range tau {
		if r.Cells[j*cols+j] >= 0 {
			continue
		}
		for i := j; i < cols; i++ {
			r.Cells[j*cols+i] *= -1
		}
		for i := range rows {
			q.Cells[i*k+j] *= -1
		}
	}
	return tupleOf(q, r)
}

// lowerQR returns the factors of [knownQR] end to end, by Householder's reflections I − v·v'.
// Below its diagonal, R is 0 only to rounding.
func lowerQR(a value.Expr, k int) value.Expr {
	rows, cols := a.Shape()[0], a.Shape()[1]
	mask := func(from, to int) value.Expr {
		ones := make([]bool, rows)
		for i := from; i < to; i++ {
			ones[i] = true
		}
		return autodiff.Const(ones)
	}
	reflected := func(v, x value.Expr) value.Expr { return x.Sub(v.Outer(v.MatMul(x))) }
	var normals []value.Expr
	signs := slices.Repeat([]value.Expr{autodiff.Const(1)}, k)
	for j := range min(rows, cols) {
		column := a.Col(j).Mul(mask(j, rows))
		v := column.Add(withSignOf(column.At(j), column.Dot(column).Sqrt()).Mul(mask(j, j+1)))
		v = v.Mul(autodiff.Where(v.Dot(v), v.Dot(v).Sqrt().Reciprocal().Scale(math.Sqrt2), autodiff.Const(0)))
		a = reflected(v, a)
		normals = append(normals, v)
		signs[j] = withSignOf(a.At(j, j), autodiff.Const(1))
	}
	first := tabulated(rows, k, func(i, j int) value.Cell { return oneIf(i == j) })
	q := autodiff.ConstArray(first.Cells, rows, k)
	for _, v := range slices.Backward(normals) {
		q = reflected(v, q)
	}
	flips := autodiff.Stack(signs...)
	r := a.Slice(0, k)
	return autodiff.Concat(q.Mul(flips.ExpandRows(q)).Reshape(-1), r.Mul(flips.ExpandCols(r)).Reshape(-1))
}
