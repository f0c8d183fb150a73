package model

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
)

// centring gives an element θ = μ + σ·z of a hierarchy the coordinate
//
//	η = stretch·z − σ·(pull − q·μ)/stretch,   stretch = √(1 + q·σ²)
//
// If the data act on θ as the normal factor exp(pull·θ − q·θ²/2), then η is
// standard normal whatever μ and σ are. It is z where σ is small and a multiple of
// θ where σ is large, so neither end has a neck. This is partial centring, after
// Papaspiliopoulos, Roberts and Sköld (2003). For a multivariate normal, μ and σ
// are the mean and sd given the earlier elements.
type centring struct {
	start, size int // of the coordinates, in a position
	shape       autodiff.Shape
	form        dist.LocationScale
	now, next   degree // next is scratch, for moving draws to new coordinates

	z, location, scale Expr
}

// degree says how the data act on each element: root is √q.
type degree struct{ root, pull Expr }

const degreeParts = 2

func newDegree(size int) degree {
	zeros := make([]float64, size)
	return degree{autodiff.Tunable(zeros), autodiff.Tunable(zeros)}
}

func (d degree) tunables() []Expr { return []Expr{d.root, d.pull} }

func (d degree) each(f func(Expr) Expr) degree { return degree{f(d.root), f(d.pull)} }

func (d degree) shaped(shape autodiff.Shape) degree {
	return d.each(func(x Expr) Expr { return x.Reshape(shape...) })
}

// precision is that of z given μ and σ.
func (d degree) precision(scale Expr) Expr { return d.root.Mul(scale).Square().Shift(1) }

// stretch is dη/dz.
func (d degree) stretch(scale Expr) Expr { return d.precision(scale).Sqrt() }

// force is the slope of the data's factor by z, at z = 0.
func (d degree) force(location, scale Expr) Expr {
	return scale.Mul(d.pull.Sub(d.root.Square().Mul(location)))
}

func (d degree) standardise(free, location, scale Expr) Expr {
	shrink := autodiff.Const(1).Div(d.stretch(scale))
	return free.Add(d.force(location, scale).Mul(shrink)).Mul(shrink)
}

// coordinate is the inverse of standardise.
func (d degree) coordinate(z, location, scale Expr) Expr {
	return d.stretch(scale).Mul(z).Sub(d.force(location, scale).Div(d.stretch(scale)))
}

// newCentring returns nil unless the prior has a location and a scale that varies.
func newCentring(prior dist.Distribution, free Expr, start int) *centring {
	form, ok := prior.LocationScale()
	shape := free.Shape()
	if !ok || form.Scale.IsConst() || shape.Size() == 0 {
		return nil
	}
	c := &centring{start: start, size: shape.Size(), shape: shape, form: form}
	c.now, c.next = newDegree(c.size), newDegree(c.size)
	switch d := c.now.shaped(shape); {
	case !form.Factor:
		c.location, c.scale = form.Location, form.Scale
		c.z = d.standardise(free, c.location, c.scale)
	case len(shape) == 1:
		c.standardiseVector(d, free)
	default:
		c.standardiseRows(d, free)
	}
	return c
}

// standardiseVector solves for z, where the locations are μ + B·z and B is the
// factor without its diagonal.
func (c *centring) standardiseVector(d degree, free Expr) {
	factor := c.form.Scale
	c.scale = factor.Diagonal()
	below := factor.AddDiag(factor.Diagonal().Neg())
	stretch := d.stretch(c.scale)
	system := d.root.Square().Mul(c.scale).Div(stretch).ExpandCols(free).Mul(below).AddDiag(stretch)
	c.z = system.SolveLower(free.Add(d.force(c.form.Location, c.scale).Div(stretch)))
	c.location = c.form.Location.Add(below.MatMul(c.z))
}

// standardiseRows does the same for all rows at once, a column at a time.
func (c *centring) standardiseRows(d degree, free Expr) {
	factor, mean := c.form.Scale, c.form.Location
	if len(mean.Shape()) == 1 {
		mean = mean.ExpandRows(free)
	}
	var z, locations, scales []Expr
	for j := range c.shape[1] {
		location := mean.Expand(free).Col(j)
		for k, earlier := range z {
			location = location.Add(factor.At(j, k).Mul(earlier))
		}
		locations, scales = append(locations, location), append(scales, factor.At(j, j).Expand(location))
		z = append(z, d.each(func(x Expr) Expr { return x.Col(j) }).standardise(free.Col(j), location, scales[j]))
	}
	c.z, c.location, c.scale = autodiff.StackCols(z...), autodiff.StackCols(locations...), autodiff.StackCols(scales...)
}

// linear returns μ + σ·z.
func (c *centring) linear() Expr { return c.location.Add(c.scale.Mul(c.z)) }

// value returns the parameter in its own scale.
func (c *centring) value() Expr {
	if c.form.Log {
		return c.linear().Exp()
	}
	return c.linear()
}

// logDensity returns the log prior of the coordinates. It never forms θ − μ,
// which has no digits left in the neck of a funnel.
func (c *centring) logDensity() Expr {
	points := c.form.Standard.LogDensityWithin(c.z).Sub(c.now.shaped(c.shape).precision(c.scale).Log().Scale(0.5))
	// The usual formula is NaN for a negative scale, by its log. This one needs telling.
	return points.Add(c.form.Guard.Sum()).Add(c.scale.GreaterEq(autodiff.Const(0)).Log())
}

// unconstrain returns the coordinates of a value before any centring: its z.
func (c *centring) unconstrain(value Expr) Expr {
	mean := c.form.Location
	if c.form.Log {
		value = value.Log()
	}
	switch {
	case !c.form.Factor:
		return value.Sub(mean).Div(c.form.Scale)
	case len(c.shape) == 1:
		return c.form.Scale.SolveLower(value.Sub(mean))
	case len(mean.Shape()) == 1:
		mean = mean.ExpandRows(value)
	}
	return c.form.Scale.SolveLower(value.Sub(mean).T()).T()
}
