package dist

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// HiddenMarkov is a sequence whose hidden state starts with the probabilities
// initial, moves from i to j with probability transition[i, j], and at each step
// gives a value of emissions[state]. Its density is the sum over all paths of
// states. [Distribution.LabelProbabilities] gives the states' probabilities.
//
// A vector is one sequence, and a matrix has a sequence in each row. If the
// emissions are multivariate, a matrix is one sequence with a row for each step.
// The emissions' arguments may differ by step.
func HiddenMarkov[I Arg](initial I, transition Expr, emissions ...Distribution) Distribution {
	params := []Param{{"initial", ProbabilityVector}, {"transition", simplex + matrix}}
	return combine("HiddenMarkov", params, []Expr{lift(initial), transition}, emissions, func(f *Family) error {
		h := hiddenMarkov{f}
		f.absorb(emissions)
		f.Rank, f.event, f.Support = emissions[0].Rank()+1, f.sequenceEvent, f.unitedSupport
		f.Check, f.LogDensity, f.newDrawer, f.labels, f.following = h.check, h.logDensity, h.newDrawer, h.labels, h.following
		if f.Rank > 2 {
			return errors.New("an emission must be a number or a vector")
		}
		return f.blend(emissions)
	})
}

type hiddenMarkov struct{ *Family }

func (h hiddenMarkov) check(p []Expr) error {
	if n := len(h.parts); width(p[0]) != n || !p[1].Shape().Equal(autodiff.Shape{n, n}) {
		return fmt.Errorf("there are %d emissions, but initial is %v and transition is %v", n, p[0].Shape(), p[1].Shape())
	}
	return nil
}

// eachSequence applies a recursion over states to each sequence in x.
func (h hiddenMarkov) eachSequence(x Expr, p []Expr, recursion func(initial, transition, logEmission Expr) Expr) []Expr {
	if rank(x) == h.Rank {
		emitted := h.partDensities(x, p)
		for k := range emitted {
			emitted[k] = emitted[k].Broadcast(x.Shape()[0])
		}
		return []Expr{recursion(p[0], p[1], autodiff.StackCols(emitted...))}
	}
	var results []Expr
	for row := range x.Shape()[0] {
		own := make([]Expr, len(p))
		for i, param := range h.Params {
			own[i] = p[i]
			if rank(p[i]) > param.Domain.rank() {
				own[i] = p[i].At(row)
			}
		}
		results = append(results, h.eachSequence(x.At(row), own, recursion)...)
	}
	return results
}

func (h hiddenMarkov) logDensity(x Expr, p []Expr) Expr {
	return autodiff.Concat(h.eachSequence(x, p, autodiff.MarkovLogSum)...).Reshape(x.Shape()[:rank(x)-h.Rank]...)
}

func (h hiddenMarkov) labels(x Expr, p []Expr) (Expr, error) {
	tables := h.eachSequence(x, p, autodiff.MarkovPosterior)
	for i, table := range tables {
		tables[i] = table.Reshape(-1)
	}
	return autodiff.Concat(tables...).Reshape(-1, len(h.parts)), nil
}

func (h hiddenMarkov) newDrawer(p []Expr, event autodiff.Shape) (drawer, error) {
	drawers, err := h.partDrawers(p, event[1:])
	states, size := len(h.parts), event[1:].Size()
	windows := make([]window, states)
	for k, c := range h.parts {
		windows[k] = c.window(c.args(p))
	}
	return func(r *rand.Rand, x []float64, p [][]float64) error {
		next := p[0]
		for t := range event[0] {
			k := categoryVariate(r, next)
			if err := drawers[k](r, x[t*size:][:size], windows[k].at(h.parts[k].values(p), t)); err != nil {
				return err
			}
			next = p[1][k*states:][:states]
		}
		return nil
	}, err
}
