package predict

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/storage/memory"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// predictionStream is the stream of chain 0, and later chains count down from it.
const predictionStream = 2 * priorStream

// Prediction is one simulation for each posterior draw. It holds, in the model's
// order:
//
//   - each observation y that was drawn, and its expected value y_mean where its
//     distribution has one;
//   - the parameters that have new elements;
//   - the derived values that changed, or that the draws came without.
//
// They are computed as they are read, and are the same every time. It is a
// [trace.Source], which a store can save as a group, and is safe for concurrent use.
type Prediction struct {
	computed
	plan    *plan
	seed    uint64
	outputs []output
	undrawn string // the observation at which drawing stops, if no output needs it
	idle    atomic.Pointer[predictor]
}

// An output is where a variable of a prediction comes from.
type output struct {
	site  target.Site
	value autodiff.Expr // the site's own, or its mean
	picks []int         // nil for all elements
}

// Predict simulates responses for new data, which take the place of the fitted
// data and may have any length. They need no responses. Observations that they do
// not reach are left out. With no data it simulates the fitted rows again.
//
// Set a dimension to predict for other groups. Labels that were fitted keep their
// draws, and others are drawn from their prior, given the parameters above them.
// So are parameters that have an element for each row, by [model.SizeOf].
//
// A recursion such as [autodiff.Scan] starts again from its initial state;
// [Fit.Forecast] carries it on. A model that would mean something else on new
// rows, such as one that centres a column by its own mean, is an error.
func (f *Fit) Predict(options Options, data ...model.Binding) (*Prediction, error) {
	return f.predict(options, func() (*plan, error) {
		if options.StrictLabels {
			if err := f.checkLabels(data); err != nil {
				return nil, err
			}
		}
		p, err := f.planPrediction(data, false)
		if err != nil {
			return nil, err
		}
		return p, cmp.Or(p.checkIndexes(), p.checkCovariates(), p.checkStandIns())
	})
}

// Forecast simulates the next steps after the fitted data. The future part of each
// input is appended to it: rows to data, and labels to a dimension. An index
// counts in the whole dimension. Sites whose length no input decides grow by steps:
// observations, series, and parameters whose elements pair with theirs.
//
// It carries on a random walk, an autoregression, a hidden Markov state, and any
// recursion, even one that reads earlier responses. Variables that grow hold only
// their new part, so y[0] is the first step ahead.
func (f *Fit) Forecast(options Options, steps int, future ...model.Binding) (*Prediction, error) {
	return f.predict(options, func() (*plan, error) { return f.planForecast(steps, future) })
}

func (f *Fit) predict(options Options, newPlan func() (*plan, error)) (_ *Prediction, err error) {
	defer failure.Catch(&err)
	if f == nil || f.draws == nil {
		return nil, errNoFit
	}
	if err := options.check(context.Background()); err != nil {
		return nil, err
	}
	draws, err := thinned(f.draws, cmp.Or(options.Draws, f.draws.Len()))
	if err != nil {
		return nil, err
	}
	planned, err := newPlan()
	if err != nil {
		return nil, err
	}
	return newPrediction(planned, draws, options.Seed)
}

func newPrediction(planned *plan, draws posterior, seed uint64) (*Prediction, error) {
	p := &Prediction{computed: computed{draws: draws}, plan: planned, seed: seed}
	for _, site := range planned.sites {
		p.addOutputs(site)
	}
	if len(p.outputs) == 0 {
		return nil, errors.New("there is nothing to predict: the data reach no observation or derived value")
	}
	first, err := p.newPredictor()
	if err != nil {
		return nil, err
	}
	if err := planned.checkMeaning(); err != nil {
		return nil, err
	}
	p.idle.Store(first)
	return p, nil
}

