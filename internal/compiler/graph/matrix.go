package graph

import (
	"github.com/kurumi-mcmc/kurumi/internal/numeric/dense"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// MatVec returns A·x for a matrix with the given number of rows.
func (g *Graph) MatVec(a, x *Node, rows int) *Node {
	switch {
	case a.Len == 0:
		return g.Zeros(rows)
	case x.Len == 1:
		return g.Mul(a, x)
	case rows == 1:
		return g.Dot(a, x)
	}
	return g.intern(Node{Kind: MatVec, Args: []*Node{a, x}, Len: rows})
}

// MatTVec returns A'·x for a matrix with the given number of columns.
func (g *Graph) MatTVec(a, x *Node, cols int) *Node {
	if factor, rest := g.scaledVector(x); factor != nil {
		return g.Mul(factor, g.MatTVec(a, rest, cols))
	}
	if cols == 1 || x.Len <= 1 {
		return g.MatVec(a, x, cols)
	}
	return g.intern(Node{Kind: MatTVec, Args: []*Node{a, x}, Len: cols})
}

// MatMul returns the product of a rows×inner and an inner×cols matrix.
func (g *Graph) MatMul(a, b *Node, rows, inner, cols int) *Node {
	switch {
	case a.Len == 0 || b.Len == 0:
		return g.Zeros(rows * cols)
	case rows == 1:
		return g.MatTVec(b, a, cols)
	case cols == 1 || cols <= 16 && rows > 4*cols:
		// The columns of a tall product can be streamed with the rest of their rows.
		return g.Concat(tabulate(cols, func(j int) *Node { return g.MatVec(a, g.Slice(b, j*inner, inner), rows) })...)
	}
	return g.Call(&Routine{
		Name: "matmul", Key: [3]int{rows, inner, cols}, Cost: float64(cols) * (5 + float64(rows*inner)/40),
		Bind: func(out []float64, args [][]float64) func() {
			return func() {
				clear(out)
				dense.MulAdd(out, rows, args[0], rows, args[1], 1, inner, rows, inner, cols)
			}
		},
		Pullback: func(g *Graph, n, adjoint *Node) []*Node {
			return []*Node{
				g.MatMul(adjoint, g.Transpose(n.Args[1], inner), rows, cols, inner),
				g.crossProduct(n.Args[0], adjoint, inner, cols),
			}
		},
		masked: func(g *Graph, n, adjoint *Node) []*Node {
			return g.maskedFactors(n.Args[0], n.Args[1], adjoint, rows, inner, cols)
		},
		pins: func(g *Graph, n *Node) *Node {
			return g.pinSums(n, func(args ...*Node) *Node { return g.MatMul(args[0], args[1], rows, inner, cols) })
		},
		unroll: func(g *Graph, args [][]*Node) []*Node {
			return tabulate(rows*cols, func(i int) *Node {
				return g.sumOf(inner, func(k int) *Node { return g.Mul(args[0][k*rows+i%rows], args[1][i/rows*inner+k]) })
			})
		},
	}, rows*cols, a, b)
}

// crossProduct returns A'·B for matrices with the given numbers of columns.
func (g *Graph) crossProduct(a, b *Node, colsA, colsB int) *Node {
	rows := a.Len / colsA
	// Tall matrices are better streamed with the rest of their rows than transposed.
	if rows == 1 || min(colsA, colsB) >= 32 && rows <= 16*colsB {
		return g.MatMul(g.Transpose(a, rows), b, colsA, rows, colsB)
	}
	return g.Concat(tabulate(colsB, func(j int) *Node { return g.MatTVec(a, g.Slice(b, j*rows, rows), colsA) })...)
}

func (g *Graph) sumOf(count int, term func(int) *Node) *Node {
	sum := g.Scalar(0)
	for i := range count {
		sum = g.Add(sum, term(i))
	}
	return sum
}

// Cholesky returns the lower-triangular L with L·L' = A. It reads the lower
// triangle of the size×size matrix A, and gives NaN if A is not positive definite.
func (g *Graph) Cholesky(a *Node, size int) *Node {
	cost := float64(size) * (25 + float64(size*size)/250 + float64(size)/2)
	reverse := &Routine{Name: "cholesky'", Key: size, Cost: 2 * cost, Bind: func(out []float64, args [][]float64) func() {
		space := dense.NewCholesky(size)
		return func() { space.Pullback(out, args[0], args[1]) }
	}}
	return g.Call(&Routine{
		Name: "cholesky", Key: size, Cost: cost,
		Bind: func(out []float64, args [][]float64) func() {
			space := dense.NewCholesky(size)
			return func() { space.Factorise(out, args[0]) }
		},
		Pullback: func(g *Graph, n, adjoint *Node) []*Node { return []*Node{g.Call(reverse, n.Len, n, adjoint)} },
		masked:   func(g *Graph, n, adjoint *Node) []*Node { return []*Node{g.maskedCholesky(n, adjoint, size)} },
		pins:     func(g *Graph, n *Node) *Node { return g.choleskyPins(n.Args[0], size) },
		unroll: func(g *Graph, args [][]*Node) []*Node {
			l := tabulate(size*size, func(int) *Node { return g.Scalar(0) })
			for j := range size {
				for i := j; i < size; i++ {
					left := g.Sub(args[0][j*size+i], g.sumOf(j, func(k int) *Node { return g.Mul(l[k*size+i], l[k*size+j]) }))
					if i == j {
						l[j*size+i] = g.Apply(Sqrt, left)
					} else {
						l[j*size+i] = g.Div(left, l[j*size+j])
					}
				}
			}
			return l
		},
	}, a.Len, a)
}

// Solve solves L·x = b, or L'·x = b if transposed, for each row b of a matrix
// with size columns, and returns the solutions as rows. It reads the lower
// triangle of L.
func (g *Graph) Solve(l, b *Node, size int, transposed bool) *Node {
	if b.Len == 0 {
		return b
	}
	t := triangular{size, b.Len / size, transposed}
	return g.Call(&Routine{
		Name: "solve", Key: t, Cost: float64(size) * (10 + float64(b.Len)/40),
		Bind: func(out []float64, args [][]float64) func() {
			row := make([]float64, solveBlock)
			return func() { t.solve(out, args[0], args[1], row) }
		},
		Pullback: t.pullback,
		masked:   t.maskedPullback,
		pins:     t.pins,
		unroll:   t.unroll,
	}, b.Len, l, b)
}

type triangular struct {
	size, count int
	transposed  bool
}

// step says which unknown the i-th step finds. It depends on the unknowns
// first, first+1, …, first+i−1, whose coefficients lie in L at at, at+stride, ….
func (t triangular) step(i int) (unknown, first, at, stride int) {
	if t.transposed {
		j := t.size - 1 - i
		return j, j + 1, j*t.size + j + 1, 1
	}
	return i, 0, i, t.size
}

// solve takes the unknowns in blocks. One product gives a block all that it needs from the earlier ones.
func (t triangular) solve(x, l, b, row []float64) {
	clear(x)
	for start := 0; start < t.size; start += solveBlock {
		width := min(solveBlock, t.size-start)
		t.sumKnown(x, l, start, width)
		for i := range width {
			j, first, at, stride := t.step(start + i)
			if !t.transposed {
				first, at = start, at+start*stride
			}
			inverse := 1 / l[j*t.size+j]
			if t.count == 1 {
				sum := x[j]
				for k, known := range x[first:][:i] {
					sum += l[at+k*stride] * known
				}
				x[j] = (b[j] - sum) * inverse
				continue
			}
			for k := range i {
				row[k] = l[at+k*stride]
			}
			column := x[j*t.count:][:t.count]
			vec.MatVecAdd(column, x[first*t.count:][:i*t.count], t.count, row[:i])
			vec.Axpby(column, inverse, b[j*t.count:], -inverse, column)
		}
	}
}

const solveBlock = 16

// sumKnown adds to the next width unknowns of x the known ones, times their coefficients.
func (t triangular) sumKnown(x, l []float64, known, width int) {
	size, count := t.size, t.count
	switch end := size - known; {
	case known == 0:
	case t.transposed && count == 1:
		vec.MatTVecAdd(x[end-width:end], l[(end-width)*size+end:], size, x[end:size])
	case t.transposed:
		dense.MulAdd(x[(end-width)*count:], count, x[end*count:], count, l[(end-width)*size+end:], 1, size, count, known, width)
	case count == 1:
		vec.MatVecAdd(x[known:][:width], l[known:], size, x[:known])
	default:
		dense.MulAdd(x[known*count:], count, x, count, l[known:], size, 1, count, known, width)
	}
}

func (t triangular) pullback(g *Graph, x, adjoint *Node) []*Node {
	forB := g.Solve(x.Args[0], adjoint, t.size, !t.transposed)
	left, right := forB, x
	if t.transposed {
		left, right = x, forB
	}
	return []*Node{g.Mul(t.negatedLower(g), g.crossProduct(left, right, t.size, t.size)), forB}
}

func (t triangular) negatedLower(g *Graph) *Node {
	return g.Const(tabulate(t.size*t.size, func(i int) float64 { return -indicator(i%t.size >= i/t.size) }))
}

func (t triangular) unroll(g *Graph, args [][]*Node) []*Node {
	l, b := args[0], args[1]
	x := make([]*Node, len(b))
	for i := range t.size {
		j, first, at, stride := t.step(i)
		for r := range t.count {
			known := g.sumOf(i, func(k int) *Node { return g.Mul(l[at+k*stride], x[(first+k)*t.count+r]) })
			x[j*t.count+r] = g.Div(g.Sub(b[j*t.count+r], known), l[j*t.size+j])
		}
	}
	return x
}
