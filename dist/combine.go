package dist

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// A part is a distribution inside a combinator, whose arguments include its own.
type part struct {
	*Family
	from int
}

func (c part) args(p []Expr) []Expr             { return p[c.from:][:len(c.Params)] }
func (c part) values(p [][]float64) [][]float64 { return p[c.from:][:len(c.Params)] }

// combine returns a distribution that has its own arguments and then those of
// its components. define fills the family in.
func combine(name string, params []Param, args []Expr, components []Distribution, define func(f *Family) error) Distribution {
	if len(components) == 0 {
		return failed(name, errors.New("needs at least one distribution"))
	}
	f := &Family{Name: name, Params: params}
	for _, d := range components {
		if d.Err() != nil {
			return failed(name, d.Err())
		}
		f.parts, args = append(f.parts, part{d.family, len(args)}), append(args, d.args...)
		for _, param := range d.family.Params {
			f.Params = append(f.Params, Param{d.Name() + "'s " + param.Name, param.Domain})
		}
	}
	if err := define(f); err != nil {
		return failed(name, err)
	}
	return f.New(args...)
}

// absorb makes the parts' observations the elements of one observation of f, so
// that an argument with a value for each of them belongs to it whole.
func (f *Family) absorb(components []Distribution) {
	for k, c := range f.parts {
		for i, param := range c.Params {
			if batch, _ := param.split(components[k].args[i]); len(batch) > 0 {
				f.Params[c.from+i].Domain += vector
			}
		}
	}
}

// sharedEvent returns the shape of one observation of any of the parts.
func (f *Family) sharedEvent(p []Expr) (autodiff.Shape, error) {
	return f.agreed(p, func(_, event autodiff.Shape) autodiff.Shape { return event })
}

// sequenceEvent returns the shape of a sequence of the parts' observations.
func (f *Family) sequenceEvent(p []Expr) (autodiff.Shape, error) {
	return f.agreed(p, func(batch, event autodiff.Shape) autodiff.Shape {
		if len(batch) == 0 {
			return slices.Insert(event, 0, anyLength)
		}
		return slices.Insert(event, 0, batch[len(batch)-1])
	})
}

func (f *Family) agreed(p []Expr, of func(batch, event autodiff.Shape) autodiff.Shape) (autodiff.Shape, error) {
	shared := slices.Repeat(autodiff.Shape{anyLength}, f.Rank)
	for _, c := range f.parts {
		batch, event, err := c.shapes(c.args(p))
		if err == nil {
			shared, err = agree(shared, of(batch, event))
		}
		if err != nil {
			return nil, err
		}
	}
	return shared, nil
}

// oneKind returns an error unless the components' densities can be added up.
func oneKind(components []Distribution) error {
	first := components[0]
	for _, d := range components {
		s, t := first.Support(), d.Support()
		switch {
		case t.PointMasses && len(components) > 1 && (d.Rank() > 0 || d.isMarked()):
			return fmt.Errorf("%s cannot be mixed, because of its point masses; censor or inflate the whole", d.Name())
		case s.Discrete != t.Discrete:
			return fmt.Errorf("%s and %s cannot be mixed, because only one is discrete", first.Name(), d.Name())
		case first.Rank() != d.Rank(), s.Structure != t.Structure && max(s.Structure, t.Structure) > Increasing:
			return fmt.Errorf("%s and %s cannot be mixed, because their values are of different kinds", first.Name(), d.Name())
		}
	}
	return nil
}

func (d Distribution) isMarked() (marked bool) {
	d.family.walk(d.args, func(f *Family, _ []Expr) { marked = marked || f.marked })
	return marked
}

// anyAtom is 1 where x is a point mass of any of the parts.
func (f *Family) anyAtom(x Expr, p []Expr) Expr {
	atom := zero
	for _, c := range f.parts {
		atom = atom.Max(c.isAtom(x, c.args(p)))
	}
	return atom
}

// partDensities returns the log density of x under each part. At a point mass of
// one part, the parts that only have a density there count for nothing.
func (f *Family) partDensities(x Expr, p []Expr) []Expr {
	atom := zero
	if f.unitedSupport(p).PointMasses && len(f.parts) > 1 {
		atom = f.anyAtom(x, p)
	}
	densities := make([]Expr, len(f.parts))
	for k, c := range f.parts {
		densities[k] = c.masked(x, c.args(p))
		if atom != zero {
			densities[k] = choose(atom.Greater(c.isAtom(x, c.args(p))), minusInfinity, densities[k])
		}
	}
	return densities
}

// blend prepares a family whose density adds up those of its components.
func (f *Family) blend(components []Distribution) (err error) {
	for k, c := range f.parts {
		if components[k].Support() != (Support{}) { // outside it, the formula that would be NaN is not used
			copy(f.Params[c.from:], guarded(f.Params[c.from:][:len(c.Params)]))
		}
		c.walk(components[k].args, func(inner *Family, _ []Expr) {
			if inner.unnormalised {
				err = fmt.Errorf("%s has no normaliser, which would change the share of its component; for bounds, use Truncated", inner.Name)
			}
		})
	}
	return cmp.Or(oneKind(components), err)
}

// unitedSupport returns the values that any of the parts can take.
func (f *Family) unitedSupport(p []Expr) Support {
	s := f.parts[0].support(f.parts[0].args(p))
	for _, c := range f.parts[1:] {
		s = s.union(c.support(c.args(p)))
	}
	return s
}

func (f *Family) partDrawers(p []Expr, event autodiff.Shape) ([]drawer, error) {
	drawers := make([]drawer, len(f.parts))
	for k, c := range f.parts {
		var err error
		drawers[k], err = c.drawer(c.args(p), event)
		if err != nil {
			return nil, err
		}
	}
	return drawers, nil
}

// guarded returns the parameters for use where the density's own formula, which
// would be NaN outside their domains, may not be computed.
func guarded(params []Param) []Param {
	params = slices.Clone(params)
	for i := range params {
		params[i].Domain &^= selfGuarding
	}
	return params
}
