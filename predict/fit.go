package predict

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// ErrMismatch marks draws that did not come from the model they were given with.
var ErrMismatch = errors.New("the draws do not belong to this model")

var (
	errNoFit        = failure.Errorf("predict", "the fit did not come from NewFit")
	errNoPrediction = failure.Errorf("predict", "the prediction did not come from a Fit")
	errNoData       = failure.Errorf("predict", "this needs the fitted data; use NewFit, with the model built on them")
)

func errOtherPrior(name string) error {
	return fmt.Errorf("%w: they were made with another prior for %q", ErrMismatch, name)
}

// Fit is a model together with draws from its posterior. It copies up to 512 MiB of
// them, and past that reads the trace or store as it needs. It is safe for concurrent use.
type Fit struct {
	model  *model.Model
	sites  []target.Site
	named  map[string]target.Site
	inputs []target.Input
	draws  posterior
	held   map[string]bool // the variables that the draws came with

	unobserved  func(resize func(target.Site) []trace.Dim, inputs []target.Input) ([]target.Site, error)
	withoutData bool
}

// NewFit joins a model to its draws: a [trace.Trace], or a store that is open.
//
// The draws must have the model's parameters, and the log priors and log
// likelihood that they recorded must be the model's. Otherwise the error matches
// [ErrMismatch]. Derived values may differ.
func NewFit(m *model.Model, draws trace.Source) (*Fit, error) { return newFit(m, draws, true) }

// NewFitWithoutData is [NewFit] for a program that no longer has the fitted data,
// and has built the model on any rows of the right kind. It cannot check the
// likelihood. The result serves only for new data, which must all be set.
func NewFitWithoutData(m *model.Model, draws trace.Source) (*Fit, error) {
	return newFit(m, draws, false)
}

func newFit(m *model.Model, draws trace.Source, withData bool) (f *Fit, err error) {
	defer failure.Catch(&err)
	f = &Fit{model: m, named: map[string]target.Site{}, held: map[string]bool{}, withoutData: !withData}
	definition, err := m.Definition()
	if err != nil {
		return nil, err
	}
	f.sites, f.inputs = definition.Sites, definition.Inputs
	f.unobserved = definition.Unobserved
	for _, site := range f.sites {
		f.named[site.Name] = site
	}
	if draws == nil || !slices.ContainsFunc(draws.Lengths(), func(n int) bool { return n > 0 }) {
		return nil, failure.Errorf("predict", "there are no draws")
	}
	layout, starts, err := f.locate(draws.Variables())
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrMismatch, err)
	}
	unknowns := view{source: draws, variables: layout.Variables, starts: starts, step: 1}
	witness, err := firstDraw(unknowns)
	if err != nil {
		return nil, err
	}
	if err := f.verify(witness, draws.Priors(), withData && draws.HasStats()); err != nil {
		return nil, err
	}
	f.draws, err = unknowns.settled()
	if err != nil {
		return nil, err
	}
	return f, nil
}

func isUnknown(site target.Site) bool {
	return site.Kind == target.Parameter || site.Kind == target.Missing
}

// locate finds the first column of each unknown.
func (f *Fit) locate(variables []trace.Variable) (layout trace.Layout, starts []int, err error) {
	found, column := map[string]int{}, 0
	for _, v := range variables {
		switch site, ok := f.named[v.Name]; {
		case ok && isUnknown(site) && !sameDims(site.Dims, v.Dims):
			return layout, nil, fmt.Errorf("%q has another shape, or other labels; give new data to Predict, not to the model", v.Name)
		case !ok && v.Role == trace.Parameter:
			return layout, nil, fmt.Errorf("the model has no parameter %q", v.Name)
		}
		f.held[v.Name], found[v.Name], column = true, column, column+v.Size()
	}
	for _, site := range f.sites {
		if !isUnknown(site) {
			continue
		} else if !f.held[site.Name] {
			return layout, nil, fmt.Errorf("they have no %q", site.Name)
		}
		layout.Variables, starts = append(layout.Variables, trace.Variable{Name: site.Name, Dims: site.Dims}), append(starts, found[site.Name])
	}
	return layout, starts, nil
}

