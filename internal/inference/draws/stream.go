package draws

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/trace"
)

// A Stream is a [trace.Source] of values that are computed as they are read. It has no
// priors and no statistics.
type Stream struct {
	// Holds describes a draw, and Chains has the number of draws in each chain.
	Holds  []trace.Variable
	Chains []int
	// Each calls visit with the values of each draw of a chain.
	Each func(chain int, visit func(values []float64) error) error
}

// Select returns some of the variables of a source, given their places in order.
func Select(source trace.Source, places ...int) Stream {
	s := Stream{Chains: source.Lengths()}
	var spans [][2]int
	first := 0
	for at, v := range source.Variables() {
		if slices.Contains(places, at) {
			s.Holds = append(s.Holds, v)
			spans = append(spans, [2]int{first, first + v.Size()})
		}
		first += v.Size()
	}
	s.Each = func(chain int, visit func([]float64) error) error {
		var values []float64
		return source.EachDraw(chain, func(d trace.Draw) error {
			values = values[:0]
			for _, span := range spans {
				values = append(values, d.Values[span[0]:span[1]]...)
			}
			return visit(values)
		})
	}
	return s
}

// Variables describes the values of a draw.
func (s Stream) Variables() []trace.Variable { return slices.Clone(s.Holds) }

// Lengths returns the number of draws in each chain.
func (s Stream) Lengths() []int { return slices.Clone(s.Chains) }

// Incomplete reports whether some chain is shorter than another.
func (s Stream) Incomplete() bool { return len(slices.Compact(s.Lengths())) > 1 }

// Work returns no work for each chain.
func (s Stream) Work() []trace.Work { return make([]trace.Work, len(s.Chains)) }

// Priors returns nil.
func (Stream) Priors() []trace.Prior { return nil }

// HasStats returns false.
func (Stream) HasStats() bool { return false }

// Stats returns [trace.ErrNoStats].
func (Stream) Stats(int) ([]trace.Stats, error) { return nil, trace.ErrNoStats }

// EachDraw implements [trace.Source].
func (s Stream) EachDraw(chain int, visit func(trace.Draw) error) error {
	return s.Each(chain, func(values []float64) error { return visit(trace.Draw{Values: values}) })
}
