package library

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// categoryLaw is a distribution on 1, …, K whose last argument is a vector. Package dist counts from 0.
type categoryLaw struct {
	scalars []bounded // the arguments before the vector
	vector  bounded
	joint   jointRule
	beyond  int // K less the size of the vector
	of      func(p []value.Expr) dist.Distribution
}

// jointRule is what Stan asks of the elements of a vector together. The zero rule asks nothing.
type jointRule struct {
	text   string
	has    func(x []float64) bool
	admits func(x value.Expr) value.Expr // for each row
}

// simplexSlack is how far from 1 Stan lets probabilities sum.
const simplexSlack = 1e-8

var (
	sumsToOne = jointRule{
		text:   "sum to 1",
		has:    func(x []float64) bool { return math.Abs(floats.Sum(x)-1) <= simplexSlack },
		admits: func(x value.Expr) value.Expr { return x.RowSums().Shift(-1).Abs().LessEq(autodiff.Const(simplexSlack)) },
	}
	increases = jointRule{
		text: "be in increasing order",
		has: func(x []float64) bool {
			return slices.IsSorted(x) && len(slices.Compact(slices.Clone(x))) == len(x)
		},
		admits: func(x value.Expr) value.Expr {
			const last = autodiff.Axis(-1)
			return throughoutRows(x.SliceAlong(last, 1, autodiff.End).Greater(x.SliceAlong(last, 0, -1)))
		},
	}

	categoricalLaw = categoryLaw{vector: bounded{"theta", fromZero}, joint: sumsToOne,
		of: func(p []value.Expr) dist.Distribution { return dist.Categorical(p[0]) }}
	categoricalLogitLaw = categoryLaw{vector: bounded{"beta", finiteReal},
		of: func(p []value.Expr) dist.Distribution { return dist.CategoricalLogit(p[0]) }}
	orderedLogisticLaw = ordinalLaw(dist.OrderedLogistic[value.Expr, value.Expr])
	orderedProbitLaw   = ordinalLaw(dist.OrderedProbit[value.Expr, value.Expr])
)

func ordinalLaw(of func(eta, cutpoints value.Expr) dist.Distribution) categoryLaw {
	return categoryLaw{scalars: []bounded{{"eta", finiteReal}}, vector: bounded{"c", finiteReal}, joint: increases, beyond: 1,
		of: func(p []value.Expr) dist.Distribution { return of(p[0], p[1]) }}
}

func init() {
	section(func() {
		const (
			nominal = "ints, vector => real"
			ordinal = "int, real, vector => real; int[], vector, vector|vector[] => real"
		)
		categoricalLaw.define("categorical", nominal, "vector => int")
		categoricalLogitLaw.define("categorical_logit", nominal, "vector => int")
		orderedLogisticLaw.define("ordered_logistic", ordinal, "real, vector => int")
		orderedProbitLaw.define("ordered_probit", ordinal+"; int[], real, vector|vector[] => real", "real, vector => int")
	})
}

func (c categoryLaw) define(name, density, rng string) {
	define(name+"_lpmf", density, c.density(name+"_lpmf"))
	define(name+"_rng", rng, c.rng(name+"_rng"))
}

func (c categoryLaw) distribution(params []value.Arg) (dist.Distribution, bool) {
	return c.of(exprsOf(params)), true
}

// joined takes arguments that end with the elements of the vector, and puts the vector in their place.
func (c categoryLaw) joined(params []value.Arg) []value.Arg {
	elements := exprsOf(params[len(c.scalars):])
	vector := value.Arg{Expr: autodiff.Concat(elements...)}
	if shape, _ := autodiff.Common(elements...); len(shape) > 0 {
		for k, element := range elements {
			elements[k] = element.Broadcast(shape...)
		}
		vector = value.Arg{Expr: autodiff.StackCols(elements...), Stacked: true}
	}
	return append(slices.Clip(params[:len(c.scalars)]), vector)
}

// densityOp returns the density of an outcome counted from 0. gather turns its other arguments into those of the law.
func (c categoryLaw) densityOp(name string, batching value.Batching, gather func(params []value.Arg) []value.Arg) *value.Op {
	op := value.Density(name, batching, func(params []value.Arg) (dist.Distribution, bool) { return c.distribution(gather(params)) })
	op.Lower = func(args []value.Arg) value.Expr {
		params := gather(args[1:])
		d, _ := c.distribution(params)
		y, vector := args[0].Expr, params[len(params)-1].Expr
		last := vector.Shape()[len(vector.Shape())-1] + c.beyond - 1
		result := requiring(d.LogDensity(filling(y, d)), interval{high: float64(last)}.admits(y))
		result = requiring(result, throughoutRows(c.vector.admits(vector)))
		if c.joint.admits != nil {
			result = requiring(result, c.joint.admits(vector))
		}
		return result
	}
	return op
}

// density takes an outcome or an array of them, and a vector that they share or one for each.
func (c categoryLaw) density(name string) Call {
	one := c.densityOp(name, value.Mixed, slices.Clip)
	// Many outcomes are lanes of one operation only if that is elementwise, so it takes the vector's elements apart.
	many := c.densityOp(name, value.Elementwise, c.joined)
	return func(m value.Machine, args []value.Value) value.Value {
		last := len(args) - 1
		vectors := args[last]
		rows := vectors.Shape[:len(vectors.Shape)-1]
		outcomes := commonShape(name, append(slices.Clip(args[:last]), value.Value{Shape: rows})...)
		if value.Size(outcomes) == 0 {
			return value.Scalar(0)
		}
		size := c.check(name, args[1:])
		bounded{"y", categoriesUpTo(size + c.beyond)}.check(name, args[0])
		if size == 0 { // without cutpoints the outcome is certain
			return value.Scalar(0)
		}
		operands := append([]value.Value{m.Apply(value.Sub, args[0], value.Scalar(1))}, args[1:last]...)
		if len(outcomes) == 0 {
			return m.Apply(one, append(operands, vectors)...)
		}
		elements := transposeOf(reshaped(vectors, value.Size(rows), size))
		for k := range size {
			operands = append(operands, reshaped(elements.At(k), rows...))
		}
		return value.Total(m, m.Apply(many, operands...))
	}
}

func (c categoryLaw) rng(name string) Call {
	op := randomOp(name, value.Rows, c.distribution)
	return func(m value.Machine, args []value.Value) value.Value {
		if c.check(name, args) == 0 {
			value.Reject("%s: %s is empty", name, c.vector.name)
		}
		return m.Apply(value.Add, m.Apply(op, args...), value.Scalar(1))
	}
}

// check rejects known arguments that are outside their domains, and returns the size of the vector.
func (c categoryLaw) check(function string, params []value.Value) (size int) {
	for i, scalar := range c.scalars {
		scalar.check(function, params[i])
	}
	vectors := params[len(c.scalars)]
	c.vector.check(function, vectors)
	size = vectors.Shape[len(vectors.Shape)-1]
	if size == 0 || c.joint.has == nil {
		return size
	}
	for row := range slices.Chunk(vectors.Cells, size) {
		if value.AllKnown(row) && !c.joint.has(row) {
			value.Reject("%s: %s is %v, but must %s", function, c.vector.name, row, c.joint.text)
		}
	}
	return size
}