// sameDims lets draws that came without labels match by position.
func sameDims(declared, drawn []trace.Dim) bool {
	return slices.EqualFunc(declared, drawn, func(a, b trace.Dim) bool {
		return a.Size == b.Size && (len(a.Labels) == 0 || len(b.Labels) == 0 || slices.Equal(a.Labels, b.Labels))
	})
}

// firstDraw returns it with the log densities that were recorded.
func firstDraw(draws view) (first trace.Draw, err error) {
	chain := slices.IndexFunc(draws.Lengths(), func(n int) bool { return n > 0 })
	found := errors.New("found")
	err = draws.EachDraw(chain, func(d trace.Draw) error {
		first = trace.Draw{Values: slices.Clone(d.Values), LogPriors: slices.Clone(d.LogPriors), Stats: d.Stats}
		return found
	})
	if errors.Is(err, found) {
		err = nil
	}
	return first, err
}

// bindDraw lets a scope read the fitted unknowns from a draw, and returns their places.
func (f *Fit) bindDraw(values *scope, draw []float64) map[string][]float64 {
	places := map[string][]float64{}
	for _, site := range f.sites {
		if size := site.Value.Shape().Size(); isUnknown(site) {
			places[site.Name], draw = draw[:size], draw[size:]
			values.bind(site.Name, site.Value, places[site.Name]).drawn = true
		}
	}
	return places
}

// verify recomputes what the sampler recorded with a draw.
func (f *Fit) verify(d trace.Draw, priors []trace.Prior, withLikelihood bool) error {
	var terms []autodiff.Expr
	for _, prior := range priors {
		site := f.named[prior.Name]
		terms = append(terms, site.Dist.LogDensityWithin(site.Value))
		if site.Kind != target.Parameter || !site.Dist.IsConst() {
			return errOtherPrior(prior.Name)
		}
	}
	recorded := make(map[string]bool, len(priors))
	for _, prior := range priors {
		recorded[prior.Name] = true
	}
	for _, site := range f.sites {
		if len(priors) > 0 && site.Kind == target.Parameter && site.Dist.IsConst() && !recorded[site.Name] {
			return errOtherPrior(site.Name)
		}
	}
	// Draws from other samplers have no log likelihood.
	if withLikelihood = withLikelihood && d.Stats.LogLikelihood != 0; withLikelihood {
		for _, site := range f.sites {
			if isScored(site) {
				terms = append(terms, site.LogLikelihood())
			}
		}
	}
	var unknowns []autodiff.Expr
	for _, site := range f.sites {
		if isUnknown(site) {
			unknowns = append(unknowns, site.Value)
		}
	}
	points, err := autodiff.ValuesAt(d.Values, terms, unknowns...)
	if err != nil {
		return err
	}
	for k, prior := range priors {
		size := terms[k].Shape().Size()
		if differs(vec.Sum(points[:size]), d.LogPriors[k], 0) {
			return errOtherPrior(prior.Name)
		}
		points = points[size:]
	}
	if total := vec.Sum(points); withLikelihood && differs(total, d.Stats.LogLikelihood, d.Stats.LogDensity) {
		return fmt.Errorf("%w: the first has the log likelihood %.7g, but the model gives it %.7g; "+
			"build the model on the fitted data, and give new data to Predict", ErrMismatch, d.Stats.LogLikelihood, total)
	}
	return nil
}

// differs allows for the rounding of a sampler that folds its data, and of the
// larger sum that the recorded figure was part of. NaN was not recorded.
func differs(got, recorded, sum float64) bool {
	return math.Abs(got-recorded) > 0.01+1e-7*(math.Abs(recorded)+math.Abs(sum))
}
