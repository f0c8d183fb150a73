package library

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// interval is the set of numbers for which Stan accepts an argument.
type interval struct {
	text              string
	low, high         float64
	openLow, openHigh bool
	integer           bool
}

var (
	anyReal       = interval{text: "a number", low: math.Inf(-1), high: math.Inf(1)}
	finiteReal    = interval{text: "finite", low: math.Inf(-1), high: math.Inf(1), openLow: true, openHigh: true}
	positiveReal  = interval{text: "positive and finite", high: math.Inf(1), openLow: true, openHigh: true}
	fromZero      = interval{text: "at least 0", high: math.Inf(1)}
	finiteFrom0   = interval{text: "finite and at least 0", high: math.Inf(1), openHigh: true}
	aboveZero     = interval{text: "positive", high: math.Inf(1), openLow: true}
	zeroToOne     = interval{text: "from 0 to 1", high: 1}
	insideZeroOne = interval{text: "above 0 and below 1", high: 1, openLow: true, openHigh: true}
	anyInt        = interval{text: "a number", low: math.Inf(-1), high: math.Inf(1), integer: true}
	countInt      = interval{text: "at least 0", high: math.Inf(1), integer: true}
	naturalInt    = interval{text: "at least 1", low: 1, high: math.Inf(1), integer: true}
	binaryInt     = interval{text: "0 or 1", high: 1, integer: true}
)

func categoriesUpTo(k int) interval {
	return interval{text: "from 1 to " + strconv.Itoa(k), low: 1, high: float64(k), integer: true}
}

func (in interval) has(x float64) bool {
	return (x > in.low || x == in.low && !in.openLow) && (x < in.high || x == in.high && !in.openHigh)
}

// admits is 1 where x is in the interval, and 0 elsewhere. It takes both ends as
// closed, because the compiler can prove only that much of an exp or a sigmoid.
func (in interval) admits(x value.Expr) value.Expr {
	inside := autodiff.Const(1)
	if !math.IsInf(in.low, 0) {
		inside = inside.Mul(x.GreaterEq(autodiff.Const(in.low)))
	}
	if !math.IsInf(in.high, 0) {
		inside = inside.Mul(x.LessEq(autodiff.Const(in.high)))
	}
	return inside
}

// bounded is an argument, under its name in Stan's manual.
type bounded struct {
	name string
	interval
}

// ordering says that one argument must not exceed another.
type ordering struct {
	lesser, greater string
	strict          bool
}

// requirements are what Stan asks of the arguments of a distribution's function. If they are not met it rejects the point.
type requirements struct {
	args      []bounded
	orderings []ordering
}

// positions returns those of an ordering's arguments, or false if the function does not take both.
func (r requirements) positions(o ordering) (lesser, greater int, ok bool) {
	lesser, greater = -1, -1
	for i, arg := range r.args {
		switch arg.name {
		case o.lesser:
			lesser = i
		case o.greater:
			greater = i
		}
	}
	return lesser, greater, lesser >= 0 && greater >= 0
}

// check rejects the known cells that break a requirement. The arguments are scalars and containers of one size.
func (r requirements) check(function string, args []value.Value) {
	for i, arg := range r.args {
		arg.check(function, args[i])
	}
	for _, o := range r.orderings {
		if i, j, ok := r.positions(o); ok {
			o.check(function, args[i], args[j])
		}
	}
}

func (b bounded) check(function string, v value.Value) {
	for i, c := range v.Cells {
		if !b.has(c) && value.IsKnown(c) {
			value.Reject("%s: %s is %v, but must be %s", function, cellName(b.name, v, i), c, b.text)
		}
	}
}

func (o ordering) check(function string, lesser, greater value.Value) {
	relation := "at most"
	if o.strict {
		relation = "below"
	}
	for i := range max(len(lesser.Cells), len(greater.Cells)) {
		a, b := lesser.Cells[min(i, len(lesser.Cells)-1)], greater.Cells[min(i, len(greater.Cells)-1)]
		if a > b || o.strict && a == b { // false of a reference
			value.Reject("%s: %s is %v, but must be %s %s, which is %v",
				function, cellName(o.lesser, lesser, i), a, relation, cellName(o.greater, greater, i), b)
		}
	}
}

// guard returns a result, but NaN where arguments that check could not see break a requirement.
func (r requirements) guard(result value.Expr, args []value.Arg) value.Expr {
	for i, arg := range r.args {
		result = requiring(result, arg.admits(args[i].Expr))
	}
	for _, o := range r.orderings {
		if i, j, ok := r.positions(o); ok && o.strict {
			result = requiring(result, args[i].Less(args[j].Expr))
		} else if ok {
			result = requiring(result, args[i].LessEq(args[j].Expr))
		}
	}
	return result
}

// requiring returns a result, but NaN where a condition fails. It is not −∞, which a mixture or an exp would
// turn into a finite number. It is a term, so that the result stays a plain sum.
func requiring(result, condition value.Expr) value.Expr {
	if at, _ := condition.Find(func(v float64) bool { return v == 0 }); at < 0 && condition.IsConst() {
		return result
	}
	return result.Add(autodiff.Where(condition, autodiff.Const(0), autodiff.Const(math.NaN())))
}

// throughoutRows is 1 for each run along the last axis in all of which a condition holds.
func throughoutRows(condition value.Expr) value.Expr {
	if len(condition.Shape()) == 0 {
		return condition
	}
	return condition.OneMinus().RowSums().Eq(autodiff.Const(0))
}

// cellName spells a cell of an argument as a program would index it.
func cellName(name string, v value.Value, cell int) string {
	if len(v.Shape) == 0 {
		return name
	}
	indexes := make([]string, len(v.Shape))
	for axis, n := range slices.Backward(v.Shape) {
		indexes[axis] = strconv.Itoa(cell%n + 1)
		cell /= n
	}
	return name + "[" + strings.Join(indexes, ", ") + "]"
}
