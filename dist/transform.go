package dist

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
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
	case s.Structure == CorrelationFactor:
		return autodiff.Shape{value[0] * (value[0] - 1) / 2}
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
	case CorrelationFactor:
		return toCorrelationFactor(free, shape.Size())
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
	case CorrelationFactor:
		return fromCorrelationFactor(value)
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

// ifFinite chooses by the elements of a bound. One that varies counts as finite.
func ifFinite(bound, yes, no Expr) Expr {
	if !bound.IsConst() {
		return yes
	}
	return choose(bound.Abs().Less(infinity), yes, no)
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

// toCorrelationFactor takes the tanh of each free number as a partial
// correlation. What is left of a row's length is kept as a sum of log sech, which
// cannot cancel to 0 or below as 1 − Σ L² can.
func toCorrelationFactor(free Expr, elements int) (value, logJacobian Expr) {
	size := int(math.Sqrt(float64(elements)))
	source := slices.Repeat([]int{free.Shape().Size()}, elements)
	for k, at := range belowDiagonal(size) {
		source[at] = k
	}
	spread := func(x Expr) Expr { return autodiff.Concat(x, zero).Gather(lift(source)).Reshape(size, size) }
	logSech := free.LogAddExp(free.Neg()).Neg().Shift(math.Ln2)
	logLeft := spread(logSech).MatMul(triangle(size, Expr.Less))
	return spread(free.Tanh()).AddDiag(one).Mul(logLeft.Exp()), logSech.Sum().Scale(2).Add(logLeft.Dot(triangle(size, Expr.Greater)))
}

func fromCorrelationFactor(value Expr) Expr {
	size := width(value)
	sinh := value.Div(value.Square().MatMul(triangle(size, Expr.Greater)).Sqrt()).Reshape(-1).Gather(lift(belowDiagonal(size)))
	magnitude := sinh.Abs().Add(sinh.Square().Shift(1).Sqrt()).Log()
	return autodiff.Where(sinh.Less(zero), magnitude.Neg(), magnitude)
}

// belowDiagonal lists the positions under the diagonal of a matrix, row by row.
func belowDiagonal(size int) []int {
	var positions []int
	for i := range size {
		for j := range i {
			positions = append(positions, i*size+j)
		}
	}
	return positions
}
