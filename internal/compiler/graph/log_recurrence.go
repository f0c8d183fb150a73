package graph

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A mixture is Σ exp(state[j] + weights[j]), or the log of that. A state that it lacks has a nil weight.
type mixture struct {
	weights []*Node
	logged  bool
}

// logLinear returns nil unless the step is that of the forward algorithm: next[k] = log Σ exp(state[j] + W[k][j]).
func (r *recurrence) logLinear(g *Graph) *shortcut {
	if g.Literal || r.backward || len(r.holes) < 2 ||
		!slices.ContainsFunc(r.core, func(n *Node) bool { return n.Is(frozen) || n.Is(LogAddExp) }) {
		return nil
	}
	r = r.unshifted(g)
	mixtures := map[*Node]mixture{}
	for j, hole := range r.holes {
		mixtures[hole] = mixture{make([]*Node, len(r.holes)), true}
		mixtures[hole].weights[j] = g.Scalar(0)
	}
	for _, n := range r.core {
		other := n.Args[len(n.Args)-1]
		a, b := mixtures[n.Args[0]], mixtures[other]
		if a.weights == nil {
			a, b, other = b, a, n.Args[0]
		}
		switch both := b.weights != nil; {
		case n.Is(Exp) && a.logged, n.Is(Log) && !a.logged:
			mixtures[n] = mixture{a.weights, !a.logged}
		case n.Is(Add) && a.logged && !both:
			mixtures[n] = a.shifted(g, other)
		case n.Is(Add) && both && !a.logged && !b.logged, n.Is(LogAddExp) && a.logged && b.logged:
			mixtures[n] = a.plus(g, b)
		default:
			return nil
		}
	}
	var weights []*Node
	for _, next := range r.next {
		if !mixtures[next].logged {
			return nil
		}
		for _, weight := range mixtures[next].weights {
			if weight == nil {
				weight = g.Scalar(math.Inf(-1))
			}
			weights = append(weights, g.Broadcast(weight, r.steps))
		}
	}
	return &shortcut{weights, 2 * float64(len(weights)), func(out []float64, initial, weights [][]float64) func() bool {
		return newLogRecurrence(out, initial, weights).run
	}}
}

// unshifted returns the recurrence without the shifts that keep its exps from overflowing.
func (r *recurrence) unshifted(g *Graph) *recurrence {
	values := r.leaves(slices.Concat(r.holes, r.frontier))
	for _, n := range r.core {
		values[n] = g.Scalar(0)
		if !n.Is(frozen) {
			values[n] = g.Apply(n.Fn, mapped(n.Args, func(arg *Node) *Node { return values[arg] })...)
		}
	}
	return newRecurrence(r.steps, false, r.holes, mapped(r.next, func(n *Node) *Node { return values[n] }))
}

func (m mixture) shifted(g *Graph, by *Node) mixture {
	return mixture{mapped(m.weights, func(weight *Node) *Node {
		if weight == nil {
			return nil
		}
		return g.Add(weight, by)
	}), m.logged}
}

func (m mixture) plus(g *Graph, other mixture) mixture {
	sum := mixture{slices.Clone(m.weights), m.logged}
	for j, weight := range other.weights {
		if sum.weights[j] == nil {
			sum.weights[j] = weight
		} else if weight != nil {
			sum.weights[j] = g.Apply(LogAddExp, sum.weights[j], weight)
		}
	}
	return sum
}

// A logRecurrence runs the forward algorithm on probabilities in place of their logs. So its exps
// and logs are vector work, and a step has only products and sums to wait for.
type logRecurrence struct {
	states, steps int
	initial       [][]float64
	weights       [][]float64 // W, row after row
	out           []float64

	// exp W[k][j] is transitions[k][j]·emissions[k]·exp(peak), and each of the two factors is at most 1.
	transitions, emissions []float64
	tops, peaks            []float64 // the largest weight of each row, and of all
	offsets                []float64 // the log of what the probabilities have been divided by
	now, next              []float64
}

func newLogRecurrence(out []float64, initial, weights [][]float64) *logRecurrence {
	states, steps := len(initial), len(weights[0])
	return &logRecurrence{
		states: states, steps: steps, initial: initial, weights: weights, out: out,
		transitions: Buffer(states * states * steps), emissions: Buffer(states * steps),
		tops: Buffer(states * steps), peaks: Buffer(steps), offsets: Buffer(steps),
		now: Buffer(states + 32)[:states], next: Buffer(states + 32)[:states],
	}
}

// run reports false if a state is so unlikely at some step that what has underflowed could matter.
func (r *logRecurrence) run() bool {
	r.exponentiate()
	if !r.multiply() {
		return false
	}
	vec.Log(r.out, r.out)
	vec.Add(r.out, r.out, r.tops)
	for state := range slices.Chunk(r.out, r.steps) {
		vec.Add(state, state, r.offsets)
	}
	return true
}

func (r *logRecurrence) exponentiate() {
	series := func(all []float64, i int) []float64 { return all[i*r.steps:][:r.steps] }
	vec.Fill(r.peaks, math.Inf(-1))
	for k := range r.states {
		top, row := series(r.tops, k), r.weights[k*r.states:][:r.states]
		copy(top, row[0])
		for _, weight := range row[1:] {
			vec.Max(top, top, weight)
		}
		for j, weight := range row {
			vec.Sub(series(r.transitions, k*r.states+j), weight, top)
		}
		vec.Max(r.peaks, r.peaks, top)
	}
	for k := range r.states {
		vec.Sub(series(r.emissions, k), series(r.tops, k), r.peaks)
	}
	vec.Exp(r.transitions, r.transitions)
	vec.Exp(r.emissions, r.emissions)
}

// multiply stores the weight with which each state is reached. Underflow loses under 1e-308 of a
// probability. One rescaling magnifies that by at most 1/least, which leaves it far below least.
func (r *logRecurrence) multiply() bool {
	const least = 1e-100
	steps, now, next := r.steps, r.now, r.next
	offset := math.Inf(-1)
	for _, state := range r.initial {
		offset = max(offset, state[0])
	}
	for j, state := range r.initial {
		now[j] = vec.ScalarExp(state[0] - offset)
	}
	for t := range steps {
		total, at := 0.0, t
		for k := range next {
			reached := 0.0
			for _, p := range now {
				reached += p * r.transitions[at]
				at += steps
			}
			if !(reached > least) {
				return false
			}
			r.out[k*steps+t] = reached
			next[k] = reached * r.emissions[k*steps+t]
			total += next[k]
		}
		r.offsets[t] = offset
		offset += r.peaks[t]
		if !(total > 1e-10 && total < 1e10) {
			for k := range next {
				next[k] /= total
			}
			offset += vec.ScalarLog(total)
		}
		now, next = next, now
	}
	return true
}
