package library

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

func init() {
	section(defineArithmetic)
	section(defineComparisons)
}

func defineArithmetic() {
	const scaling = "int, int => int; real, real => real; T=linear: T, real => T; T=linear: real, T => T"
	defineAt("add subtract elt_multiply elt_divide", scaling+"; T=linear: T, T => T", bindArithmetic)
	defineAt("divide", scaling, bindArithmetic)
	defineAt("int_divide", "int, int => int", bindArithmetic)
	defineAt("multiply", scaling+"; row_vector, vector => real; vector, row_vector => matrix;"+
		"matrix, vector => vector; row_vector, matrix => row_vector; matrix, matrix => matrix", bindMultiply)
	define("modulus", "int, int => int", eachElement("modulus", intRemainder))
	define("plus", "T=any: T => T", unchanged)
	defineAt("minus", "T=any: T[*] => T[*]", func(s site) Call {
		if s.sig.Result.Kind == types.Int {
			return wrapping(value.Neg, func(x, _ int32) int32 { return -x })
		}
		return eachElement(s.name, value.Neg)
	})
}

func unchanged(_ value.Machine, args []value.Value) value.Value { return args[0] }

func bindArithmetic(s site) Call {
	op, exact := value.Div, (func(x, y int32) int32)(nil)
	switch s.name {
	case "add":
		op, exact = value.Add, func(x, y int32) int32 { return x + y }
	case "subtract":
		op, exact = value.Sub, func(x, y int32) int32 { return x - y }
	case "multiply", "elt_multiply":
		op, exact = value.Mul, func(x, y int32) int32 { return x * y }
	}
	switch {
	case s.sig.Result.Kind != types.Int:
		return eachElement(s.name, op)
	case op == value.Div:
		return eachElement(s.name, intQuotient)
	}
	return wrapping(op, exact)
}

// wrapping returns an operator on one or two ints. Stan leaves overflow undefined. Known ints
// wrap at 32 bits, as CmdStan's do, and those that depend on parameters or draws keep growing.
func wrapping(op *value.Op, exact func(x, y int32) int32) Call {
	return func(m value.Machine, args []value.Value) value.Value {
		x, y := args[0], args[len(args)-1]
		if !value.AllKnown(x.Cells) || !value.AllKnown(y.Cells) {
			return m.Apply(op, args...)
		}
		cells := make([]value.Cell, len(x.Cells))
		for i := range cells {
			cells[i] = float64(exact(int32(int64(x.Cells[i])), int32(int64(y.Cells[i]))))
		}
		return value.Value{Shape: x.Shape, Cells: cells}
	}
}

var (
	intQuotient  = intDivision("integer division", wholeQuotient, func(x, y int32) int32 { return x / y })
	intRemainder = intDivision("modulus",
		func(x, y value.Expr) value.Expr { return x.Sub(wholeQuotient(x, y).Mul(y)) },
		func(x, y int32) int32 { return x % y })
)

func intDivision(name string, lower func(x, y value.Expr) value.Expr, exact func(x, y int32) int32) *value.Op {
	op := binaryOp(lower, func(x, y float64) float64 {
		switch {
		case math.IsNaN(x + y):
			return math.NaN()
		case int32(int64(y)) == 0:
			value.Reject("%s: the divisor is 0", name)
		}
		return float64(exact(int32(int64(x)), int32(int64(y))))
	})
	op.Name = name
	return op
}

// wholeQuotient rounds towards 0. The half keeps it exact if the compiler multiplies by a reciprocal.
func wholeQuotient(x, y value.Expr) value.Expr {
	size := x.Abs().Shift(0.5).Div(y.Abs()).Floor()
	return onlyWhere(y, withSignOf(x.Mul(y), size))
}

func defineComparisons() {
	opTable{
		"logical_lt":  binaryOp(value.Expr.Less, func(x, y float64) float64 { return oneIf(x < y) }),
		"logical_lte": binaryOp(value.Expr.LessEq, func(x, y float64) float64 { return oneIf(x <= y) }),
		"logical_gt":  binaryOp(value.Expr.Greater, func(x, y float64) float64 { return oneIf(x > y) }),
		"logical_gte": binaryOp(value.Expr.GreaterEq, func(x, y float64) float64 { return oneIf(x >= y) }),
		"logical_eq":  binaryOp(value.Expr.Eq, func(x, y float64) float64 { return oneIf(x == y) }),
		"logical_neq": binaryOp(
			func(x, y value.Expr) value.Expr { return x.Eq(y).OneMinus() },
			func(x, y float64) float64 { return oneIf(x != y) }),
	}.define("int|real, int|real => int")
	isZero := func(x value.Expr) value.Expr { return x.Eq(autodiff.Const(0)) }
	opTable{
		"logical_and": binaryOp(
			func(x, y value.Expr) value.Expr { return isZero(x).Max(isZero(y)).OneMinus() },
			func(x, y float64) float64 { return oneIf(x != 0 && y != 0) }),
		"logical_or": binaryOp(
			func(x, y value.Expr) value.Expr { return isZero(x).Min(isZero(y)).OneMinus() },
			func(x, y float64) float64 { return oneIf(x != 0 || y != 0) }),
	}.define("int, int => int")
	opTable{"logical_negation": unaryOp(isZero, func(x float64) float64 { return oneIf(x == 0) })}.define("int => int")
	opTable{
		"is_nan": unaryOp(
			func(x value.Expr) value.Expr { return x.Eq(x).OneMinus() },
			func(x float64) float64 { return oneIf(math.IsNaN(x)) }),
		"is_inf": unaryOp(
			func(x value.Expr) value.Expr { return x.Abs().Eq(autodiff.Const(math.Inf(1))) },
			func(x float64) float64 { return oneIf(math.IsInf(x, 0)) }),
	}.define("real => int")
	opTable{"int_step": unaryOp(
		func(x value.Expr) value.Expr { return x.Greater(autodiff.Const(0)) },
		func(x float64) float64 { return oneIf(x > 0) }),
	}.define("int|real => int")
	opTable{"step": unaryOp(
		func(x value.Expr) value.Expr { return x.Less(autodiff.Const(0)).OneMinus() },
		func(x float64) float64 { return 1 - oneIf(x < 0) }),
	}.define("real => real")
}
