package dist

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// Ordered restricts a vector of values of d, or each row of a matrix, to
// increasing order, within d's bounds. Its density is the product of d's over the
// elements, without a normaliser, as for Stan's ordered and positive_ordered.
func Ordered(d Distribution) Distribution {
	return combine("Ordered", nil, nil, []Distribution{d}, func(f *Family) error {
		c := f.parts[0]
		f.absorb([]Distribution{d})
		f.Rank, f.event, f.unnormalised = 1, f.sequenceEvent, true
		f.Support = func(p []Expr) Support {
			s := c.support(p)
			s.Structure = Increasing
			return s
		}
		f.LogDensity = func(x Expr, p []Expr) Expr {
			p = slices.Clone(p)
			for i, param := range c.Params {
				if param.Domain.rank() == 0 {
					p[i] = inEachRow(p[i], x)
				}
			}
			return c.LogDensity(x, p).Expand(x).RowSums()
		}
		f.newDrawer = func(p []Expr, _ autodiff.Shape) (drawer, error) { return newOrderedDrawer(c.Family, p) }
		if s := d.Support(); d.Rank() > 0 || s.Discrete || s.PointMasses {
			return fmt.Errorf("needs a continuous distribution of single numbers, not %s", d.Name())
		}
		return nil
	})
}

// newOrderedDrawer sorts elements that have one distribution. Others it rejects
// until they come in order, and if that is slow takes its proposals from a ladder.
func newOrderedDrawer(f *Family, p []Expr) (drawer, error) {
	draw, err := f.drawer(p, nil)
	batch, _, _ := f.shapes(p) // New has checked them
	o := &orderer{element: draw, alike: len(batch) == 0, window: f.window(p), ladders: map[string]*ladder{}}
	if !o.alike {
		err = cmp.Or(err, needNormaliser("Ordered", p))
		o.inverse = newInverter(f.normalised(p), p)
	}
	return o.draw, err
}

// maxLadderTries is lower than maxTries, as each takes longer.
const maxLadderTries = 1 << 14

type orderer struct {
	element drawer
	alike   bool
	window  window
	inverse *inverter
	ladders map[string]*ladder // by the arguments, which are constants but may differ by row
}

func (o *orderer) draw(r *rand.Rand, x []float64, p [][]float64) error {
	propose := func(r *rand.Rand, x []float64) (bool, error) { return o.propose(r, x, p) }
	tries := maxTries
	if o.inverse != nil {
		tries = maxLadderTries
	}
	for try := range tries {
		if try == quickTries && o.inverse != nil {
			l, err := o.ladder(len(x), p)
			if err != nil {
				return err
			}
			propose = l.propose
		}
		if sorted, err := propose(r, x); sorted || err != nil {
			return err
		}
	}
	return errRare
}

func (o *orderer) propose(r *rand.Rand, x []float64, p [][]float64) (sorted bool, err error) {
	for i := range x {
		err := o.element(r, x[i:i+1], o.window.at(p, i))
		if err != nil || !o.alike && i > 0 && x[i-1] > x[i] {
			return false, err
		}
	}
	slices.Sort(x)
	return true, nil
}

func (o *orderer) ladder(elements int, p [][]float64) (l *ladder, err error) {
	key := fmt.Sprint(p)
	if o.ladders[key] == nil {
		own := make([][]float64, len(p))
		for i, arg := range p {
			own[i] = slices.Clone(arg)
		}
		o.ladders[key], err = newLadder(o.inverse, elements, func(i int) [][]float64 { return o.window.at(own, i) })
	}
	return o.ladders[key], err
}
