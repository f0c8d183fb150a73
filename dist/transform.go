package dist

import (
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// FreeShape returns the shape of the unconstrained form of a value.
func (s Support) FreeShape(value autodiff.Shape) autodiff.Shape {
	free := slices.Clone(value)
	switch {
	case s.Structure == Circle:
		return autodiff.Shape{2 * value.Size()}
	case len(value) == 0:
	case s.Structure == Simplex, s.Structure == ZeroSum:
		free[len(free)-1]--
	case matrixSets[s.Structure].free != nil && len(value) > 1:
		last := len(value) - 1
		return append(free[:last-1], matrixSets[s.Structure].free(value[last-1], value[last]))
	}
	return free
}

// Constrain maps unconstrained numbers to a value of the given shape in the
// set, and returns the log of the determinant of that map's Jacobian.
func (s Support) Constrain(free Expr, shape autodiff.Shape) (value, logJacobian Expr) {
	if unfit := zero.Broadcast(shape...); unfit.Err() != nil {
		return unfit, unfit
	}
	switch s.Structure {
	case Circle:
		return toAngles(free, shape)
	case Increasing:
		return s.toIncreasing(free)
	case Simplex:
		return toSimplex(free)
	case ZeroSum:
		return toZeroSum(free), zero
	case UnitLength:
		return toUnitLength(free)
	}
	if set, ok := matrixSets[s.Structure]; ok {
		if len(shape) < 2 {
			unfit := refuse("Constrain", fmt.Errorf("the support is of matrices, but the value is %v", shape))
			return unfit, unfit
		}
		return set.constrain(free, shape)
	}
	value = s.byBounds(free, func(lower, upper Expr) Expr { return lower.Add(upper.Sub(lower).Mul(free.Sigmoid())) },
		func(lower Expr) Expr { return lower.Add(free.Exp()) },
		func(upper Expr) Expr { return upper.Sub(free.Exp()) }, free)
	oneSided := func(Expr) Expr { return free }
	return value, s.byBounds(free, func(lower, upper Expr) Expr {
		return upper.Sub(lower).Log().Add(free.LogSigmoid()).Add(free.Neg().LogSigmoid())
	}, oneSided, oneSided, zero).Sum()
}

// Unconstrain is the inverse of [Support.Constrain].
func (s Support) Unconstrain(value Expr) Expr {
	switch s.Structure {
	case Circle:
		return autodiff.Concat(value.Cos().Reshape(-1), value.Sin().Reshape(-1))
	case Increasing:
		return s.fromIncreasing(value)
	case Simplex:
		return fromSimplex(value)
	case ZeroSum:
		return fromZeroSum(value)
	case UnitLength:
		return fromUnitLength(value)
	}
	if set, ok := matrixSets[s.Structure]; ok {
		if rank(value) < 2 {
			return refuse("Unconstrain", fmt.Errorf("the support is of matrices, but the value is %v", value.Shape()))
		}
		return each(value, 2, set.from)
	}
	above := func(lower Expr) Expr { return value.Sub(lower).Log() }
	below := func(upper Expr) Expr { return upper.Sub(value).Log() }
	return s.byBounds(value, func(lower, upper Expr) Expr { return above(lower).Sub(below(upper)) }, above, below, value)
}

// byBounds gives each element of like the formula for the bounds that it has.
func (s Support) byBounds(like Expr, both func(lower, upper Expr) Expr, lowerOnly, upperOnly func(bound Expr) Expr, neither Expr) Expr {
	lower, upper := s.ends()
	lower, upper = inEachRow(lower, like), inEachRow(upper, like)
	return ifFinite(lower, ifFinite(upper, both(lower, upper), lowerOnly(lower)), ifFinite(upper, upperOnly(upper), neither))
}

// ifFinite chooses by the elements of a bound. One that varies counts as finite, unless
// it was put together from parts of which some are infinite.
func ifFinite(bound, yes, no Expr) Expr {
	if !bound.IsConst() && !hasInfinitePart(bound) {
		return yes
	}
	return choose(bound.Abs().Less(infinity), yes, no)
}

func hasInfinitePart(x Expr) bool {
	return x.Err() == nil && slices.ContainsFunc(ir.All(nil, ir.Of(x)), func(n *ir.Node) bool {
		return n.Op == ir.Const && slices.ContainsFunc(n.Attrs.Data, func(v float64) bool { return math.IsInf(v, 0) })
	})
}

// choose is Where, but leaves out a branch that a constant condition never takes.
func choose(condition, yes, no Expr) Expr {
	switch {
	case unlessAll(condition, 1) == none:
		return yes
	case unlessAll(condition, 0) == none:
		return no
	}
	return autodiff.Where(condition, yes, no)
}

// ringWidth is the standard deviation of the radius in toAngles.
const ringWidth = 0.18

// toAngles reads angles from points in the plane, so that a sampler can pass
// through ±π. A normal ridge along the unit circle keeps the posterior proper and
// away from the origin, and leaves the angle's density as it is.
func toAngles(free Expr, shape autodiff.Shape) (value, logJacobian Expr) {
	x, y := free.Slice(0, shape.Size()), free.Slice(shape.Size(), autodiff.End)
	ring := normalLogDensity(x.Square().Add(y.Square()).Sqrt().Shift(-1), lift(ringWidth))
	return autodiff.Atan2(y, x).Reshape(shape...), ring.Sum()
}

// toIncreasing adds up positive gaps. Between two bounds the gaps are a simplex.
func (s Support) toIncreasing(free Expr) (value, logJacobian Expr) {
	switch {
	case s.Lower != none && s.Upper != none:
		gaps, logJacobian := toSimplex(free)
		span := s.Upper.Sub(s.Lower)
		return s.Lower.Add(span.Mul(runningSums(columns(gaps, 0, -1)))), logJacobian.Add(span.Log().Mul(free.Count()))
	case s.Lower != none:
		return s.Lower.Add(runningSums(free.Exp())), free.Sum()
	case s.Upper != none:
		return s.Upper.Sub(reversed(runningSums(free.Exp()))), free.Sum()
	}
	logGaps := columns(free, 1, autodiff.End)
	return runningSums(join(columns(free, 0, 1), logGaps.Exp())), logGaps.Sum()
}

func (s Support) fromIncreasing(value Expr) Expr {
	switch {
	case s.Lower != none && s.Upper != none:
		return fromSimplex(differences(join(asColumn(s.Lower, value), value, asColumn(s.Upper, value))))
	case s.Lower != none:
		return differences(join(asColumn(s.Lower, value), value)).Log()
	case s.Upper != none:
		return reversed(differences(join(value, asColumn(s.Upper, value)))).Log()
	}
	return join(columns(value, 0, 1), differences(value).Log())
}

// toZeroSum reflects the free numbers into the plane of vectors that sum to 0.
// It keeps lengths, so it treats all elements alike and has no Jacobian.
func toZeroSum(free Expr) Expr {
	n := float64(width(free) + 1)
	sum := rowTotals(free)
	return join(free.Sub(alongRows(sum.Scale(1/(n+math.Sqrt(n))), free)), asColumn(sum.Scale(-1/math.Sqrt(n)), free))
}

func fromZeroSum(value Expr) Expr {
	head := columns(value, 0, -1)
	return head.Sub(alongRows(column(value, -1).Scale(1/(1+math.Sqrt(float64(width(value))))), head))
}

// toSimplex is the softmax of a vector that sums to 0: the inverse of the
// isometric log-ratio transform.
func toSimplex(free Expr) (value, logJacobian Expr) {
	logs := toZeroSum(free).LogSoftmax()
	n := float64(width(logs))
	return logs.Exp(), logs.Shift(math.Log(n) / (2 * n)).Sum()
}

func fromSimplex(value Expr) Expr { return fromLogs(value.Log()) }

// fromLogs is fromSimplex of the softmax.
func fromLogs(logs Expr) Expr {
	return fromZeroSum(logs.Sub(alongRows(logs.RowSums().Scale(1/float64(width(logs))), logs)))
}

// extraFreedom keeps the radius in toUnitLength away from 0, as if there were so many more
// elements. A single element must pass through 0, and so gets none.
func extraFreedom(elements int) float64 { return float64(14 * min(1, elements-1)) }

// toUnitLength divides each vector by its length. That gets a chi distribution, which
// keeps the posterior proper and leaves the direction's density as it is.
func toUnitLength(free Expr) (value, logJacobian Expr) {
	square := free.Square().RowSums()
	logRadius := lift(extraFreedom(width(free)) / 2).MulOrZero(square.Log())
	return free.Div(alongRows(square.Sqrt(), free)), logRadius.Sub(square.Scale(0.5)).Sum()
}

func fromUnitLength(value Expr) Expr {
	return value.Scale(math.Sqrt(float64(width(value)) + extraFreedom(width(value))))
}
