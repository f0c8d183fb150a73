package predict

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
)

// A predictiveSampler turns one posterior draw at a time into a draw of a planned model.
// It copies what was fitted, and draws the rest given that.
type predictiveSampler struct {
	simulator
	*plan
	values       *scope
	draw         []float64
	columns      []column             // those of the draws that are read, if they are few
	fitted, next map[string][]float64 // the places of the sites' values
}

// newPredictiveSampler prepares the random sites, up to the named one if there is one.
func newPredictiveSampler(p *plan, before string) (*predictiveSampler, error) {
	c := &predictiveSampler{plan: p, values: newScope(), draw: make([]float64, p.draws.Width()), next: map[string][]float64{}}
	c.fitted = p.bindDraw(c.values, c.draw)
	c.addSeed(c.values, p.sites)
	for _, site := range p.sites {
		if site.Kind == target.Parameter && p.carries[site.Name].unchanged() {
			c.next[site.Name] = c.fitted[site.Name]
			c.values.bind(site.Name, site.Value, c.next[site.Name]).drawn = true
		} else if isRandom(site) {
			c.next[site.Name] = make([]float64, site.Value.Shape().Size())
			c.values.bind(site.Name, site.Value, c.next[site.Name])
		}
		for _, in := range p.responses[site.Name] { // so that nothing reads the rows that only make room
			extended := p.given[in.Name].Value
			c.next[in.Name] = make([]float64, extended.Shape().Size())
			c.values.bind(in.Name, extended, c.next[in.Name])
		}
	}
	for _, site := range p.sites {
		if site.Name == before {
			break
		}
		if err := c.addSite(site); err != nil {
			return nil, blame(site, err)
		}
	}
	return c, nil
}

func (c *predictiveSampler) addSite(site target.Site) error {
	kept, carried := c.carries[site.Name]
	switch {
	case site.Kind == target.PriorTerm || site.Kind == target.LikelihoodTerm:
		return c.checkTerm(site)
	case !isRandom(site), site.Kind == target.Parameter && kept.unchanged():
		return nil
	case !carried:
		if err := c.checkSeparable(site); err != nil {
			return err
		}
		return c.addDraw(c.values, site, c.next[site.Name])
	}
	if err := c.addFreshRows(site, kept); err != nil {
		return err
	}
	if err := c.addCopy(site, kept); err != nil {
		return err
	}
	c.values.markDrawn(site)
	if source, ok := c.feedback(site); ok {
		return c.addFeedback(site, kept[0], source)
	}
	return c.addFutureSteps(site, kept)
}

// checkTerm refuses new elements whose prior an added term has a say in.
func (c *predictiveSampler) checkTerm(term target.Site) error {
	for _, site := range c.sites {
		if term.Kind == target.PriorTerm && site.Kind == target.Parameter && c.carries[site.Name].hasFresh() && mentions([]autodiff.Expr{site.Value}, term.Value) {
			return fmt.Errorf("it is part of the prior of %q, whose new elements therefore cannot be drawn; write it as a distribution", site.Name)
		}
	}
	return nil
}

// checkSeparable refuses new rows of one joint observation, such as a series or a
// Gaussian process. A draw of them alone would ignore the fitted responses.
func (c *predictiveSampler) checkSeparable(site target.Site) error {
	support := site.Dist.Support()
	joint := families.IsSeries(site.Dist) || !support.Discrete && support.Structure == dist.Unstructured
	if joint && len(c.given) > 0 && len(site.Dims) > 0 && site.Dist.Rank() == len(site.Dims) {
		return fmt.Errorf("its rows are one joint draw of %s, so new rows depend on the fitted responses; "+
			"use Forecast for a series, or a derived value for a Gaussian process", site.Dist.Name())
	}
	return nil
}

func (c *predictiveSampler) addStep(site target.Site, run func(*rand.Rand) error) {
	c.steps = append(c.steps, step{site, run})
}

// addFreshRows draws the independent elements that were not fitted. Unless they
// come last it draws all, and leaves addCopy to restore the others.
func (c *predictiveSampler) addFreshRows(site target.Site, kept carry) error {
	batch := kept[:len(kept)-site.Dist.Rank()]
	if _, fed := c.feedback(site); fed || !batch.hasFresh() {
		return nil
	}
	d, shape, place := site.Dist, site.Value.Shape(), c.next[site.Name]
	if rows := batch[0]; rows.grew() && !batch[1:].hasFresh() {
		d, place = d.Rows(rows.fitted, rows.size), place[len(place)/rows.size*rows.fitted:]
		shape[0] -= rows.fitted
	}
	draw, err := c.values.sampler(d, shape, place)
	if err != nil {
		return fmt.Errorf("its new elements cannot be drawn: %w", err)
	}
	c.addStep(site, draw)
	return nil
}

func (c *predictiveSampler) addCopy(site target.Site, kept carry) (err error) {
	to, from := kept.pairs()
	place, source := c.next[site.Name], func() []float64 { return c.fitted[site.Name] }
	if site.Kind == target.Observation {
		// Its responses may include imputed values, which change with the draw.
		source, err = c.values.compile([]autodiff.Expr{c.named[site.Name].Value})
	} else {
		read := c.values.marks(source())
		for _, at := range from {
			read[at] = true
		}
	}
	c.addStep(site, func(*rand.Rand) error {
		fitted := source()
		for i, at := range to {
			place[at] = fitted[from[i]]
		}
		return nil
	})
	return err
}

// addFutureSteps continues each series from its fitted steps.
func (c *predictiveSampler) addFutureSteps(site target.Site, kept carry) error {
	k := len(kept) - site.Dist.Rank()
	switch event := kept[k:]; {
	case !event.hasFresh():
		return nil
	case !families.IsSeries(site.Dist):
		return fmt.Errorf("%s ties its elements together, so new ones cannot be added to those that were fitted", site.Dist.Name())
	case !event[0].grew() || !event[1:].unchanged():
		return errors.New("new steps of a series must follow all the fitted ones; use Forecast")
	}
	past := ir.As[autodiff.Expr](ir.Sliced(ir.Of(site.Value), k, 0, kept[k].fitted))
	picks, dims := kept.future(site.Dims)
	place, future := c.next[site.Name], make([]float64, len(picks))
	draw, err := c.values.sampler(families.Following(site.Dist, past), shapeOf(dims), future)
	c.addStep(site, func(r *rand.Rand) error {
		err := draw(r)
		for i, at := range picks {
			place[at] = future[i]
		}
		return err
	})
	return err
}
