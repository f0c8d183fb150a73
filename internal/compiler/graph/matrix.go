package graph

import (
	"math"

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
		Name: "matmul", Key: [3]int{rows, inner, cols}, Cost: float64(cols) * (5 + float64(rows*inner)/20),
		Bind: func(out []float64, args [][]float64) func() {
			return func() {
				for j := range cols {
					vec.MatVec(out[j*rows:][:rows], args[0], rows, args[1][j*inner:][:inner])
				}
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
	if rows == 1 {
		return g.MatMul(a, b, colsA, 1, colsB)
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
	cost := float64(size) * (25 + float64(size*size)/60)
	reverse := &Routine{Name: "cholesky'", Key: size, Cost: 2 * cost, Bind: func(out []float64, args [][]float64) func() {
		symmetric, column := vec.Aligned(size*size), vec.Aligned(size)
		return func() { choleskyPullback(out, args[0], args[1], symmetric, column) }
	}}
	return g.Call(&Routine{
		Name: "cholesky", Key: size, Cost: cost,
		Bind: func(out []float64, args [][]float64) func() {
			row := vec.Aligned(size)
			return func() { cholesky(out, args[0], row) }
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

// cholesky works a column at a time and leaves the upper triangle of l alone.
func cholesky(l, a, row []float64) {
	size := len(row)
	for j := range size {
		column := l[j*size+j : (j+1)*size]
		for k := range j {
			row[k] = l[k*size+j]
		}
		vec.MatVec(column, l[j:j*size], size, row[:j])
		vec.Sub(column, a[j*size+j:], column)
		vec.Scale(column, 1/math.Sqrt(column[0]), column)
	}
}

// choleskyPullback runs cholesky backwards. The adjoint of column j of L loses
// S·L[j+1:, j], where S is the adjoint of the later columns of A plus its transpose.
func choleskyPullback(out, l, adjoint, symmetric, scratch []float64) {
	size := len(scratch)
	for j := size - 1; j >= 0; j-- {
		diagonal, end := j*size+j, (j+1)*size
		below, result := l[diagonal+1:end], out[diagonal+1:end]
		inverse := 1 / l[diagonal]
		if len(below) > 0 {
			vec.MatVec(scratch[:len(below)], symmetric[end+j+1:], size, below)
		}
		vec.Axpby(result, inverse, adjoint[diagonal+1:], -inverse, scratch)
		symmetric[diagonal] = (adjoint[diagonal] - vec.Dot(result, below)) * inverse
		out[diagonal] = symmetric[diagonal] / 2
		for i, v := range result {
			symmetric[diagonal+1+i], symmetric[diagonal+(1+i)*size] = v, v
		}
	}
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
			row := make([]float64, size)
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

func (t triangular) solve(x, l, b, row []float64) {
	for i := range t.size {
		j, first, at, stride := t.step(i)
		for k := range i {
			row[k] = l[at+k*stride]
		}
		inverse := 1 / l[j*t.size+j]
		if t.count == 1 {
			x[j] = (b[j] - vec.Dot(row[:i], x[first:])) * inverse
			continue
		}
		column := x[j*t.count:][:t.count]
		vec.MatVec(column, x[first*t.count:][:i*t.count], t.count, row[:i])
		vec.Axpby(column, inverse, b[j*t.count:], -inverse, column)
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
