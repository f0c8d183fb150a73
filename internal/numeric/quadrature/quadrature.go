// Package quadrature integrates a function of one variable by double-exponential rules.
//
// A change of variable x(t) makes the integrand fall off as exp(−exp |t|), whatever it does at
// the limits. The trapezoid rule in t then doubles its digits each time that its step is halved.
package quadrature

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const (
	// Levels count the halvings of a step of 1.
	minLevel, maxLevel = 3, 13
	// reach is the t beyond which the nodes underflow or overflow.
	reach = 6.1
	// tail is the t beyond which an integrand may overflow, or meet its singularity by rounding.
	tail = 3
)

// Node is a point of a rule.
type Node struct {
	X float64
	// ToLimit is the nearer limit minus X, without the rounding of X. It is NaN if a limit is infinite.
	ToLimit float64
	Weight  float64
}

// Integrand returns the values of several functions, in a slice that the next call may overwrite.
type Integrand func(x, toLimit float64) []float64

// Integrate returns the integrals from a to b, for a < b, and the rule that gave them. Each is within
// tolerance times the integral of its absolute value. They are nil if that cannot be reached.
// An infinite range that holds 0 is split there.
func Integrate(f Integrand, a, b, tolerance float64) (integrals []float64, rule []Node) {
	if !(a < 0 && b > 0 && math.IsInf(b-a, 0)) {
		return refine(f, a, b, tolerance)
	}
	integrals, rule = refine(f, a, 0, tolerance)
	above, more := refine(f, 0, b, tolerance)
	if integrals == nil || above == nil {
		return nil, nil
	}
	for k := range integrals {
		integrals[k] += above[k]
	}
	return integrals, append(rule, more...)
}

// nodeAt returns x(t), with the weight x'(t).
func nodeAt(t, a, b float64) Node {
	u, slope := math.Pi/2*math.Sinh(t), math.Pi/2*math.Cosh(t)
	switch {
	case math.IsInf(b, 1):
		return Node{a + math.Exp(u), math.NaN(), slope * math.Exp(u)}
	case math.IsInf(a, -1):
		return Node{b - math.Exp(u), math.NaN(), slope * math.Exp(u)}
	}
	share := 1 / (1 + math.Exp(2*math.Abs(u))) // of the range, between x and the nearer limit
	gap := (b - a) * share
	weight := 2 * slope * gap * (1 - share)
	if t < 0 {
		return Node{a + gap, -gap, weight}
	}
	return Node{b - gap, gap, weight}
}

// sums are those of the trapezoid rule, before the step is applied.
type sums struct {
	signed, absolute []float64
	rule             []Node
}

// add takes in the nodes from first outwards, and reports whether the integrand is finite where it must be.
func (s *sums) add(f Integrand, a, b, first, stride float64) bool {
	for t := first; math.Abs(t) <= reach; t += stride {
		node := nodeAt(t, a, b)
		values := f(node.X, node.ToLimit)
		if slices.ContainsFunc(values, func(v float64) bool { return !vec.Finite(v * node.Weight) }) {
			return math.Abs(t) >= tail
		}
		if s.signed == nil {
			s.signed = make([]float64, len(values))
			s.absolute = make([]float64, len(values))
		}
		for k, v := range values {
			s.signed[k] += node.Weight * v
			s.absolute[k] += node.Weight * math.Abs(v)
		}
		s.rule = append(s.rule, node)
	}
	return true
}

func refine(f Integrand, a, b, tolerance float64) (integrals []float64, rule []Node) {
	var s sums
	if !s.add(f, a, b, 0, 1) || !s.add(f, a, b, -1, -1) {
		return nil, nil
	}
	integrals = slices.Clone(s.signed)
	for level := 1; level <= maxLevel; level++ {
		step := math.Ldexp(1, -level)
		if !s.add(f, a, b, step, 2*step) || !s.add(f, a, b, -step, -2*step) {
			break
		}
		settled := level >= minLevel
		for k, sum := range s.signed {
			settled = settled && math.Abs(step*sum-integrals[k]) <= tolerance*step*s.absolute[k]
			integrals[k] = step * sum
		}
		if settled {
			for i := range s.rule {
				s.rule[i].Weight *= step
			}
			return integrals, s.rule
		}
	}
	return nil, nil
}
