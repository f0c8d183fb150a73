package optimize

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A hull finds the shortest vector in the convex hull of those added to it, by Wolfe's method.
//
// With each vector extended by a last element of 1, as a column of A, that is the least-squares
// problem A·w ≈ (0, …, 0, 1) with w ≥ 0. The hull keeps A = Q·R for the columns with w > 0.
type hull struct {
	q, r    [][]float64 // by columns
	weights []float64
}

// add takes in a vector, and reports whether it is independent of those that are in use.
func (h *hull) add(v []float64) bool {
	column := append(slices.Clone(v), 1)
	before := math.Sqrt(vec.Dot(column, column))
	along := h.removeFrom(column)
	length := math.Sqrt(vec.Dot(column, column))
	if !(length > 1e-14*before) {
		return false
	}
	vec.Scale(column, 1/length, column)
	h.q = append(h.q, column)
	h.r = append(h.r, append(along, length))
	h.weights = append(h.weights, 0)

	// Go towards the unconstrained solution, dropping each column whose weight reaches 0 on the way.
	for {
		free := h.solve()
		share, blocking := 1.0, -1
		for j, w := range h.weights {
			if free[j] < 0 && w/(w-free[j]) < share {
				share, blocking = w/(w-free[j]), j
			}
		}
		vec.Axpby(h.weights, 1-share, h.weights, share, free)
		if blocking < 0 {
			return true
		}
		h.drop(blocking)
	}
}

// removeFrom takes the span of Q out of an extended vector, by Gram-Schmidt done twice, and
// returns the coefficients.
func (h *hull) removeFrom(v []float64) []float64 {
	along := make([]float64, len(h.q), len(h.q)+1)
	for range 2 {
		for j, q := range h.q {
			part := vec.Dot(q, v)
			vec.Axpy(v, -part, q, v)
			along[j] += part
		}
	}
	return along
}

// solve returns the least-squares weights, whatever their signs.
func (h *hull) solve() []float64 {
	w := make([]float64, len(h.q))
	for j, q := range h.q {
		w[j] = q[len(q)-1]
	}
	for j, r := range slices.Backward(h.r) {
		w[j] /= r[j]
		vec.Axpy(w[:j], -w[j], r[:j], w[:j])
	}
	return w
}

// drop removes a column, and makes R triangular again by Givens rotations.
func (h *hull) drop(column int) {
	h.weights = slices.Delete(h.weights, column, column+1)
	h.r = slices.Delete(h.r, column, column+1)
	for j := column; j < len(h.r); j++ {
		length := math.Hypot(h.r[j][j], h.r[j][j+1])
		cosine, sine := h.r[j][j]/length, -h.r[j][j+1]/length
		for _, r := range h.r[j:] {
			r[j], r[j+1] = cosine*r[j]-sine*r[j+1], sine*r[j]+cosine*r[j+1]
		}
		h.r[j] = h.r[j][:j+1]
		vec.Rotate(h.q[j], h.q[j+1], cosine, sine)
	}
	h.q = h.q[:len(h.r)]
}

// shortest returns the shortest vector of a hull that is not empty.
func (h *hull) shortest() []float64 {
	dim := len(h.q[0]) - 1
	residual := make([]float64, dim+1)
	residual[dim] = 1
	h.removeFrom(residual)
	vec.Scale(residual, -1/vec.Sum(h.weights), residual)
	return residual[:dim]
}
