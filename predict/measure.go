package predict

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Of returns the prediction of one value under an observation's name, which measure computes from its
// distribution d and its simulated responses y. A probability that is taken from d, such as
// d.LogSurvival(limit).Exp(), has no noise of simulation, and y is drawn only if it is used.
func (p *Prediction) Of(observation string, measure func(d dist.Distribution, y autodiff.Expr) autodiff.Expr) (_ *Prediction, err error) {
	defer failure.Catch(&err)
	if p == nil || p.plan == nil {
		return nil, errNoPrediction
	}
	k := slices.IndexFunc(p.outputs, func(o output) bool { return o.site.Name == observation && o.site.Kind == target.Observation })
	if k < 0 {
		return nil, failure.Errorf("predict", "the prediction has no observation %q", observation)
	}
	site := p.outputs[k].site
	value := measure(site.Dist, site.Value)
	if err := value.Err(); err != nil {
		return nil, blame(site, err)
	}
	v := trace.Variable{Name: observation, Role: trace.Simulated}
	for _, size := range value.Shape() {
		v.Dims = append(v.Dims, trace.Dim{Size: size})
	}
	measured := &Prediction{
		computed: computed{variables: []trace.Variable{v}, draws: p.draws},
		plan:     p.plan, seed: p.seed, outputs: []output{{site: site, value: value}},
	}
	if !mentions([]autodiff.Expr{site.Value}, value) {
		measured.undrawn = observation
	}
	first, err := measured.newPredictor()
	measured.idle.Store(first)
	return measured, err
}
