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

// newOrderedDrawer sorts elements that have one distribution, and otherwise
// rejects until they come in order.
func newOrderedDrawer(f *Family, p []Expr) (drawer, error) {
	draw, err := f.drawer(p, nil)
	batch, _, _ := f.shapes(p) // New has checked them
	alike, window := len(batch) == 0, f.window(p)
	if !alike {
		err = cmp.Or(err, needNormaliser("Ordered", p))
	}
	return func(r *rand.Rand, x []float64, p [][]float64) error {
		for range maxTries {
			sorted := true
			for i := 0; i < len(x) && sorted; i++ {
				if err := draw(r, x[i:i+1], window.at(p, i)); err != nil {
					return err
				}
				sorted = alike || i == 0 || x[i-1] <= x[i]
			}
			if sorted {
				slices.Sort(x)
				return nil
			}
		}
		return errRare
	}, err
}
