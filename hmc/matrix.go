package hmc

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/dense"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A matrix is stored by columns, each padded with zeros to whole cache lines.
// Its methods reuse its memory, and no result may also be an operand.
type matrix struct {
	rows, cols, stride int
	data               []float64
}

// reset makes m a matrix of zeros.
func (m *matrix) reset(rows, cols int) {
	m.rows, m.cols, m.stride = rows, cols, vec.Padded(rows)
	size := m.stride * cols
	if size > cap(m.data) {
		m.data = vec.Aligned(size)
		return
	}
	m.data = m.data[:size]
	clear(m.data)
}

// column returns column j with its padding.
func (m *matrix) column(j int) []float64 { return m.data[j*m.stride : (j+1)*m.stride] }

// mulVec sets dst, which is padded, to m·x.
func (m *matrix) mulVec(dst, x []float64) { vec.MatVec(dst, m.data, m.stride, x[:m.cols]) }

// mulVecAdd adds m·x to dst, which is padded.
func (m *matrix) mulVecAdd(dst, x []float64) { vec.MatVecAdd(dst, m.data, m.stride, x[:m.cols]) }

// project sets dst to m'·x, where x is padded.
func (m *matrix) project(dst, x []float64) {
	clear(dst[:m.cols])
	vec.MatTVecAdd(dst[:m.cols], m.data, m.stride, x)
}

// transposedView returns m' for gonum, which stores by rows, in the same memory.
func (m *matrix) transposedView() *mat.Dense {
	return mat.NewDense(m.cols, m.stride, m.data).Slice(0, m.cols, 0, m.rows).(*mat.Dense)
}

// identity makes m the identity matrix.
func (m *matrix) identity(n int) {
	m.reset(n, n)
	for j := range n {
		m.column(j)[j] = 1
	}
}

// transpose sets m to a'.
func (m *matrix) transpose(a *matrix) {
	m.reset(a.cols, a.rows)
	for j := range a.cols {
		for i, v := range a.column(j)[:a.rows] {
			m.data[i*m.stride+j] = v
		}
	}
}

// mul sets m to a·b.
func (m *matrix) mul(a, b *matrix) {
	m.reset(a.rows, b.cols)
	dense.MulAdd(m.data, m.stride, a.data, a.stride, b.data, 1, b.stride, m.stride, a.cols, b.cols)
}

// inner sets m to a'·b.
func (m *matrix) inner(a, b *matrix) {
	m.reset(a.cols, b.cols)
	dense.InnerAdd(m.data, m.stride, a.data, a.stride, b.data, b.stride, a.cols, b.stride, b.cols)
}

// outer sets m to a·a'.
func (m *matrix) outer(a *matrix) {
	m.reset(a.rows, a.rows)
	dense.MulAdd(m.data, m.stride, a.data, a.stride, a.data, a.stride, 1, m.stride, a.cols, a.rows)
}

// removeFrom takes m's orthonormal columns out of v, which is padded, by
// Gram-Schmidt, done twice to be accurate. along is scratch.
func (m *matrix) removeFrom(v, along []float64) {
	for range 2 {
		m.project(along, v)
		vec.Scale(along[:m.cols], -1, along[:m.cols])
		m.mulVecAdd(v, along)
	}
}

// orthonormalize makes the columns orthonormal, and drops those that add no direction.
func (m *matrix) orthonormalize(along []float64) {
	count := m.cols
	m.cols = 0
	for j := range count {
		v := m.column(m.cols)
		copy(v, m.column(j))
		before := vec.Dot(v, v)
		m.removeFrom(v, along)
		if after := vec.Dot(v, v); after > 1e-26*before {
			vec.Scale(v, 1/math.Sqrt(after), v)
			m.cols++
		}
	}
	m.data = m.data[:m.cols*m.stride]
}

// cut returns views of the first so many columns, and of the rest.
func (m *matrix) cut(cols int) (first, rest matrix) {
	first = matrix{m.rows, cols, m.stride, m.data[:cols*m.stride]}
	rest = matrix{m.rows, m.cols - cols, m.stride, m.data[cols*m.stride:]}
	return first, rest
}

// sortColumns puts keys in ascending order, and the columns with them.
func (m *matrix) sortColumns(keys []float64, scratch *matrix) {
	order := make([]int, len(keys))
	floats.ArgsortStable(keys, order)
	scratch.reset(m.rows, m.cols)
	for j, from := range order {
		copy(scratch.column(j), m.column(from))
	}
	*m, *scratch = *scratch, *m
}

// columns returns a copy of the columns, without their padding.
func (m *matrix) columns() [][]float64 {
	data, columns := slices.Clone(m.data), make([][]float64, m.cols)
	for j := range columns {
		columns[j] = data[j*m.stride:][:m.rows:m.rows]
	}
	return columns
}
