package dense

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// taylorTerms give the exponential of a matrix of norm 1 to rounding: 1/19! < 2⁻⁵³.
const taylorTerms = 19

// Exponential is the working space of a matrix exponential, by scaling and squaring a Taylor series.
type Exponential struct {
	size                      int
	value, slope, next, other []float64
}

// NewExponential returns the space for size×size matrices.
func NewExponential(size int) *Exponential {
	square := func() []float64 { return make([]float64, size*size) }
	return &Exponential{size, square(), square(), square(), square()}
}

// Exp stores exp(A), or NaN if A is not finite.
func (e *Exponential) Exp(out, a []float64) {
	e.run(a, nil)
	copy(out, e.value)
}

// Derivative stores that of exp(A + t·direction) by t, at 0.
func (e *Exponential) Derivative(out, a, direction []float64) {
	e.run(a, direction)
	copy(out, e.slope)
}

func (e *Exponential) run(a, direction []float64) {
	norm := 0.0
	vec.Abs(e.next, a)
	for j := range e.size {
		norm = max(norm, vec.Sum(e.next[j*e.size:][:e.size]))
	}
	if !vec.Finite(norm) {
		vec.Fill(e.value, math.NaN())
		vec.Fill(e.slope, math.NaN())
		return
	}
	_, squarings := math.Frexp(max(norm, 0.5))
	clear(e.value)
	clear(e.slope)
	e.addIdentity()
	for k := taylorTerms; k > 0; k-- {
		e.multiply(math.Ldexp(1/float64(k), -squarings), a, direction)
		e.addIdentity()
	}
	for range squarings {
		if direction != nil {
			direction = e.slope
		}
		e.multiply(1, e.value, direction)
	}
}

func (e *Exponential) addIdentity() {
	for i := range e.size {
		e.value[i*e.size+i]++
	}
}

// multiply sets the value to factor·A·value, and follows it with the slope if A has one.
func (e *Exponential) multiply(factor float64, a, slope []float64) {
	n := e.size
	if slope != nil {
		clear(e.other)
		MulAdd(e.other, n, a, n, e.slope, 1, n, n, n, n)
		MulAdd(e.other, n, slope, n, e.value, 1, n, n, n, n)
		vec.Axpby(e.slope, factor, e.other, 0, e.other)
	}
	clear(e.next)
	MulAdd(e.next, n, a, n, e.value, 1, n, n, n, n)
	vec.Axpby(e.value, factor, e.next, 0, e.next)
}
