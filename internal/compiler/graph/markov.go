package graph

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Markov returns the log of the sum, over all paths of a hidden Markov chain, of
// initial[s₀]·Π transition[sₜ₋₁, sₜ]·Π exp(logEmission[t, sₜ]). It also returns
// the probability of each state at each step, which is the gradient by logEmission.
func (g *Graph) Markov(initial, transition, logEmission *Node) (logSum, posterior *Node) {
	if logEmission.Len == 0 {
		return g.Scalar(0), logEmission
	}
	states := initial.Len
	steps := logEmission.Len / states
	logSum, gradients := g.WithGradient(Routine{
		Name: "hidden Markov model", Key: states, Cost: float64(steps * (5 + 2*states*states)), discards: true,
		Bind: func(out []float64, args [][]float64) func() {
			c := &markovChain{
				states: states, steps: steps, initial: args[0], transition: args[1], logEmission: args[2],
				emission: Buffer(steps * states), filtered: Buffer(steps * states), shift: Buffer(steps),
				now: Buffer(states + 32)[:states], next: Buffer(states + 32)[:states],
			}
			return func() {
				out[0] = c.forward()
				c.backward(out[1:][:states], out[1+states:][:states*states], out[1+states+states*states:])
			}
		},
	}, initial, transition, logEmission)
	return logSum, gradients[2]
}

// markovChain is the forward–backward algorithm. It works with probabilities,
// not their logs, and rescales only at the rare steps where they grow small.
type markovChain struct {
	states, steps                    int
	initial, transition, logEmission []float64

	emission  []float64 // exp(logEmission − shift)
	filtered  []float64 // the weight of all paths up to each step and state
	shift     []float64
	now, next []float64
}

func (c *markovChain) forward() float64 {
	steps, now, next := c.steps, c.now, c.next
	vec.Fill(c.shift, -math.MaxFloat64)
	for k := range c.states {
		vec.Max(c.shift, c.shift, c.logEmission[k*steps:])
	}
	for k := range c.states {
		vec.Sub(c.emission[k*steps:][:steps], c.logEmission[k*steps:], c.shift)
	}
	vec.Exp(c.emission, c.emission)

	total, emission, filtered := 0.0, c.emission, c.filtered
	for t := range steps {
		total = 0
		for k := range next {
			weight := c.reach(now, t, k) * emission[k*steps+t]
			next[k], filtered[k*steps+t], total = weight, weight, total+weight
		}
		if !(total > 1e-30 && total < 1e30) {
			total = c.rescale(now, next, t)
		}
		now, next = next, now
	}
	vec.Fill(c.now, 1/total)
	return math.Log(total) + vec.Sum(c.shift)
}

// reach returns the weight with which state k is entered at step t.
func (c *markovChain) reach(before []float64, t, k int) (weight float64) {
	if t == 0 {
		return c.initial[k]
	}
	for j, p := range c.transition[k*len(before):][:len(before)] {
		weight += before[j] * p
	}
	return weight
}

// rescale redoes a step with the shift that brings its heaviest state to 1. So
// a state that cannot be reached does not push the others to 0.
func (c *markovChain) rescale(before, after []float64, t int) (total float64) {
	c.shift[t] = -math.MaxFloat64
	for k := range after {
		after[k] = c.reach(before, t, k)
		c.shift[t] = max(c.shift[t], math.Log(after[k])+c.logEmission[k*c.steps+t])
	}
	for k := range after {
		at := k*c.steps + t
		c.emission[at] = math.Exp(min(c.logEmission[at]-c.shift[t], 700))
		after[k] *= c.emission[at]
		c.filtered[at], total = after[k], total+after[k]
	}
	return total
}

// backward runs forward in reverse. It turns each emission into the derivative
// by the weight that enters its state.
func (c *markovChain) backward(byInitial, byTransition, byLogEmission []float64) {
	steps, states, later, entering := c.steps, c.states, c.now, c.next
	transition, emission, filtered := c.transition, c.emission, c.filtered
	for t := steps - 1; t >= 0; t-- {
		for k, derivative := range later {
			at := k*steps + t
			entering[k] = min(derivative*emission[at], 1e300) // finite, for transitions of 0
			emission[at], byLogEmission[at] = entering[k], derivative*filtered[at]
		}
		for j := range later {
			sum := 0.0
			for k, derivative := range entering {
				sum += transition[k*states+j] * derivative
			}
			later[j] = sum
		}
	}
	copy(byInitial, entering)
	for i := range byTransition {
		byTransition[i] = vec.Dot(filtered[i%states*steps:][:steps-1], emission[i/states*steps+1:])
	}
}
