package lbfgs_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/lbfgs"
)

// identity is the frame that changes nothing.
type identity struct{}

func (identity) Move(dst, step []float64) { copy(dst, step) }

func (identity) Slope(dst, gradient []float64) { copy(dst, gradient) }

// banana is Rosenbrock's function, negated. Its top is at (1, 1).
func banana(x, gradient []float64) float64 {
	valley := x[1] - x[0]*x[0]
	gradient[0] = 2*(1-x[0]) + 400*x[0]*valley
	gradient[1] = -200 * valley
	return -(1-x[0])*(1-x[0]) - 100*valley*valley
}

func Example() {
	cursor := &lbfgs.Cursor{LogDensity: banana, At: lbfgs.NewPoint(2), Trial: lbfgs.NewPoint(2)}
	cursor.Evaluate(&cursor.At)
	ascent := lbfgs.New(cursor, identity{}, 6)
	ascent.Restart()
	for range 40 {
		ascent.Step()
	}
	fmt.Printf("%.6f\n", cursor.At.Position)
	// Output: [1.000000 1.000000]
}
