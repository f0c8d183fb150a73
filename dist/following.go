package dist

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// Rows returns the distribution of rows [from, to) of a value whose rows are
// independent.
func (d Distribution) Rows(from, to int) Distribution {
	if d.Err() != nil {
		return d
	}
	args := d.Args()
	for i, param := range d.family.Params {
		if batch, _ := param.split(args[i]); len(batch) > 0 {
			args[i] = args[i].Slice(from, to)
		}
	}
	return d.family.New(args...)
}

// isSeries reports whether an observation is a sequence in time, as for [AR],
// [GaussianRandomWalk] and [HiddenMarkov].
func (d Distribution) isSeries() bool { return d.Err() == nil && d.family.following != nil }

// following returns the distribution of the rest of a series, given its first
// steps. Arguments that differ by step must cover both parts.
func (d Distribution) following(past Expr) Distribution {
	switch {
	case d.Err() != nil:
		return d
	case past.Err() != nil:
		return failed("Following", past.Err())
	case !d.isSeries():
		return failed("Following", fmt.Errorf("%s is not a series", d.Name()))
	case rank(past) < d.Rank() || past.Shape().Size() == 0:
		return failed("Following", fmt.Errorf("%v is not the start of a series of %s", past.Shape(), d.Name()))
	}
	return d.family.following(past, d.args)
}

func (s series) following(past Expr, p []Expr) Distribution {
	constant, rho, sigma := s.coefficients(p)
	if err := s.needLength(width(past), width(rho)); err != nil {
		return failed("Following", err)
	}
	return continuedSeries.New(constant, rho, sigma, columns(past, width(past)-width(rho), width(past)))
}

// continuedSeries is an autoregression whose latest values are given.
var continuedSeries = &Family{
	Name:   "AR",
	Params: []Param{{"constant", Real}, {"rho", RealVector | orScalar}, {"sigma", Positive}, {"latest values", RealVector}},
	Rank:   1,
	LogDensity: func(x Expr, p []Expr) Expr {
		return series{part{flat, 3}}.logDensity(join(inEachRow(p[3], x), x), p[:3])
	},
	event: func([]Expr) (autodiff.Shape, error) { return autodiff.Shape{anyLength}, nil },
	newDrawer: func(p []Expr, event autodiff.Shape) (drawer, error) {
		path := make([]float64, width(p[3])+event[0])
		return func(r *rand.Rand, x []float64, p [][]float64) error {
			known := copy(path, p[3])
			recur(r, path, p[0][0], p[1], p[2][0])
			copy(x, path[known:])
			return nil
		}, nil
	},
}

// following starts from the filtered probabilities of the last state, moved on a step.
func (h hiddenMarkov) following(past Expr, p []Expr) Distribution {
	steps := past.Shape()[rank(past)-h.Rank]
	before, after := slices.Clone(p), slices.Clone(p)
	for _, c := range h.parts {
		for i, param := range c.Params {
			if batch, _ := param.split(p[c.from+i]); len(batch) > 0 {
				step := autodiff.Axis(len(batch) - 1)
				before[c.from+i] = p[c.from+i].SliceAlong(step, 0, steps)
				after[c.from+i] = p[c.from+i].SliceAlong(step, steps, autodiff.End)
			}
		}
	}
	next := h.eachSequence(past, before, func(initial, transition, logEmission Expr) Expr {
		return autodiff.MarkovPosterior(initial, transition, logEmission).At(-1).MatMul(transition)
	})
	after[0] = autodiff.Concat(next...).Reshape(append(past.Shape()[:rank(past)-h.Rank], len(h.parts))...)
	return h.New(after...)
}
