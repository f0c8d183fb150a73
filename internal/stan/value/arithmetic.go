package value

import "github.com/kurumi-mcmc/kurumi/autodiff"

// The operations that machines know by name. Sums are followed through them, to the terms of a log density.
var (
	Add = binary("add", Expr.Add, func(x []float64) float64 { return x[0] + x[1] })
	Sub = binary("subtract", Expr.Sub, func(x []float64) float64 { return x[0] - x[1] })
	Mul = binary("multiply", Expr.Mul, func(x []float64) float64 { return x[0] * x[1] })
	Div = binary("divide", Expr.Div, func(x []float64) float64 { return x[0] / x[1] })
	Neg = &Op{
		Name:     "minus",
		Batching: Elementwise,
		Lower:    func(args []Arg) Expr { return args[0].Neg() },
		Exact:    func(x []float64) float64 { return -x[0] },
	}
	// Select is its second argument where the first is not 0, and its third elsewhere.
	Select = &Op{
		Name:     "select",
		Batching: Elementwise,
		Lower:    func(args []Arg) Expr { return autodiff.Where(args[0].Expr, args[1].Expr, args[2].Expr) },
		Exact: func(x []float64) float64 {
			if x[0] != 0 {
				return x[1]
			}
			return x[2]
		},
	}
	// Sum adds up a value with one axis. Use [Total].
	Sum = &Op{Name: "sum", Batching: Rows, Lower: func(args []Arg) Expr { return args[0].RowSums() }}
)

func binary(name string, lower func(x, y Expr) Expr, exact func(x []float64) float64) *Op {
	return &Op{
		Name:     name,
		Batching: Elementwise,
		Lower:    func(args []Arg) Expr { return lower(args[0].Expr, args[1].Expr) },
		Exact:    exact,
	}
}

// Total returns the sum of the cells of a value, as a scalar.
func Total(m Machine, v Value) Value {
	switch {
	case len(v.Cells) == 1:
		return Value{Cells: v.Cells}
	case AllKnown(v.Cells):
		sum := 0.0
		for _, c := range v.Cells {
			sum += c
		}
		return Scalar(sum)
	}
	return m.Apply(Sum, Vector(v.Cells))
}
