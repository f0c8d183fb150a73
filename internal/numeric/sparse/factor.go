package sparse

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A Factor holds a matrix H, and then the lower triangle L of H = L·Lᵀ.
//
// It keeps L as (I − N)·√D, and the pullback replaces H by G, twice its symmetric adjoint, by the formulas
// of [dense.Trapezoid]. With r = right/√D, G starts as Σ left·rᵀ + weight/D.
type Factor struct {
	plan       *Plan
	matrix     []float64 // H, then G
	multiplier []float64 // N, in the same slots
	diagonal   []float64 // of H, from the first column that is not a leaf
	inverse    []float64 // 1/D
	root       []float64 // 1/√D
	scratch    []float64

	seeded      bool // whether the pullback in progress has left and right
	left, right [2][]float64
}

// NewFactor returns a factor whose matrix is zero.
func (p *Plan) NewFactor() *Factor {
	n := len(p.place)
	store := vec.Aligned(2*vec.Padded(p.size) + 5*vec.Padded(n) + vec.Padded(p.scratch))
	take := func(count int) []float64 {
		part := store[:count:count]
		store = store[vec.Padded(count):]
		return part
	}
	return &Factor{
		plan: p, matrix: take(p.size), multiplier: take(p.size), diagonal: take(n - p.leaves),
		inverse: take(n), root: take(n), scratch: take(p.scratch), right: [2][]float64{take(n), take(n)},
	}
}

// Matrix returns the slots. The caller clears them and fills them with H before each [Factor.Factorise].
func (f *Factor) Matrix() []float64 { return f.matrix }

// Factorise consumes H. It returns Σ log Lᵢᵢ, and the least Lᵢᵢ²/Hᵢᵢ, which says how many digits
// cancelled. Both are 0 if H is not finite and positive definite.
func (f *Factor) Factorise() (halfLogDet, pivot float64) {
	p := f.plan
	copy(f.diagonal, f.matrix[p.leaves:])
	for _, b := range p.blocks {
		b.factorise(f)
	}
	vec.Sqrt(f.root, f.inverse)
	halfLogDet = -vec.SumLog(f.inverse) / 2
	if !(math.Abs(halfLogDet) <= math.MaxFloat64) {
		return 0, 0
	}
	worst := 1.0
	for j, inverse := range f.inverse[p.leaves:] {
		if ratio := f.diagonal[j] * inverse; ratio > worst {
			worst = ratio
		}
	}
	return halfLogDet, 1 / worst
}

// SolveLower sets v to L⁻¹v.
func (f *Factor) SolveLower(v []float64) {
	v = v[:len(f.root)]
	for _, b := range f.plan.blocks {
		b.solveLower(f, v)
	}
	vec.Mul(v, v, f.root)
}

// SolveUpper sets v to L⁻ᵀv.
func (f *Factor) SolveUpper(v []float64) {
	v = v[:len(f.root)]
	vec.Mul(v, v, f.root)
	blocks := f.plan.blocks
	for k := len(blocks) - 1; k >= 0; k-- {
		blocks[k].solveUpper(f, v)
	}
}

// MulUpper sets v to Lᵀv. It is slow beside the solves.
func (f *Factor) MulUpper(v []float64) {
	for j, rows := range f.plan.pattern {
		for _, row := range rows {
			v[j] -= f.multiplier[f.plan.slot(row, int32(j))] * v[row]
		}
		v[j] /= f.root[j]
	}
}

// Pullback is reverse-mode Cholesky. Take an objective whose derivative by Lᵢⱼ is
// Σₖ left[k][i]·right[k][j] + weight·δᵢⱼ/Lᵢᵢ, with up to two pairs of vectors. It returns the
// derivative by each slot of H, where a slot off the diagonal stands for both of its entries.
// With no pairs, that is the selected inverse of Takahashi's equations.
//
// The result is the slice of [Factor.Matrix], and its padding means nothing. L stays valid.
func (f *Factor) Pullback(weight float64, left, right [][]float64) []float64 {
	diagonal := f.matrix[:len(f.root)]
	vec.Scale(diagonal, weight, f.inverse)
	f.seeded = len(left) > 0
	for k := range left {
		f.left[k] = left[k][:len(diagonal)]
		vec.Mul(f.right[k], right[k], f.root)
		vec.MulAdd(diagonal, left[k], f.right[k], diagonal)
	}
	if len(left) == 1 {
		f.left[1] = f.left[0]
		clear(f.right[1])
	}
	blocks := f.plan.blocks
	for k := len(blocks) - 1; k >= 0; k-- {
		blocks[k].pullback(f)
	}
	vec.Scale(diagonal, 0.5, diagonal)
	return f.matrix
}

// addPairs adds the lower triangle of a column-major matrix to the slots that [Plan.appendPairs] found.
func (f *Factor) addPairs(slots []int32, square []float64, stride, size int) {
	h := f.matrix
	for j := range size {
		column := square[j*stride+j:][:size-j]
		for i, slot := range slots[:len(column)] {
			h[slot] += column[i]
		}
		slots = slots[len(column):]
	}
}

// getPairs is the reverse of addPairs, and fills both triangles.
func (f *Factor) getPairs(slots []int32, square []float64, stride, size int) {
	g := f.matrix
	for j := range size {
		across := j*stride + j
		column := square[across:][:size-j]
		for i, slot := range slots[:len(column)] {
			column[i], square[across] = g[slot], g[slot]
			across += stride
		}
		slots = slots[len(column):]
	}
}