func (p *Prediction) addOutputs(site target.Site) {
	kept, carried := p.plan.carries[site.Name]
	fitted := p.plan.named[site.Name]
	switch {
	case site.Kind == target.DerivedValue && p.plan.readsUnknownFuture(site.Value):
		return
	case site.Kind == target.DerivedValue && (p.plan.changed(fitted.Value) || !p.plan.held[site.Name]):
		kept, _ = match(fitted.Dims, site.Dims) // of another rank, it is kept whole
	case !isRandom(site) || carried && !kept.hasFresh():
		return
	}
	v, o := trace.Variable{Name: site.Name, Role: trace.Simulated, Dims: site.Dims, Angle: isAngle(site)}, output{site: site, value: site.Value}
	if p.plan.forecast {
		o.picks, v.Dims = kept.future(site.Dims)
	}
	if v.Size() == 0 && site.Kind == target.DerivedValue {
		return
	}
	p.variables, p.outputs = append(p.variables, v), append(p.outputs, o)
	if site.Kind != target.Observation {
		return
	}
	o.value = meanOf(site.Dist, site.Value.Shape())
	if isUndefined(o.value, site.Dist) || !p.plan.mayVary(site.Dist) {
		return
	}
	for v.Name += "_mean"; p.plan.named[v.Name].Name != ""; {
		v.Name += "_"
	}
	p.variables, p.outputs = append(p.variables, v), append(p.outputs, o)
}

// A predictor is a predictive sampler that also fills the row of a prediction.
type predictor struct {
	*predictiveSampler
	fill func()
}

func (p *Prediction) newPredictor() (*predictor, error) {
	c, err := newPredictiveSampler(p.plan, p.undrawn)
	if err != nil {
		return nil, err
	}
	c.row = make([]float64, p.width())
	fills, rest := make([]func(), len(p.outputs)), c.row
	for k, o := range p.outputs {
		place, drawn := rest[:p.variables[k].Size()], c.next[o.site.Name]
		rest, fills[k] = rest[len(place):], func() { gather(place, drawn, o.picks) }
		if !isRandom(o.site) || o.value != o.site.Value {
			evaluate, err := c.values.compile([]autodiff.Expr{o.value})
			if err != nil {
				return nil, blame(o.site, err)
			}
			fills[k] = func() { gather(place, evaluate(), o.picks) }
		}
	}
	return &predictor{c, func() {
		for _, fill := range fills {
			fill()
		}
	}}, nil
}

// EachDraw implements [trace.Source].
func (p *Prediction) EachDraw(chain int, visit func(trace.Draw) error) (err error) {
	defer failure.Catch(&err)
	c := p.idle.Swap(nil)
	if c == nil {
		if c, err = p.newPredictor(); err != nil {
			return err
		}
	}
	defer p.idle.Store(c)
	r := stream.New(p.seed, predictionStream-chain).Rand
	return c.eachDraw(p.draws, chain, func() error {
		if err := c.simulate(r); err != nil {
			return err
		}
		c.fill()
		return visit(trace.Draw{Values: c.row})
	})
}

// Trace returns all the draws in memory, in the posterior's chains. It refuses
// if they would not fit; [Prediction.Intervals] and a store need no such room.
func (p *Prediction) Trace(ctx context.Context) (*trace.Trace, error) {
	if err := p.check(ctx); err != nil {
		return nil, err
	}
	if err := memory.Check(8 * float64(p.width()) * float64(p.Len())); err != nil {
		return nil, failure.Errorf("predict", "%d draws of %d values: %w", p.Len(), p.width(), err)
	}
	recorder, err := trace.NewRecorder(trace.Layout{Variables: p.variables, Chains: p.draws.NumChains(), Draws: slices.Max(p.Lengths())})
	for c := 0; c < p.draws.NumChains() && err == nil; c++ {
		chain := recorder.Chain(c)
		err = p.EachDraw(c, func(d trace.Draw) error { return cmp.Or(chain.Append(d.Values, nil, d.Stats), ctx.Err()) })
	}
	if err != nil {
		return nil, err
	}
	return recorder.Trace(), nil
}

func (p *Prediction) check(ctx context.Context) error {
	if p == nil || p.plan == nil {
		return errNoPrediction
	}
	return checkContext(ctx)
}
