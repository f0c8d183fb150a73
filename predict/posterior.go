package predict

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A posterior is the draws of a model's unknowns alone, in the model's order: a
// [trace.Trace], or a view of draws that are too many to copy.
type posterior interface {
	Lengths() []int
	Len() int
	NumChains() int
	Incomplete() bool
	Width() int
	EachDraw(chain int, visit func(trace.Draw) error) error
}

// mostCopied is the number of values in all draws past which they stay where they are (512 MiB).
var mostCopied = 1 << 26

// A view picks variables from a source, at one draw in each step.
type view struct {
	source    trace.Source
	variables []trace.Variable
	starts    []int // of the variables, in the source
	step      int
}

func (v view) Lengths() []int {
	lengths := slices.Clone(v.source.Lengths())
	for c, length := range lengths {
		lengths[c] = (length + v.step - 1) / v.step
	}
	return lengths
}

func (v view) Len() (count int) {
	for _, length := range v.Lengths() {
		count += length
	}
	return count
}

func (v view) NumChains() int { return len(v.source.Lengths()) }

func (v view) Incomplete() bool {
	lengths := v.source.Lengths()
	return slices.Min(lengths) < slices.Max(lengths)
}

func (v view) Width() int { return computed{variables: v.variables}.width() }

func (v view) EachDraw(chain int, visit func(trace.Draw) error) error {
	row, seen := make([]float64, v.Width()), 0
	return v.source.EachDraw(chain, func(d trace.Draw) error {
		seen++
		if (seen-1)%v.step != 0 {
			return nil
		}
		rest := row
		for k, variable := range v.variables {
			rest = rest[copy(rest, d.Values[v.starts[k]:][:variable.Size()]):]
		}
		d.Values = row
		return visit(d)
	})
}

// settled returns a copy in memory, unless that would be large and the source can be read again.
func (v view) settled() (posterior, error) {
	if _, lasts := v.source.(trace.Draws); lasts && v.Width() > mostCopied/v.Len() {
		return v, nil
	}
	return v.copied()
}

func (v view) copied() (*trace.Trace, error) {
	recorder, err := trace.NewRecorder(trace.Layout{Variables: v.variables, Chains: v.NumChains(), Draws: slices.Max(v.Lengths())})
	for c := 0; c < v.NumChains() && err == nil; c++ {
		err = v.EachDraw(c, func(d trace.Draw) error { return recorder.Chain(c).Append(d.Values, nil, trace.Stats{}) })
	}
	if err != nil {
		return nil, err
	}
	return recorder.Trace(), nil
}

// thinned returns at most so many draws, evenly spaced, but at least one from each chain.
func thinned(draws posterior, most int) (posterior, error) {
	if most >= draws.Len() {
		return draws, nil
	}
	each := max(1, most/draws.NumChains())
	step := (slices.Max(draws.Lengths()) + each - 1) / each
	if v, ok := draws.(view); ok {
		v.step *= step
		return v.settled()
	}
	return draws.(*trace.Trace).Thin(step)
}

// inMemory returns the draws, thinned if they were too many to copy.
func inMemory(draws posterior) (*trace.Trace, error) {
	if copied, ok := draws.(*trace.Trace); ok {
		return copied, nil
	}
	draws, err := thinned(draws, mostCopied/draws.Width())
	if err != nil {
		return nil, err
	}
	if v, ok := draws.(view); ok {
		return v.copied()
	}
	return draws.(*trace.Trace), nil
}

// eachDraw reads the draws of a chain into one slice, and calls visit after each.
func eachDraw(draws posterior, chain int, draw []float64, visit func() error) error {
	lengths := draws.Lengths()
	if chain < 0 || chain >= len(lengths) {
		return failure.Errorf("predict", "no chain %d among %d, counted from 0", chain, len(lengths))
	}
	copied, ok := draws.(*trace.Trace)
	if !ok {
		return draws.EachDraw(chain, func(d trace.Draw) error {
			copy(draw, d.Values)
			return visit()
		})
	}
	for i := range lengths[chain] {
		_ = copied.ReadDraw(draw, chain, i) // the place and width are the trace's own
		if err := visit(); err != nil {
			return err
		}
	}
	return nil
}
