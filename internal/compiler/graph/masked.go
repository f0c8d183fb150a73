package graph

// These NaN-safe pullbacks are for a result of which some elements may have been thrown
// away. A zero in the adjoint wins over NaN and infinities, as in MulZero. They
// have no vector kernels, so only the stable fallback uses them.

// maskedPullback returns n's pullback of this kind, or nil if it needs none.
func maskedPullback(n *Node) pullback {
	switch {
	case n.Kind == Whole:
		return n.Routine.masked
	case (n.Kind == MatVec || n.Kind == MatTVec) && !n.bounds.finite:
		return maskedMatVec
	}
	return nil
}

// maskedProduct returns adjoint·b for a rows×inner and an inner×cols matrix.
func (g *Graph) maskedProduct(adjoint, b *Node, rows, inner, cols int) *Node {
	return g.Call(&Routine{
		Name: "masked matmul", Key: [3]int{rows, inner, cols}, Cost: float64(rows * inner * cols),
		Bind: func(out []float64, args [][]float64) func() {
			return func() {
				clear(out)
				for j := range cols {
					column := out[j*rows:][:rows]
					for k, factor := range args[1][j*inner:][:inner] {
						for i, v := range args[0][k*rows:][:rows] {
							column[i] += mulZero(v, factor)
						}
					}
				}
			}
		},
	}, rows*cols, adjoint, b)
}

// maskedFactors returns the adjoints of a and b, given that of a·b.
func (g *Graph) maskedFactors(a, b, adjoint *Node, rows, inner, cols int) []*Node {
	return []*Node{
		g.maskedProduct(adjoint, g.Transpose(b, inner), rows, cols, inner),
		g.Transpose(g.maskedProduct(g.Transpose(adjoint, rows), a, cols, rows, inner), cols),
	}
}

// maskedMatVec is the pullback of a MatVec or MatTVec.
func maskedMatVec(g *Graph, n, adjoint *Node) []*Node {
	a, x := n.Args[0], n.Args[1]
	if n.Kind == MatVec {
		return g.maskedFactors(a, x, adjoint, n.Len, x.Len, 1)
	}
	adjoints := g.maskedFactors(x, a, adjoint, 1, x.Len, n.Len)
	return []*Node{adjoints[1], adjoints[0]}
}

func (t triangular) maskedPullback(g *Graph, x, adjoint *Node) []*Node {
	reverse := triangular{t.size, t.count, !t.transposed}
	forB := g.Call(&Routine{
		Name: "masked solve", Key: reverse, Cost: float64(t.size * x.Len),
		Bind: func(out []float64, args [][]float64) func() {
			return func() { reverse.maskedSolve(out, args[0], args[1]) }
		},
	}, x.Len, x.Args[0], adjoint)
	product := g.maskedProduct(g.Transpose(forB, t.count), x, t.size, t.count, t.size)
	if t.transposed {
		product = g.Transpose(product, t.size)
	}
	return []*Node{g.Apply(MulZero, t.negatedLower(g), product), forB}
}

func (t triangular) maskedSolve(x, l, b []float64) {
	for i := range t.size {
		j, first, at, stride := t.step(i)
		for r := range t.count {
			left := b[j*t.count+r]
			for k := range i {
				left -= mulZero(x[(first+k)*t.count+r], l[at+k*stride])
			}
			x[j*t.count+r] = mulZero(left, 1/l[j*t.size+j])
		}
	}
}

// maskedCholesky undoes the factorisation's columns from the last to the first.
func (g *Graph) maskedCholesky(l, adjoint *Node, size int) *Node {
	return g.Call(&Routine{
		Name: "masked cholesky'", Key: size, Cost: float64(size * l.Len),
		Bind: func(out []float64, args [][]float64) func() {
			l := args[0]
			return func() {
				copy(out, args[1])
				for j := size - 1; j >= 0; j-- {
					column, inverse := out[j*size:][:size], 1/l[j*size+j]
					clear(column[:j])
					for i := j + 1; i < size; i++ {
						column[i] = mulZero(column[i], inverse)
						column[j] -= mulZero(column[i], l[j*size+i])
					}
					column[j] = mulZero(column[j], inverse/2)
					for k := range j {
						for i := j; i < size; i++ {
							out[k*size+i] -= mulZero(column[i], l[k*size+j])
							out[k*size+j] -= mulZero(column[i], l[k*size+i])
						}
					}
				}
			}
		},
	}, l.Len, l, adjoint)
}

// maskedRecurrence is the pullback of a forward LinearRecurrence.
func maskedRecurrence(g *Graph, x, adjoint *Node) []*Node {
	later, previous := g.neighbours(x)
	carried := g.NewHole(x.Len)
	total := g.recur(x.Len, true, []*Node{g.Scalar(0)}, []*Node{carried}, []*Node{g.Add(adjoint, g.Apply(MulZero, carried, later))})
	return []*Node{g.Apply(MulZero, g.Slice(total, 0, 1), g.Slice(x.Args[1], 0, 1)), g.Apply(MulZero, total, previous), total}
}
