package library

import (
	"math"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/constraint"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

func init() {
	section(defineBounds)
	section(defineStructures)
}

// logJacobians binds, for each function that ends in _jacobian, the term that it adds.
var logJacobians = map[string]func(s site) Call{}

// BindJacobian returns the function that gives what a call adds to the Jacobian, or nil if it adds nothing.
// That takes the same arguments as the result of [Bind].
func BindJacobian(name string, sig types.Signature) Call {
	fillTable()
	if bind := logJacobians[name]; bind != nil {
		return bind(site{name: name, sig: sig})
	}
	return nil
}

func defineBounds() {
	const (
		one = "T=real|linear: T[*], T[*]|real => T[*]"
		two = "T=real|linear: T[*], T[*]|real, T[*]|real => T[*]"
	)
	type limits = []value.Expr
	lower := boundOps("lower_bound", func(p limits) constraint.Constraint { return constraint.Constraint{Lower: p[0]} })
	upper := boundOps("upper_bound", func(p limits) constraint.Constraint { return constraint.Constraint{Upper: p[0]} })
	both := boundOps("lower_upper_bound", func(p limits) constraint.Constraint {
		return constraint.Constraint{Lower: p[0], Upper: p[1]}
	})
	scaled := boundOps("offset_multiplier", func(p limits) constraint.Constraint {
		return constraint.Constraint{Offset: p[0], Multiplier: p[1]}
	})
	free := bound{unchanged, unchanged, func(value.Machine, []value.Value) value.Value { return value.Scalar(0) }}
	lower, upper = lower.unless(1, math.Inf(-1), free), upper.unless(1, math.Inf(1), free)
	lower.define("lower_bound", one)
	upper.define("upper_bound", one)
	both.unless(2, math.Inf(1), lower).unless(1, math.Inf(-1), upper).define("lower_upper_bound", two)
	scaled.define("offset_multiplier", two)
}

// bound is a transform that works on each element by itself.
type bound struct{ constrain, unconstrain, logJacobian Call }

func (b bound) define(stem, notation string) {
	define(stem+"_constrain "+stem+"_jacobian", notation, b.constrain)
	define(stem+"_unconstrain", notation, b.unconstrain)
	logJacobians[stem+"_jacobian"] = func(site) Call { return b.logJacobian }
}

// unless returns the transform that leaves to another the elements whose argument k is an infinity, and so no limit.
func (b bound) unless(k int, infinity float64, other bound) bound {
	either := func(limited, unlimited Call) Call {
		return func(m value.Machine, args []value.Value) value.Value {
			if !slices.Contains(args[k].Cells, infinity) {
				return limited(m, args)
			}
			result := value.New(commonShape("a bound's transform", args...)...)
			for i := range result.Cells {
				call, element := limited, make([]value.Value, len(args))
				for j, arg := range args {
					element[j] = value.Scalar(arg.Cells[min(i, len(arg.Cells)-1)])
				}
				if element[k].Cells[0] == infinity {
					call, element = unlimited, slices.Delete(element, k, k+1)
				}
				result.Cells[i] = call(m, element).Cells[0]
			}
			return result
		}
	}
	terms := either(b.logJacobian, other.logJacobian)
	return bound{
		constrain:   either(b.constrain, other.constrain),
		unconstrain: either(b.unconstrain, other.unconstrain),
		logJacobian: func(m value.Machine, args []value.Value) value.Value { return value.Total(m, terms(m, args)) },
	}
}

// boundOps returns the transform of a constraint whose limits are finite.
func boundOps(stem string, of func(limits []value.Expr) constraint.Constraint) bound {
	// flattened returns the constraint, the first argument as a vector, and where the others are allowed.
	flattened := func(args []value.Expr) (c constraint.Constraint, x, valid value.Expr) {
		shape, _ := autodiff.Common(args...)
		flat := slices.Clone(args)
		for k, arg := range args {
			if k == 0 || len(arg.Shape()) > 0 {
				flat[k] = arg.Broadcast(shape...).Reshape(-1)
			}
		}
		c, valid = of(flat[1:]), autodiff.Const(1)
		c.Shape = flat[0].Shape()
		switch {
		case c.Multiplier != value.Expr{}:
			valid = c.Multiplier.Greater(autodiff.Const(0))
		case len(args) == 3:
			valid = c.Lower.Less(c.Upper)
		}
		return c, flat[0], valid
	}
	elementwise := func(name string, lower func(c constraint.Constraint, x value.Expr) value.Expr) Call {
		return eachElement(name, &value.Op{Name: name, Batching: value.Elementwise, Lower: func(args []value.Arg) value.Expr {
			shape, _ := autodiff.Common(exprsOf(args)...)
			c, x, valid := flattened(exprsOf(args))
			return requiring(lower(c, x), valid).Reshape(shape...)
		}})
	}
	term := wholeOp(stem+"_jacobian", 0, func(args []value.Expr) value.Expr {
		c, free, _ := flattened(args)
		_, logJacobian := c.Constrain(free)
		return logJacobian
	})
	return bound{
		constrain: elementwise(stem+"_constrain", func(c constraint.Constraint, free value.Expr) value.Expr {
			x, _ := c.Constrain(free)
			return x
		}),
		unconstrain: elementwise(stem+"_unconstrain", constraint.Constraint.Unconstrain),
		logJacobian: func(m value.Machine, args []value.Value) value.Value {
			if len(args[0].Cells) == 0 {
				return value.Scalar(0)
			}
			return m.Apply(term, args...)
		},
	}
}

// structure is a transform between free numbers and a vector or matrix whose elements are tied together.
type structure struct {
	kind syntax.Constraint
	// free and tied are the types of one element of an array, before the transform and after.
	free, tied types.Kind
	// gained is by how much each axis grows. If the types differ, the sizes are given as ints instead.
	gained []int
	sizes  string
}

func defineStructures() {
	const vector, matrix = types.Vector, types.Matrix
	for stem, overloads := range map[string][]structure{
		"ordered":              {{syntax.Ordered, vector, vector, []int{0}, ""}},
		"positive_ordered":     {{syntax.PositiveOrdered, vector, vector, []int{0}, ""}},
		"unit_vector":          {{syntax.UnitVector, vector, vector, []int{0}, ""}},
		"simplex":              {{syntax.Simplex, vector, vector, []int{1}, ""}},
		"sum_to_zero":          {{syntax.SumToZeroVector, vector, vector, []int{1}, ""}, {syntax.SumToZeroMatrix, matrix, matrix, []int{1, 1}, ""}},
		"stochastic_column":    {{syntax.ColumnStochasticMatrix, matrix, matrix, []int{1, 0}, ""}},
		"stochastic_row":       {{syntax.RowStochasticMatrix, matrix, matrix, []int{0, 1}, ""}},
		"cholesky_factor_corr": {{syntax.CholeskyFactorCorr, vector, matrix, nil, ", int"}},
		"cholesky_factor_cov":  {{syntax.CholeskyFactorCov, vector, matrix, nil, ", int, int"}},
		"corr_matrix":          {{syntax.CorrMatrix, vector, matrix, nil, ", int"}},
		"cov_matrix":           {{syntax.CovMatrix, vector, matrix, nil, ", int"}},
	} {
		for _, t := range overloads {
			free, tied := t.free.String()+"[*]", t.tied.String()+"[*]"
			defineAt(stem+"_constrain "+stem+"_jacobian", free+t.sizes+" => "+tied, func(s site) Call { return t.forward(s, false) })
			defineAt(stem+"_unconstrain", tied+" => "+free, t.backward)
		}
		if !strings.HasPrefix(stem, "sum_to_zero") { // which is linear
			logJacobians[stem+"_jacobian"] = func(s site) Call { return overloads[0].forward(s, true) }
		}
	}
}

// byColumns exchanges the last two axes of free numbers that are matrices, which package constraint lists column by column.
func (t structure) byColumns(x value.Expr) value.Expr {
	if t.free != types.Matrix {
		return x
	}
	shape := slices.Clone(x.Shape())
	rank := len(shape)
	slices.Reverse(shape[rank-2:])
	return transposedLanes(x.Reshape(-1, shape[rank-1], shape[rank-2])).Reshape(shape...)
}

// constraintFor returns the constraint whose free numbers the arguments of a call give.
func (t structure) constraintFor(m value.Machine, s site, args []value.Value) constraint.Constraint {
	shape, dims := slices.Clone(args[0].Shape), s.param(0).Dims
	for k, n := range t.gained {
		shape[dims+k] += n
	}
	if t.gained == nil {
		rows, cols := integer(m, args[1]), integer(m, args[len(args)-1])
		if rows < cols {
			value.Fail("%s: a factor must have at least as many rows as columns, but is %d×%d", s.name, rows, cols)
		}
		shape = append(shape[:dims], rows, cols)
	}
	c := constraint.Constraint{Kind: t.kind, Shape: shape}
	if value.Size(shape) > 0 {
		matchSizes(s.name, "the number of free values", len(args[0].Cells), "that which the result needs", c.FreeSize())
	}
	return c
}

// forward binds the function that gives the constrained value, or else the log of its Jacobian.
func (t structure) forward(s site, logJacobian bool) Call {
	lower := func(shape []int, free value.Expr) value.Expr {
		x, term := constraint.Constraint{Kind: t.kind, Shape: shape}.Constrain(free)
		if logJacobian {
			return term
		}
		return x
	}
	// The second argument is the shape of the result.
	op := &value.Op{Name: s.name, Batching: value.Mixed, Known: 1 << 1, Lower: func(args []value.Arg) value.Expr {
		lengths, err := args[1].Eval()
		if err != nil || args[1].Stacked {
			return value.Expr{}
		}
		var shape []int
		for _, n := range lengths {
			shape = append(shape, int(n))
		}
		one := func(lane []value.Expr) value.Expr { return lower(shape, t.byColumns(lane[0]).Reshape(-1)) }
		if logJacobian {
			return overLanes(args, one)
		}
		if args[0].Stacked {
			shape = slices.Insert(shape, 0, laneCount(args))
		}
		return one(exprsOf(args))
	}}
	return func(m value.Machine, args []value.Value) value.Value {
		c := t.constraintFor(m, s, args)
		switch {
		case len(args[0].Cells) > 0:
			return rejectingNaN(s.name, m.Apply(op, args[0], lengthsOf(c.Shape)), args)
		case logJacobian:
			return value.Scalar(0)
		case t.kind == syntax.SumToZeroVector || t.kind == syntax.SumToZeroMatrix:
			return value.New(c.Shape...)
		}
		return tiled(value.Scalar(1), c.Shape...) // with nothing free, every simplex and correlation is 1
	}
}

func (t structure) backward(s site) Call {
	dims := s.param(0).Dims
	freeShape := func(shape []int) []int {
		if t.gained == nil {
			return append(slices.Clone(shape[:dims]), constraint.Constraint{Kind: t.kind, Shape: shape[dims:]}.FreeSize())
		}
		free := slices.Clone(shape)
		for k, n := range t.gained {
			free[dims+k] -= n
		}
		return free
	}
	op := wholeOp(s.name, 0, func(args []value.Expr) value.Expr {
		c := constraint.Constraint{Kind: t.kind, Shape: args[0].Shape()}
		listed := freeShape(c.Shape)
		slices.Reverse(listed[dims:])
		return requiring(t.byColumns(c.Unconstrain(args[0]).Reshape(listed...)), c.Holds(args[0]))
	})
	return func(m value.Machine, args []value.Value) value.Value {
		x := args[0]
		if t.gained == nil && (x.Shape[dims] < x.Shape[dims+1] || x.Shape[dims] > x.Shape[dims+1] && t.kind != syntax.CholeskyFactorCov) {
			value.Fail("%s: a %s cannot be %d×%d", s.name, t.kind, x.Shape[dims], x.Shape[dims+1])
		}
		if len(x.Cells) > 0 && value.AllKnown(x.Cells) {
			if err := (constraint.Constraint{Kind: t.kind, Shape: x.Shape}).Violation("the argument", x.Cells); err != nil {
				value.Reject("%s: %v", s.name, err)
			}
		}
		if shape := freeShape(x.Shape); value.Size(shape) == 0 {
			return value.New(shape...)
		}
		return m.Apply(op, x)
	}
}
