package predict

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
)

// Data that are not set keep their values. These checks refuse the cases in which
// that is a mistake, but the lengths agree by chance.

// checkStandIns makes sure that no result reads the rows of a model built without the fitted data.
func (p *plan) checkStandIns() error {
	if !p.withoutData {
		return nil
	}
	standIns := slices.Clone(p.inputs)
	for _, site := range p.Fit.sites {
		if _, kept := p.carries[site.Name]; kept && site.Kind == target.Observation {
			standIns = append(standIns, target.Input{Name: site.Name, Value: site.Value})
		}
	}
	for _, site := range p.Fit.sites {
		used := p.resultOf(site)
		for _, in := range standIns {
			if _, set := p.given[in.Name]; !set && !in.IsDim && mentions([]autodiff.Expr{in.Value}, used...) {
				return blame(site, fmt.Errorf("it reads %q, which is only a stand-in after NewFitWithoutData; set that too", in.Name))
			}
		}
	}
	return nil
}

// resultOf returns the expressions that are computed anew for a fitted site, if any.
func (p *plan) resultOf(site target.Site) []autodiff.Expr {
	c, kept := p.carries[site.Name]
	switch {
	case isRandom(site) && (!kept || c.hasFresh()):
		return site.Dist.Args()
	case site.Kind == target.DerivedValue && (p.changed(site.Value) || !p.held[site.Name]),
		site.Kind == target.LikelihoodTerm && p.scoring && p.changed(site.Value):
		return []autodiff.Expr{site.Value}
	}
	return nil
}

// checkIndexes refuses a fitted index into labels that have moved.
func (p *plan) checkIndexes() error {
	for _, index := range p.inputs {
		next, relabelled := p.given[index.IndexOf]
		if _, set := p.given[index.Name]; set || !relabelled {
			continue
		}
		fitted := p.inputs[slices.IndexFunc(p.inputs, func(in target.Input) bool { return in.Name == index.IndexOf })]
		for to, from := range matchLabels(fitted.Labels, next.Labels) {
			if from != fresh && from != to {
				return fmt.Errorf("the label %q has moved in %q, so the fitted rows would change group; set %q too",
					next.Labels[to], index.IndexOf, index.Name)
			}
		}
	}
	return nil
}

// checkHeldOut makes sure that an observation has its own responses and weights on the new rows.
func (p *plan) checkHeldOut(name string) error {
	var replaced []autodiff.Expr
	for _, in := range p.inputs {
		if _, set := p.given[in.Name]; set && !in.IsDim {
			replaced = append(replaced, in.Value)
		}
	}
	fitted := p.named[name]
	if _, set := p.given[name]; !set && !mentions(replaced, fitted.Value) {
		return errors.New("the held-out data have no responses for it; set those too")
	}
	if len(fitted.Weights.Shape()) > 0 && !mentions(replaced, fitted.Weights) {
		return errors.New("its weights are those of the fitted rows; declare them with Data, and set them too")
	}
	return nil
}

// checkCovariates refuses to move the labels of a dimension while values with an
// element for each fitted label stay behind.
func (p *plan) checkCovariates() error {
	leftBehind, sized := p.leftBehind(), p.sized()
	for _, dim := range p.inputs {
		next, set := p.given[dim.Name]
		shared := min(len(next.Labels), len(dim.Labels))
		class := p.axes.ofDim(dim.Name)
		if set && class != ir.NoClass && !slices.Equal(next.Labels[:shared], dim.Labels[:shared]) && (leftBehind[class] || sized[class]) {
			return fmt.Errorf("%q has other labels, but some values still follow its fitted labels; "+
				"declare those with Data, and set them too", dim.Name)
		}
	}
	return nil
}
