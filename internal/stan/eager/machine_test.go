package eager_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/internal/stan/eager"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

var (
	sine    = &value.Op{Name: "sin", Batching: value.Elementwise, Lower: func(a []value.Arg) value.Expr { return a[0].Sin() }}
	running = &value.Op{Name: "cumulative_sum", Lower: func(a []value.Arg) value.Expr { return a[0].CumSum() }}
)

func Example() {
	m := eager.New(1)
	x := value.Vector(m.Track([]float64{2, 3}))
	squares := value.Total(m, m.Apply(value.Mul, x, x))
	gradient := make([]float64, 2)
	m.Pullback(gradient, squares.Cells, []float64{1})
	fmt.Println(m.Number(squares.Cells[0]), gradient)
	// Output: 13 [4 6]
}

func TestScalarAndWholeOperationsChain(t *testing.T) {
	m := eager.New(1)
	for _, at := range [][]float64{{0.3, 1.1}, {-2, 0.5}} {
		m.Reset(1)
		x := value.Vector(m.Track(at))
		// sin(a)/a + sin(a + b)/b
		f := value.Total(m, m.Apply(value.Div, m.Apply(sine, m.Apply(running, x)), x))
		gradient := make([]float64, 2)
		m.Pullback(gradient, f.Cells, []float64{1})

		a, b := at[0], at[1]
		assert.InDelta(t, math.Sin(a)/a+math.Sin(a+b)/b, m.Number(f.Cells[0]), 1e-14)
		assert.InDelta(t, math.Cos(a)/a-math.Sin(a)/a/a+math.Cos(a+b)/b, gradient[0], 1e-14)
		assert.InDelta(t, math.Cos(a+b)/b-math.Sin(a+b)/b/b, gradient[1], 1e-14)
	}
}

func TestSizesMustMatch(t *testing.T) {
	assert.PanicsWithError(t, "add: the sizes of the arguments must match, but are [2] and [3]", func() {
		eager.New(1).Apply(value.Add, value.New(2), value.New(3))
	})
}
