package hmc

import (
	"cmp"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A decomposer finds the eigenvalues and eigenvectors of symmetric matrices, by
// Householder's reduction and the implicit QL method. It stands in for gonum's,
// whose scalar loops would take longer than all the sampling of a small model.
type decomposer struct {
	vectors, scratch matrix
	order            []int
}

// decompose sets values, ascending, and the matching columns of vectors. It
// destroys m, and fails if that is not finite.
func (d *decomposer) decompose(vectors *matrix, values []float64, m *matrix) bool {
	n := m.cols
	largest := 0.0
	for j := range n {
		largest = max(largest, math.Abs(m.column(j)[j]))
	}
	if !(largest > 0 && vec.Finite(largest)) {
		return false
	}
	vec.Scale(m.data, 1/largest, m.data) // Squares of its elements must not overflow.
	if !vec.Finite(vec.Dot(m.data, m.data)) {
		return false
	}
	d.scratch.reset(n, 3)
	diagonal, below, work := d.scratch.column(0)[:n], d.scratch.column(1)[:n], d.scratch.column(2)
	tridiagonalize(m, diagonal, below, work)
	d.accumulate(m, work)
	if !d.diagonalize(diagonal, below) {
		return false
	}

	d.order = d.order[:0]
	for j := range n {
		d.order = append(d.order, j)
	}
	slices.SortFunc(d.order, func(i, j int) int { return cmp.Or(cmp.Compare(diagonal[i], diagonal[j]), i-j) })
	vectors.reset(n, n)
	for j, from := range d.order {
		values[j] = largest * diagonal[from]
		copy(vectors.column(j), d.vectors.column(from))
	}
	return true
}

// negligible is an element too small to matter, in a matrix whose largest is 1.
const negligible = 1e-100

// tridiagonalize applies a reflection I - v·v' for each column in turn, and
// leaves v in that column. v starts with zeros, so that the work can run over
// whole cache lines.
func tridiagonalize(m *matrix, diagonal, below, work []float64) {
	for k := range m.cols {
		v := m.column(k)
		diagonal[k] = v[k]
		clear(v[:k+1])
		norm := math.Sqrt(vec.Dot(v, v))
		if norm < negligible {
			clear(v)
			continue
		}
		below[k] = -math.Copysign(norm, v[k+1])
		v[k+1] -= below[k]
		vec.Scale(v, 1/math.Sqrt(norm*math.Abs(v[k+1])), v)

		// The rest becomes m - v·w' - w·v', where w = m·v - (v'·m·v/2)·v.
		top := lineStart(k + 1)
		tail, w := v[top:], work[top:]
		vec.MatVec(w, m.data[(k+1)*m.stride+top:], m.stride, v[k+1:m.cols])
		vec.Axpy(w, -vec.Dot(w, tail)/2, tail, w)
		for j := k + 1; j < m.cols; j++ {
			column := m.column(j)[top:]
			vec.Axpy(column, -work[j], tail, column)
			vec.Axpy(column, -v[j], w, column)
		}
	}
}

// lineStart returns the first index on the cache line of index i.
func lineStart(i int) int { return vec.Padded(i+1) - vec.Padded(1) }

// accumulate sets vectors to the product of the reflections.
func (d *decomposer) accumulate(reflections *matrix, work []float64) {
	q, n := &d.vectors, reflections.cols
	q.identity(n)
	for k := n - 2; k >= 0; k-- {
		top := lineStart(k + 1)
		v := reflections.column(k)[top:]
		clear(work)
		vec.MatTVecAdd(work[k+1:n], q.data[(k+1)*q.stride+top:], q.stride, v)
		for j := k + 1; j < n; j++ {
			column := q.column(j)[top:]
			vec.Axpy(column, -work[j], v, column)
		}
	}
}

// diagonalize turns the tridiagonal matrix, and vectors with it, until nothing
// is left below the diagonal.
func (d *decomposer) diagonalize(diagonal, below []float64) bool {
	sweeps := 30 * len(diagonal)
	for first := 0; first < len(diagonal); {
		last := first
		for last < len(diagonal)-1 && math.Abs(below[last]) > 1e-16*(math.Abs(diagonal[last])+math.Abs(diagonal[last+1]))+negligible {
			last++
		}
		if last == first {
			first++
			continue
		}
		if sweeps--; sweeps < 0 {
			return false
		}
		d.sweep(diagonal, below, first, last)
	}
	return true
}

// sweep makes one QL step, with Wilkinson's shift, on an unbroken block.
func (d *decomposer) sweep(diagonal, below []float64, first, last int) {
	gap := (diagonal[first+1] - diagonal[first]) / (2 * below[first])
	lead := diagonal[last] - diagonal[first] + below[first]/(gap+math.Copysign(math.Sqrt(gap*gap+1), gap))
	sine, cosine, moved := 1.0, 1.0, 0.0
	for i := last - 1; i >= first; i-- {
		bulge, kept := sine*below[i], cosine*below[i]
		length := math.Sqrt(bulge*bulge + lead*lead)
		below[i+1] = length
		if length == 0 {
			diagonal[i+1] -= moved
			below[last] = 0
			return
		}
		sine, cosine = bulge/length, lead/length
		lower := diagonal[i+1] - moved
		turn := (diagonal[i]-lower)*sine + 2*cosine*kept
		moved = sine * turn
		diagonal[i+1], lead = lower+moved, cosine*turn-kept
		vec.Rotate(d.vectors.column(i), d.vectors.column(i+1), cosine, sine)
	}
	diagonal[first] -= moved
	below[first], below[last] = lead, 0
}
