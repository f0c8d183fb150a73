package sparse

import (
	"github.com/kurumi-mcmc/kurumi/internal/numeric/dense"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const panel = dense.Panel

// A supernode is a dense block: a triangle of columns that have the same rows below it. It is stored by
// columns, with the triangle and the rows below each padded with zeros to whole cache lines.
type supernode struct {
	first, width int
	rows         []int32
	base         int
	top, stride  int // where in a column the rows below begin, and where the next column does
	updates      []int32
}

func (p *Plan) newSupernode(first, end int32) block {
	s := &supernode{first: int(first), width: int(end - first), rows: p.pattern[end-1]}
	s.top = vec.Padded(s.width)
	s.stride = strideFor(s.top + len(s.rows))
	s.base = p.reserve(s.width*s.stride, s.stride*(s.stride+2))
	return s
}

func (s *supernode) slot(row, column int32) int {
	i, start := int(row)-s.first, s.base+(int(column)-s.first)*s.stride
	if i < s.width {
		return start + i
	}
	k := position(s.rows, row)
	if k == none {
		return none
	}
	return start + s.top + k
}

func (s *supernode) link(p *Plan) { s.updates = p.appendPairs(nil, s.rows) }

func (s *supernode) shape() dense.Trapezoid {
	shape := dense.Trapezoid{Width: s.width, Rows: s.width, Height: s.top + vec.Padded(len(s.rows)), Stride: s.stride}
	if len(s.rows) > 0 {
		shape.Rows = s.top + len(s.rows)
	}
	return shape
}

func (s *supernode) factorise(f *Factor) {
	a, n, shape := f.matrix[s.base:], f.multiplier[s.base:], s.shape()
	shape.Eliminate(a, n, f.matrix[s.first:], f.inverse[s.first:])
	height := vec.Padded(len(s.rows))
	update := f.scratch[:len(s.rows)*height]
	clear(update)
	shape.Update(update, height, a, n, s.top)
	f.addPairs(s.updates, update, height, len(s.rows))
}

func (s *supernode) solveLower(f *Factor, v []float64) {
	n, x := f.multiplier[s.base:], v[s.first:][:s.width]
	for from := 0; from < s.width; from += panel {
		to := min(from+panel, s.width)
		part := x[from:to]
		for i := 1; i < len(part); i++ {
			sum, across := part[i], from*s.stride+from+i
			for _, known := range part[:i] {
				sum += n[across] * known
				across += s.stride
			}
			part[i] = sum
		}
		if to < s.width {
			vec.MatVecAdd(x[to:], n[from*s.stride+to:], s.stride, part)
		}
	}
	if len(s.rows) > 0 {
		product := f.scratch[:vec.Padded(len(s.rows))]
		vec.MatVec(product, n[s.top:], s.stride, x)
		for k, row := range s.rows {
			v[row] += product[k]
		}
	}
}

func (s *supernode) solveUpper(f *Factor, v []float64) {
	n, x := f.multiplier[s.base:], v[s.first:][:s.width]
	if len(s.rows) > 0 {
		known := f.scratch[:len(s.rows)]
		vec.Gather(known, v, s.rows)
		vec.MatTVecAdd(x, n[s.top:], s.stride, known)
	}
	for from := s.top - panel; from >= 0; from -= panel {
		to := min(from+panel, s.width)
		part := x[from:to]
		if to < s.width {
			vec.MatTVecAdd(part, n[from*s.stride+to:], s.stride, x[to:])
		}
		for j := len(part) - 2; j >= 0; j-- {
			sum, column := part[j], n[(from+j)*s.stride+from:][:len(part)]
			for i := len(part) - 1; i > j; i-- {
				sum += column[i] * part[i]
			}
			part[j] = sum
		}
	}
}

// pullback works in a front: the square of G on the block's own rows, with both triangles.
func (s *supernode) pullback(f *Factor) {
	stride := s.stride
	front := f.scratch[:stride*(stride+2)]
	clear(front)
	f.getPairs(s.updates, front[s.top*(stride+1):], stride, len(s.rows))
	if f.seeded {
		s.seed(f, front)
	}
	s.shape().Pullback(front, f.multiplier[s.base:], f.matrix[s.first:])
	copy(f.matrix[s.base:], front[:s.width*stride])
}

// seed starts the front's first columns at Σ left·r, from the top of their panels.
func (s *supernode) seed(f *Factor, front []float64) {
	left := front[s.stride*s.stride:]
	for k, v := range f.left {
		copy(left[k*s.stride:][:s.width], v[s.first:])
		vec.Gather(left[k*s.stride+s.top:][:len(s.rows)], v, s.rows)
	}
	for j := range s.width {
		from := j / panel * panel
		vec.Axpby(front[j*s.stride:][from:s.stride], f.right[0][s.first+j], left[from:], f.right[1][s.first+j], left[s.stride+from:])
		front[j*s.stride+j] = 0 // The diagonal's own slot has its seed.
	}
}
