package formula

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

// outcome is what the distribution of a response is made of.
type outcome struct {
	// eta is the linear predictor of the mean. That of categorical has a column for each category.
	eta    expr
	trials expr
	// extras are the family's own parameters, in its order and on their own scales.
	extras []expr
	link   *chanceLink
}

// observe completes the outcome, and declares the responses.
func (b *builder) observe(r rows, o outcome) {
	o.link = b.link
	if r.trials != nil {
		o.trials = b.data("trials", r.trials)
	}
	if r.se != nil {
		o.extras[0] = b.withKnownError(r.se, o.extras[0])
	}
	likelihood := b.family.likelihood(o)
	if r.lower != nil || r.upper != nil {
		likelihood = dist.Truncated(likelihood, b.bound(b.formula.lower, r.lower, -1), b.bound(b.formula.upper, r.upper, 1))
	}
	if b.standIn {
		r.responses = []float64{b.possibleResponse(r)}
	}
	var options []model.Option
	if r.weights != nil {
		options = append(options, model.Weights(b.data("weights", r.weights)))
	}
	b.Observe(b.Response(), b.censored(likelihood, r), r.responses, options...)
}

// withKnownError returns the scale of a response that has a standard error.
func (b *builder) withKnownError(se []float64, sigma expr) expr {
	known := b.data("se", se)
	if !b.formula.addsSigma {
		return known
	}
	return known.Square().Add(sigma.Square()).Sqrt()
}

// bound returns one end of the truncation, which is open if it has no values.
func (b *builder) bound(n *node, values []float64, side int) expr {
	switch {
	case values == nil:
		return autodiff.Const(math.Inf(side))
	case len(columnsIn(n)) == 0:
		return autodiff.Const(values[0])
	}
	return b.data("bound", values)
}

// possibleResponse returns one for the first row, to stand in for those that are not known.
func (b *builder) possibleResponse(r rows) float64 {
	lower, upper := math.Inf(-1), math.Inf(1)
	if r.lower != nil {
		lower = r.lower[0]
	}
	if r.upper != nil {
		upper = r.upper[0]
	}
	for _, y := range []float64{0, 0.5, math.Ceil(lower), lower, upper} {
		if lower <= y && y <= upper && b.family.allows(y) {
			return y
		}
	}
	return lower
}

// censored gives the likelihood of responses that are known only to lie in a range.
func (b *builder) censored(d dist.Distribution, r rows) dist.Distribution {
	if r.censoring == nil {
		return d
	}
	y, code := b.data("limit", r.responses), b.data("censoring", r.censoring)
	is := func(kind float64) expr { return code.Eq(autodiff.Const(kind)) }
	lower := autodiff.Where(is(leftCensored), autodiff.Const(math.Inf(-1)), y)
	upper := autodiff.Where(is(rightCensored), autodiff.Const(math.Inf(1)), y)
	if r.intervalEnds != nil {
		upper = autodiff.Where(is(intervalCensored), b.data("interval end", r.intervalEnds), upper)
	}
	return dist.IntervalCensored(d, lower, upper)
}

// cumulative has P(y ≤ k) = F(cutpoint[k] − eta), where F inverts the link.
func cumulative(o outcome) dist.Distribution {
	cutpoints := o.extras[0]
	switch o.link {
	case logitLink:
		return dist.OrderedLogistic(o.eta, cutpoints)
	case probitLink:
		return dist.OrderedProbit(o.eta, cutpoints)
	}
	gaps := cutpoints.ExpandRows(o.eta).Sub(o.eta.ExpandCols(cutpoints))
	return dist.OrderedLogistic(0, o.link.logit(gaps))
}

// weibullWithMean has the mean exp(eta), as in brms.
func weibullWithMean(o outcome) dist.Distribution {
	shape := o.extras[0]
	return dist.Weibull(shape, o.eta.Sub(shape.Reciprocal().Shift(1).Lgamma()).Exp())
}

// withAddedZeros returns a family of counts that is 0 with the probability of a last extra.
// Past a hurdle the count cannot be 0.
func withAddedZeros(name string, base *family, chance extra) *family {
	f := *base
	f.name = name
	f.extras = append(f.extras[:len(f.extras):len(f.extras)], chance)
	f.likelihood = func(o outcome) dist.Distribution {
		count := base.likelihood(o)
		if chance.name == hurdle.name {
			count = dist.Truncated(count, 1, math.Inf(1))
		}
		return dist.ZeroInflated(o.extras[len(o.extras)-1].OneMinus(), count)
	}
	return &f
}
