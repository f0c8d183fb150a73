package trace

import (
	"fmt"
	"slices"
)

// Trace is a read-only set of chains of draws. A nil *Trace has no chains, and
// asking it for draws gives an error.
type Trace struct {
	schema
	chains     []chain
	incomplete bool
	warmup     *Trace
}

// chain is a view of recorded draws: draw i is recorded draw first + i·step.
type chain struct {
	blocks             []block
	first, step, draws int
	work               Work
}

// Variables describes the variables, in the order of their values in a draw.
func (t *Trace) Variables() []Variable {
	if t == nil {
		return nil
	}
	return cloneVariables(t.variables)
}

// Priors describes the top-level priors.
func (t *Trace) Priors() []Prior {
	if t == nil {
		return nil
	}
	return clonePriors(t.priors)
}

// Width returns the number of values in a draw.
func (t *Trace) Width() int {
	if t == nil {
		return 0
	}
	return t.width
}

// NumChains returns the number of chains, empty ones included.
func (t *Trace) NumChains() int {
	if t == nil {
		return 0
	}
	return len(t.chains)
}

// Lengths returns the number of draws in each chain.
func (t *Trace) Lengths() []int {
	return perChain(t, func(c *chain) int { return c.draws })
}

// Len returns the number of draws in all chains together.
func (t *Trace) Len() int {
	total := 0
	for c := range t.NumChains() {
		total += t.chains[c].draws
	}
	return total
}

// Work returns what each chain cost to run.
func (t *Trace) Work() []Work {
	return perChain(t, func(c *chain) Work { return c.work })
}

// Warmup returns the draws of warm-up, or nil if the sampler did not keep them.
// They are not from the posterior, and the chains may differ in length.
func (t *Trace) Warmup() *Trace {
	if t == nil {
		return nil
	}
	return t.warmup
}

// Incomplete reports whether the run stopped before every chain had the draws
// that were asked for.
func (t *Trace) Incomplete() bool { return t != nil && t.incomplete }

// HasStats reports whether the draws came with sampler statistics.
func (t *Trace) HasStats() bool { return t != nil && t.hasStats }

// String gives the trace's size.
func (t *Trace) String() string {
	s := fmt.Sprintf("trace of %d values a draw, with chains of %v draws", t.Width(), t.Lengths())
	if t.Incomplete() {
		s += " (incomplete)"
	}
	return s
}

// Burn returns the trace without the first n draws of each chain. Warm-up is
// not among them, so this is seldom needed. The draws are not copied.
func (t *Trace) Burn(n int) (*Trace, error) {
	if n < 0 {
		return nil, fmt.Errorf("trace: cannot burn %d draws; want 0 or more", n)
	}
	return t.view(func(c *chain) {
		dropped := min(n, c.draws)
		c.first += dropped * c.step
		c.draws -= dropped
	})
}

// Thin returns draws 0, k, 2k, ... of each chain. The draws are not copied.
func (t *Trace) Thin(k int) (*Trace, error) {
	if k < 1 {
		return nil, fmt.Errorf("trace: cannot thin by %d; want 1 or more", k)
	}
	return t.view(func(c *chain) {
		if k >= c.draws {
			c.draws = min(c.draws, 1)
			return
		}
		c.step *= k
		c.draws = (c.draws + k - 1) / k
	})
}

func (t *Trace) view(narrow func(*chain)) (*Trace, error) {
	if t == nil {
		return nil, errNoTrace
	}
	v := *t
	v.chains = slices.Clone(t.chains)
	for c := range v.chains {
		narrow(&v.chains[c])
	}
	return &v, nil
}

func perChain[T any](t *Trace, get func(*chain) T) []T {
	out := make([]T, t.NumChains())
	for c := range out {
		out[c] = get(&t.chains[c])
	}
	return out
}
