package naive

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// ode solves afresh for each row, with no control of the error. It suits smooth, mild systems.
func (s scope) ode(n *ir.Node) array {
	p := ir.SplitODE(n, n.Args)
	times, doses := s.eval(p.Times).elements, s.doses(n)
	initial := s.eval(p.Initial)
	solution := array{shape: []int{len(times), initial.shape[len(initial.shape)-1]}}
	for row, end := range times {
		subject := int(s.eval(p.Subject).at(row).Value)
		rate := s.rateOf(p, subject)
		now, y := s.eval(p.Start).at(), slices.Clone(initial.elements)
		if len(initial.shape) == 2 {
			y = initial.part(0, subject).elements
		}
		for _, d := range doses {
			if (d.subject == subject || d.subject < 0) && d.time.Value < end.Value {
				y, now = advance(rate, y, now, d.time), d.time
				y[d.state] = y[d.state].add(d.amount)
			}
		}
		solution.elements = append(solution.elements, advance(rate, y, now, end)...)
	}
	return solution
}

type dose struct {
	time, amount   Dual
	subject, state int
}

// doses lists those of an ODE by time.
func (s scope) doses(n *ir.Node) (all []dose) {
	for k, d := range ir.SplitODE(n, n.Args).Doses {
		time, amount, subject := s.eval(d.Time), s.eval(d.Amount), s.eval(d.Subject)
		count := 1
		for _, length := range slices.Concat(time.shape, amount.shape, subject.shape) {
			count = length
		}
		for i := range count {
			all = append(all, dose{time.at(i), amount.at(i), int(subject.at(i).Value), n.Solver().Dosed[k]})
		}
	}
	slices.SortStableFunc(all, func(a, b dose) int { return cmp.Compare(a.time.Value, b.time.Value) })
	return all
}

type rateFunc func(t Dual, y []Dual) []Dual

func (s scope) rateOf(p ir.ODEParts[*ir.Node], subject int) rateFunc {
	return func(t Dual, y []Dual) []Dual {
		inner := scope{s.outside, maps.Clone(s.inStep)}
		inner.inStep[p.Time], inner.inStep[p.State] = scalar(t), vector(y)
		for i, row := range p.Rows {
			inner.inStep[row] = s.eval(p.Inputs[i]).part(0, subject)
		}
		return inner.eval(p.Rate).elements
	}
}

// advance takes equal steps of at most ¼, each by Richardson extrapolation of the midpoint rule to order 12.
func advance(rate rateFunc, y []Dual, from, to Dual) []Dual {
	steps := 1 + math.Floor(4*(to.Value-from.Value))
	width := to.sub(from).scale(1 / steps)
	substeps := []float64{2, 4, 6, 8, 10, 12}
	for step := range int(steps) {
		next := make([]Dual, len(y))
		for _, count := range substeps {
			weight := 1.0
			for _, other := range substeps {
				if other != count {
					weight *= count * count / (count*count - other*other)
				}
			}
			next = addMultiple(next, constant(weight), midpoint(rate, y, from.add(width.scale(float64(step))), width.scale(1/count), int(count)))
		}
		y = next
	}
	return y
}

func midpoint(rate rateFunc, y []Dual, t, h Dual, steps int) []Dual {
	before, now := y, addMultiple(y, h, rate(t, y))
	for k := 1; k < steps; k++ {
		before, now = now, addMultiple(before, h.scale(2), rate(t.add(h.scale(float64(k))), now))
	}
	return now
}

func addMultiple(y []Dual, factor Dual, x []Dual) []Dual {
	sum := make([]Dual, len(y))
	for i := range sum {
		sum[i] = y[i].add(factor.mul(x[i]))
	}
	return sum
}
