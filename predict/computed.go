package predict

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/trace"
)

// computed is what draws that are made as they are read share as a [trace.Source].
type computed struct {
	variables []trace.Variable
	draws     posterior
}

// Variables describes the values of a draw. Do not change their dimensions.
func (c computed) Variables() []trace.Variable { return slices.Clone(c.variables) }

// Lengths returns the number of draws in each chain.
func (c computed) Lengths() []int { return c.draws.Lengths() }

// Len returns the number of draws in all chains together.
func (c computed) Len() int { return c.draws.Len() }

// Incomplete reports whether some chain of the posterior is shorter than another.
func (c computed) Incomplete() bool { return c.draws.Incomplete() }

// Priors returns nil.
func (computed) Priors() []trace.Prior { return nil }

// Work returns no work for each chain.
func (c computed) Work() []trace.Work { return make([]trace.Work, c.draws.NumChains()) }

// HasStats returns false.
func (computed) HasStats() bool { return false }

// Stats returns [trace.ErrNoStats].
func (computed) Stats(int) ([]trace.Stats, error) { return nil, trace.ErrNoStats }

func (c computed) width() (width int) {
	for _, v := range c.variables {
		width += v.Size()
	}
	return width
}
