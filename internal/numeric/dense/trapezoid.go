package dense

import "github.com/kurumi-mcmc/kurumi/internal/numeric/vec"

const (
	// Panel is how many columns go into the smallest products of matrices. It is a cache line.
	Panel = 8
	// slab is how many go into the products of a matrix that has more than slabRows rows.
	slab, slabRows = 64, 256
	// scalarRows is the most rows for which scalar code beats a call of a kernel.
	scalarRows = 12
)

// A Trapezoid is the shape of the first Width columns of a symmetric matrix H. What lies above the
// diagonal is scratch. Rows of zeros may pad it, and must fill the last [Panel] if any rows follow that.
//
// H is factorised as (I − N)·D·(I − N)ᵀ, so that no chain of eliminations waits for a square root and
// every update is an addition. With a for column j of what is left of H, and d for its diagonal,
//
//	n = −a/d,  H += a·nᵀ.
//
// The pullback goes the other way. It takes the derivatives by the Cholesky factor L = (I − N)·√D, each
// over its column's √d, and turns them into G, twice the symmetric derivative by H:
//
//	g += G·n,  Gⱼⱼ += g·n.
type Trapezoid struct {
	Width, Rows int
	Height      int // Rows, or more to have whole vectors
	Stride      int
}

// step returns how many columns to take at a time.
func (t Trapezoid) step() int {
	if t.Rows > slabRows {
		return slab
	}
	return Panel
}

// Eliminate replaces H in a by L·√D, and finds N and 1/D. Diagonal is a further term of H's diagonal,
// and may be inverse.
func (t Trapezoid) Eliminate(a, n, diagonal, inverse []float64) {
	step, stride := t.step(), t.Stride
	for from := 0; from < t.Width; from += step {
		width, height, corner := min(step, t.Width-from), t.Height-from, from*stride+from
		MulAdd(a[corner:], stride, a[from:], stride, n[from:], stride, 1, height, from, width)
		if width > Panel {
			Trapezoid{width, width, height, stride}.Eliminate(a[corner:], n[corner:], diagonal[from:], inverse[from:])
			continue
		}
		if height <= scalarRows {
			eliminateCorner(a[corner:], n[corner:], stride, height, diagonal[from:], inverse[from:][:width])
			continue
		}
		// Each column starts at the top of its panel, which keeps the vectors aligned.
		for j := range width {
			column := a[corner+j*stride:][:height]
			if j > 0 {
				vec.MatMulAdd(column, stride, a[corner:], stride, n[corner+j:], stride, 1, height, j, 1)
			}
			inverse[from+j] = 1 / (diagonal[from+j] + column[j])
			vec.Scale(n[corner+j*stride:][:height], -inverse[from+j], column)
		}
	}
}

// eliminateCorner is right-looking, so that the next pivot waits for one product only.
func eliminateCorner(a, n []float64, stride, height int, diagonal, inverse []float64) {
	for j := range inverse {
		column, factors := a[j*stride:][:height], n[j*stride:][:height]
		reciprocal := 1 / (diagonal[j] + column[j])
		inverse[j] = reciprocal
		for i := j + 1; i < height; i++ {
			factors[i] = -reciprocal * column[i]
		}
		for k := j + 1; k < len(inverse); k++ {
			later, factor := a[k*stride:][:height], factors[k]
			for i := k; i < height; i++ {
				later[i] += factor * column[i]
			}
		}
	}
}

// Update adds to the lower triangle of dst what [Trapezoid.Eliminate] owes to the rows and columns from top on.
func (t Trapezoid) Update(dst []float64, dstStride int, a, n []float64, top int) {
	step := t.step()
	for j := top; j < t.Rows; j += step {
		MulAdd(dst[(j-top)*(dstStride+1):], dstStride, a[j:], t.Stride, n[j:], t.Stride, 1, t.Height-j, t.Width, min(step, t.Rows-j))
	}
}

// Pullback completes G in a square, whose later columns must hold both of their triangles already.
// Diagonal is a further term of G's diagonal, and receives all of it.
func (t Trapezoid) Pullback(g, n, diagonal []float64) {
	step, stride := t.step(), t.Stride
	for from := (t.Width - 1) &^ (step - 1); from >= 0; from -= step {
		width, corner := min(step, t.Width-from), from*stride+from
		padded := vec.Padded(width)
		if next := from + padded; next < t.Rows {
			below, mirror, factors := g[corner+padded:], g[next*stride+from:], n[corner+padded:]
			MulAdd(below, stride, g[next*(stride+1):], stride, factors, 1, stride, t.Height-next, t.Rows-next, width)
			substitute(below, n[corner:], stride, t.Height-next, width)
			transpose(mirror, stride, below, stride, t.Rows-next, padded)
			MulAdd(g[corner:], stride, mirror, stride, factors, 1, stride, padded, t.Rows-next, width)
		}
		if width > Panel {
			Trapezoid{width, width, min(padded, t.Height-from), stride}.Pullback(g[corner:], n[corner:], diagonal[from:])
		} else {
			pullCorner(g[corner:], n[corner:], stride, diagonal[from:][:width])
		}
	}
}

// substitute solves X = G + X·N in place, for a triangle N.
func substitute(g, n []float64, stride, rows, width int) {
	for from := (width - 1) &^ (Panel - 1); from >= 0; from -= Panel {
		to := min(from+Panel, width)
		if to < width {
			vec.MatMulAdd(g[from*stride:], stride, g[to*stride:], stride, n[from*stride+to:], 1, stride, rows, width-to, Panel)
		}
		for j := to - 2; j >= from; j-- {
			vec.MatMulAdd(g[j*stride:], stride, g[(j+1)*stride:], stride, n[j*stride+j+1:], 1, 1, rows, to-j-1, 1)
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
