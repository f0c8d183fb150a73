package library

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// multivariate is one of Stan's distributions of vectors or matrices, as a distribution of package dist.
type multivariate struct {
	name    string
	variate operand
	params  []operand
	of      func(p []value.Expr) dist.Distribution
	// unchecked says that Stan takes the variate's word for being in the support.
	unchecked bool
}

// operand is an argument of such a distribution.
type operand struct {
	bounded
	// kind is its type in the notation of signatures. That of "vectors" may be an array of them.
	kind string
	// structure rejects known cells that do not go together.
	structure func(function, name string, v value.Value)
}

func (o operand) rank() int {
	switch o.kind {
	case "real", "int":
		return 0
	case "matrix":
		return 2
	}
	return 1
}

func (o operand) check(function string, v value.Value) {
	o.bounded.check(function, v)
	if o.rank() == 2 {
		squareSize(function, v)
	}
	if o.structure != nil {
		o.structure(function, o.name, v)
	}
}

func (d multivariate) operands() []operand { return append([]operand{d.variate}, d.params...) }

func kindsOf(operands []operand) (notation string) {
	for _, o := range operands {
		notation += o.kind + ", "
	}
	return notation
}

// commonSizes checks the arguments. It returns the length of their vectors and matrices, and
// that of their arrays of vectors, or −1 if there is none.
func commonSizes(function string, operands []operand, args []value.Value) (length, count int) {
	length, count = -1, -1
	var lengthOf, countOf string
	for i, o := range operands {
		o.check(function, args[i])
		shape := args[i].Shape
		if len(shape) > o.rank() {
			if count >= 0 {
				matchSizes(function, "the number of vectors in "+countOf, count, "that in "+o.name, shape[0])
			}
			count, countOf = shape[0], o.name
		}
		if o.rank() > 0 && count != 0 {
			if length >= 0 {
				matchSizes(function, "the size of "+lengthOf, length, "that of "+o.name, shape[len(shape)-1])
			}
			length, lengthOf = shape[len(shape)-1], o.name
		}
	}
	return length, count
}

// densityOp returns the log density of one observation, or the sum over an array of them. Lanes
// go together if they share their matrices, each of which is then factored once.
func (d multivariate) densityOp(name string, ofArrays bool) *value.Op {
	op := value.Density(name, value.Mixed, func(params []value.Arg) (dist.Distribution, bool) {
		for i, param := range params {
			if param.Stacked && (ofArrays || d.variate.rank() == 2 || d.params[i].rank() == 2) {
				return dist.Distribution{}, false
			}
		}
		return distMethods.AnyCounts(d.of(exprsOf(params))), true
	})
	op.Lower = func(args []value.Arg) value.Expr {
		law, ok := op.Distribution(args[1:])
		y := args[0].Expr
		switch {
		case !ok, ofArrays && args[0].Stacked && len(law.Shape()) > 1:
			return value.Expr{}
		case len(law.Shape()) > len(y.Shape()):
			y = repeatedAlong(y, 0, law.Shape()[0])
		}
		logDensity := dist.Distribution.LogDensity
		if d.unchecked {
			logDensity = dist.Distribution.LogDensityWithin
		}
		result := logDensity(law, y)
		if ofArrays {
			result = result.RowSums()
		}
		return d.guarded(result, args[1:])
	}
	return op
}

// guarded is NaN where a parameter that depends on others is outside its interval.
func (d multivariate) guarded(result value.Expr, params []value.Arg) value.Expr {
	for i, o := range d.params {
		if params[i].IsConst() || math.IsInf(o.low, 0) {
			continue
		}
		outside := o.admits(params[i].Expr).OneMinus()
		if !params[i].Stacked {
			outside = outside.Sum()
		} else if o.rank() > 0 {
			outside = outside.RowSums()
		}
		result = requiring(result, outside.Eq(autodiff.Const(0)))
	}
	return result
}

func (d multivariate) density(name string) Call {
	operands, single, ofArrays := d.operands(), d.densityOp(name, false), d.densityOp(name, true)
	return func(m value.Machine, args []value.Value) value.Value {
		length, count := commonSizes(name, operands, args)
		switch {
		case length == 0 || count == 0:
			return value.Scalar(0)
		case count < 0:
			return m.Apply(single, args...)
		case len(args[0].Shape) == 1:
			args = slices.Clone(args)
			args[0] = tiled(args[0], count)
		}
		return m.Apply(ofArrays, args...)
	}
}

// rng returns the function that draws, given the parameters.
func (d multivariate) rng(name string) Call {
	op := laneDrawsOp(name, func(p []value.Expr) (dist.Distribution, autodiff.Shape) {
		law := distMethods.AnyCounts(d.of(p))
		return law, law.Shape()
	})
	return func(m value.Machine, args []value.Value) value.Value {
		switch length, count := commonSizes(name, d.params, args); {
		case count == 0:
			return value.New(0, 0)
		case length == 0:
			value.Reject("%s: the size must not be 0", name)
		}
		return m.Apply(op, args...)
	}
}

// structureTolerance is how far Stan lets a simplex's sum be from 1.
const structureTolerance = 1e-8

// checkSimplexes looks at each run along the last axis.
func checkSimplexes(function, name string, v value.Value) {
	length := v.Shape[len(v.Shape)-1]
	if length == 0 && len(v.Shape) == 1 {
		value.Reject("%s: %s is empty, but must be a simplex", function, name)
	}
	for from := 0; from < len(v.Cells); from += length {
		sum := 0.0
		for _, c := range v.Cells[from:][:length] {
			sum += c
		}
		if math.Abs(sum-1) > structureTolerance { // false if there is a reference
			rows := value.Value{Shape: v.Shape[:len(v.Shape)-1]}
			value.Reject("%s: %s sums to %v, but must be a simplex", function, cellName(name, rows, from/length), sum)
		}
	}
}

func checkSymmetric(function, name string, v value.Value) {
	n := v.Shape[0]
	for i := range n {
		for j := range i {
			if below, above := v.Cells[i*n+j], v.Cells[j*n+i]; math.Abs(below-above) > symmetryTolerance {
				value.Reject("%s: %s must be symmetric, but has %v at [%d, %d] and %v at [%d, %d]", function, name, below, i+1, j+1, above, j+1, i+1)
			}
		}
	}
}

func checkFactor(function, name string, v value.Value) {
	n := v.Shape[0]
	for i := range n {
		for j := i; j < n; j++ {
			if c := v.Cells[i*n+j]; j == i && c <= 0 || j > i && math.Abs(c) > 0 {
				value.Reject("%s: %s is %v, but %s must be lower triangular with a positive diagonal", function, cellName(name, v, i*n+j), c, name)
			}
		}
	}
}
