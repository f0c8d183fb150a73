package sparse

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A Factor holds a matrix H, and then the lower triangle L of H = L·Lᵀ.
type Factor struct {
	plan                     *Plan
	value, adjoint, diagonal []float64
}

// NewFactor returns a factor whose matrix is zero.
func (p *Plan) NewFactor() *Factor {
	return &Factor{p, make([]float64, p.Size()), make([]float64, p.Size()), make([]float64, len(p.place))}
}

// Matrix returns the slots. The caller clears them and fills them with H before each [Factor.Factorise].
func (f *Factor) Matrix() []float64 { return f.value }

// Factorise overwrites H with its factor. It returns Σ log Lᵢᵢ, and the least Lᵢᵢ²/Hᵢᵢ, which says how
// many digits cancelled. That is 0 if H is not finite and positive definite.
func (f *Factor) Factorise() (halfLogDet, pivot float64) {
	p, l := f.plan, f.value
	for j := range f.diagonal {
		f.diagonal[j] = l[p.start[j]]
	}
	pivot = 1
	for j, h := range f.diagonal {
		first, end := p.start[j], p.start[j+1]
		ratio := l[first] / h
		if !(l[first] > 0 && ratio > 0) {
			return 0, 0
		}
		pivot = min(pivot, ratio)
		l[first] = math.Sqrt(l[first])
		f.diagonal[j] = l[first]
		for a := first + 1; a < end; a++ {
			l[a] /= l[first]
			for b := first + 1; b <= a; b++ {
				l[p.find(p.row[a], p.row[b])] -= l[a] * l[b]
			}
		}
	}
	return vec.SumLog(f.diagonal), pivot
}

// SolveLower sets v to L⁻¹v.
func (f *Factor) SolveLower(v []float64) {
	p := f.plan
	for j, d := range f.diagonal {
		v[j] /= d
		for a := p.start[j] + 1; a < p.start[j+1]; a++ {
			v[p.row[a]] -= f.value[a] * v[j]
		}
	}
}

// SolveUpper sets v to L⁻ᵀv.
func (f *Factor) SolveUpper(v []float64) {
	for j := len(f.diagonal) - 1; j >= 0; j-- {
		v[j] = (v[j] - f.below(j, v)) / f.diagonal[j]
	}
}

// MulUpper sets v to Lᵀv.
func (f *Factor) MulUpper(v []float64) {
	for j, d := range f.diagonal {
		v[j] = d*v[j] + f.below(j, v)
	}
}

func (f *Factor) below(j int, v []float64) float64 {
	sum := 0.0
	for a := f.plan.start[j] + 1; a < f.plan.start[j+1]; a++ {
		sum += f.value[a] * v[f.plan.row[a]]
	}
	return sum
}

// Pullback is reverse-mode Cholesky. For an objective whose derivative by Lᵢⱼ is
// Σₖ left[k][i]·right[k][j] + weight·δᵢⱼ/Lᵢᵢ, it returns the derivative by each slot of H, where a slot
// off the diagonal stands for both of its entries. The slice is the factor's own, and L stays valid.
func (f *Factor) Pullback(weight float64, left, right [][]float64) []float64 {
	p, l, g := f.plan, f.value, f.adjoint
	for j := len(f.diagonal) - 1; j >= 0; j-- {
		first, end := p.start[j], p.start[j+1]
		for a := first; a < end; a++ {
			g[a] = 0
			for k := range left {
				g[a] += left[k][p.row[a]] * right[k][j]
			}
		}
		for a := first + 1; a < end; a++ {
			for b := first + 1; b <= a; b++ {
				update := g[p.find(p.row[a], p.row[b])]
				g[a] -= update * l[b]
				g[b] -= update * l[a]
			}
		}
		g[first] += weight / l[first]
		for a := first + 1; a < end; a++ {
			g[a] /= l[first]
			g[first] -= g[a] * l[a]
		}
		g[first] /= 2 * l[first]
	}
	return g
}
