package diagnostics

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Sensitivity says how much one element's posterior owes to the priors and to
// the data.
type Sensitivity struct {
	Name string
	// Prior and Likelihood are the power-scaling sensitivities of Kallioinen,
	// Paananen, Bürkner and Vehtari (2023): how fast the posterior changes as the
	// top-level priors, or the likelihood, are raised to a power near 1. Under
	// 0.05 is negligible. Their Monte Carlo noise grows with the size of the model.
	Prior, Likelihood float64
	// OwnPrior is the sensitivity to the prior of the element's variable alone, which
	// is what findings quote. It is NaN unless that is a top-level prior. Prior leaves
	// out arrays that look like non-centred effects, but this does not.
	OwnPrior float64
	// Contraction is 1 - posterior variance / prior variance. It is NaN unless
	// the element has a top-level prior with a finite sd.
	Contraction float64
}

// component is a part of the log posterior at each draw, less its mean.
type component struct {
	deviations     []float64
	mean, variance float64
}

// newComponent overwrites the values.
func newComponent(values []float64) component {
	n := float64(len(values))
	mean := vec.Sum(values) / n
	vec.Affine(values, 1, values, -mean)
	return component{deviations: values, mean: mean, variance: vec.Dot(values, values) / n}
}

// response is how an element's posterior changes with the power of a component.
type response struct {
	sensitivity float64
	noise       float64 // the sensitivity that one draw would show by chance
	shift       float64 // the derivative of the mean
}

// powerScaler measures responses. Raising a component c to the power 1+e moves
// the distribution function P by e·D, where D(x) = E[(c - mean c)·1(draw <= x)].
// So the cumulative Jensen-Shannon distance, per unit of log2(power), tends to
//
//	sqrt(ln 2/8 · ∫D²/P dx / ∫P dx),
//
// which needs no importance weights. The sensitivity is the larger of this and
// the same for the negated draws.
type powerScaler struct {
	share, overShare, overRest []float64 // P, 1/P and 1/(1-P) at each gap between draws
	gaps, scratch              []float64
	moves                      [3][]float64 // n·D
}

func newPowerScaler(draws int) *powerScaler {
	buffer := func() []float64 { return make([]float64, draws-1) }
	p := &powerScaler{buffer(), buffer(), buffer(), buffer(), buffer(), [3][]float64{buffer(), buffer(), buffer()}}
	for i := range p.share {
		p.share[i] = float64(i+1) / float64(draws)
	}
	vec.ScalarDiv(p.overShare, 1, p.share)
	vec.Affine(p.overRest, -1, p.share, 1)
	vec.ScalarDiv(p.overRest, 1, p.overRest)
	return p
}

// respond takes three components at once because their running sums overlap in
// the processor.
func (p *powerScaler) respond(sorted []mixing.Entry, components [3]component) (responses [3]response) {
	n := len(p.gaps)
	gaps, moveA, moveB, moveC := p.gaps, p.moves[0][:n], p.moves[1][:n], p.moves[2][:n]
	a := components[0].deviations
	b, c := components[1].deviations[:len(a)], components[2].deviations[:len(a)]
	var sumA, sumB, sumC float64
	previous := sorted[0]
	for i, e := range sorted[1:][:n] {
		sumA, sumB, sumC = sumA+a[previous.Place], sumB+b[previous.Place], sumC+c[previous.Place]
		gaps[i], moveA[i], moveB[i], moveC[i] = e.Value-previous.Value, sumA, sumB, sumC
		previous = e
	}

	const factor = math.Ln2 / 8
	below := vec.Dot(gaps, p.share)
	above := sorted[n].Value - sorted[0].Value - below
	for k, move := range p.moves {
		vec.ScaledMul(p.scratch, 1/float64(n+1), gaps, move)
		shift := -vec.Sum(p.scratch)
		vec.ScaledMul(p.scratch, 1/float64(n+1), p.scratch, move)
		responses[k] = response{
			sensitivity: math.Sqrt(factor * max(vec.Dot(p.scratch, p.overShare)/below, vec.Dot(p.scratch, p.overRest)/above)),
			// Without dependence D is a Brownian bridge, of variance Var(c)·P(1-P).
			noise: math.Sqrt(factor * components[k].variance * max(above/below, below/above)),
			shift: shift,
		}
	}
	return responses
}
