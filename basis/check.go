package basis

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Expr is an expression of package autodiff.
type Expr = autodiff.Expr

// These bound the square matrices that a spline is built with: two for each degree.
const mostColumns, highestDegree = 1000, 20

// column returns x, or a mistake if it is no finite vector or if there is one already.
func column(name string, x Expr, mistake error) Expr {
	return autodiff.Compose(name, func(args ...Expr) (Expr, error) {
		x, shape := args[0], args[0].Shape()
		if len(shape) != 1 {
			return x, fmt.Errorf("needs a vector, not %v", shape)
		}
		if at, v := x.Find(vec.NotFinite); at >= 0 {
			return x, fmt.Errorf("the values must be finite, but %s is %v", shape.Place(at), v)
		}
		return x, mistake
	}, x)
}

func checkRange(what string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s must be from %d to %d, not %d", what, least, most, value)
	}
	return nil
}

func checkKnots(knots []float64) error {
	for i := 1; i < len(knots); i++ {
		if !(knots[i] > knots[i-1]) || !vec.Finite(knots[i]-knots[0]) {
			return fmt.Errorf("the knots must be finite and increase, but %v follows %v", knots[i], knots[i-1])
		}
	}
	return checkRange("the number of knots", len(knots), 2, mostColumns)
}
