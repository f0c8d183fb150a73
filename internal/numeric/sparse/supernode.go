package sparse

import "github.com/kurumi-mcmc/kurumi/internal/numeric/vec"

// panel is how many columns of a supernode go into one product of matrices. It is a cache line.
const panel = 8

// A supernode is a dense block: a triangle of columns that have the same rows below it. It is stored by
// columns, with the triangle and the rows below each padded with zeros to whole cache lines.
type supernode struct {
	first, width int
	rows         []int32
	base         int
	top, stride  int // where in a column the rows below begin, and where it ends
	updates      []int32
}

func (p *Plan) newSupernode(first, end int32) block {
	s := &supernode{first: int(first), width: int(end - first), rows: p.pattern[end-1]}
	s.top = vec.Padded(s.width)
	s.stride = s.top + vec.Padded(len(s.rows))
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

// factorise is left-looking. It works from the top of each panel, to keep vectors aligned, so what
// lies above the diagonal is meaningless. The diagonal's own slots gather its updates.
func (s *supernode) factorise(f *Factor) {
	a, n, stride := f.matrix[s.base:], f.multiplier[s.base:], s.stride
	for from := 0; from < s.width; from += panel {
		to, height, corner := min(from+panel, s.width), stride-from, from*stride+from
		if from > 0 {
			vec.MatMulAdd(a[corner:], stride, a[from:], stride, n[from:], stride, 1, height, from, to-from)
		}
		for j := from; j < to; j++ {
			column := a[j*stride+from:][:height]
			if j > from {
				vec.MatMulAdd(column, stride, a[corner:], stride, n[from*stride+j:], stride, 1, height, j-from, 1)
			}
			inverse := 1 / (f.matrix[s.first+j] + column[j-from])
			f.inverse[s.first+j] = inverse
			vec.Scale(n[j*stride+from:][:height], -inverse, column)
		}
	}
	below, height := len(s.rows), stride-s.top
	update := f.scratch[:below*height]
	clear(update)
	for j := 0; j < below; j += panel {
		vec.MatMulAdd(update[j*height+j:], height, a[s.top+j:], stride, n[s.top+j:], stride, 1, height-j, s.width, min(panel, below-j))
	}
	f.addPairs(s.updates, update, height, below)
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
		product := f.scratch[:s.stride-s.top]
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
	n, stride := f.multiplier[s.base:], s.stride
	front := f.scratch[:stride*(stride+2)]
	clear(front)
	f.getPairs(s.updates, front[s.top*(stride+1):], stride, len(s.rows))
	if f.seeded {
		s.seed(f, front)
	}
	for from := s.top - panel; from >= 0; from -= panel {
		next, width, corner := from+panel, min(panel, s.width-from), from*stride+from
		if height := stride - next; height > 0 {
			g, inner := front[corner+panel:], max(s.width, s.top+len(s.rows))-next
			vec.MatMulAdd(g, stride, front[next*(stride+1):], stride, n[corner+panel:], 1, stride, height, inner, width)
			for j := width - 2; j >= 0; j-- {
				vec.MatMulAdd(g[j*stride:], stride, g[(j+1)*stride:], stride, n[corner+j*stride+j+1:], 1, 1, height, width-j-1, 1)
			}
			mirror := front[next*stride+from:]
			transpose(mirror, g, stride, inner)
			vec.MatMulAdd(front[corner:], stride, mirror, stride, n[corner+panel:], 1, stride, panel, inner, width)
		}
		pullCorner(front[corner:], n[corner:], stride, f.matrix[s.first+from:][:width])
	}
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

// transpose copies some rows of a panel to as many columns.
func transpose(dst, src []float64, stride, rows int) {
	column := func(j int) []float64 { return src[j*stride:][:rows] }
	for j := 0; j < panel; j += 4 {
		c0, c1, c2, c3 := column(j), column(j+1), column(j+2), column(j+3)
		for i := range c0 {
			to := (*[4]float64)(dst[i*stride+j:])
			to[0], to[1] = c0[i], c1[i]
			to[2], to[3] = c2[i], c3[i]
		}
	}
}

// pullCorner finishes a panel's square of G, which has all that the rows below it contribute.
func pullCorner(g, n []float64, stride int, diagonal []float64) {
	width := len(diagonal)
	for j := width - 1; j >= 0; j-- {
		column, factors := g[j*stride:][:width], n[j*stride:][:width]
		total := diagonal[j] + column[j]
		for i := width - 1; i > j; i-- {
			sum, other := column[i], g[i*stride:][:width]
			for l := width - 1; l > j; l-- {
				sum += other[l] * factors[l]
			}
			column[i], other[j] = sum, sum
			total += sum * factors[i]
		}
		diagonal[j], column[j] = total, total
	}
}
