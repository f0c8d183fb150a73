package gp

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// refuse returns an expression that holds a mistake.
func refuse(name string, err error) Expr {
	return autodiff.Compose(name, func(...Expr) (Expr, error) { return Expr{}, err })
}

// points returns x as a matrix with a row for each point. A scalar is one point.
func points(x Expr) Expr {
	return autodiff.Compose("gp", func(args ...Expr) (Expr, error) {
		x, shape := args[0], args[0].Shape()
		if shape.Size() == 0 {
			return x, fmt.Errorf("the points are %v, which is empty", shape)
		}
		if at, v := x.Find(vec.NotFinite); at >= 0 {
			return x, fmt.Errorf("the points must be finite, but %s is %v", shape.Place(at), v)
		}
		if len(shape) < 2 {
			x = x.Reshape(-1, 1)
		}
		return x, nil
	}, x)
}

// pointsLike is points for a second set, which must have the columns of the first.
func pointsLike(x, first Expr) Expr {
	return autodiff.Compose("gp", func(args ...Expr) (Expr, error) {
		if got, want := args[0].Shape()[1], args[1].Shape()[1]; got != want {
			return Expr{}, fmt.Errorf("the two sets of points have %d and %d columns", want, got)
		}
		return args[0], nil
	}, points(x), first)
}

func needOnePerColumn(x Expr, args []Expr) error {
	for _, arg := range args {
		if shape, columns := arg.Shape(), x.Shape()[1]; len(shape) == 1 && shape[0] != columns {
			return fmt.Errorf("an argument is %v, but needs one element for each column of the points, which have %d", shape, columns)
		}
	}
	return nil
}

// argument describes a positive quantity, such as a length scale.
type argument struct {
	name                   string
	mayBeZero, mayBeVector bool
}

// check returns x, or a mistake if its shape or its constant value will not do.
func (a argument) check(owner string, x Expr) Expr {
	shapes, rank, values := "a scalar", 0, "above 0"
	if a.mayBeVector {
		shapes, rank = "a scalar or a vector", 1
	}
	if a.mayBeZero {
		values = "not negative"
	}
	return autodiff.Compose(owner, func(args ...Expr) (Expr, error) {
		x, shape := args[0], args[0].Shape()
		if len(shape) > rank {
			return x, fmt.Errorf("%s must be %s, not %v", a.name, shapes, shape)
		}
		if at, v := x.Find(func(v float64) bool { return !vec.Finite(v) || v < 0 || v == 0 && !a.mayBeZero }); at >= 0 {
			return x, fmt.Errorf("%s must be finite and %s, but %s is %v", a.name, values, shape.Place(at), v)
		}
		return x, nil
	}, x)
}

// perPoint returns a scalar or vector as a vector with an element for each point of x.
func perPoint(name string, value, x Expr) Expr {
	return autodiff.Compose("gp", func(args ...Expr) (Expr, error) {
		shape, n := args[0].Shape(), args[1].Shape()[0]
		if len(shape) > 0 && !shape.Equal(autodiff.Shape{n}) {
			return Expr{}, fmt.Errorf("%s is %v, but there are %d points", name, shape, n)
		}
		return args[0].Broadcast(n), nil
	}, value, points(x))
}
