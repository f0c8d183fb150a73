package model

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
)

// centring gives an element θ = μ + σ·z of a hierarchy the coordinate
//
//	η = follow·μ + exp(power·log σ − offset)·z
//
// which runs from z (all three 0) to a multiple of θ. This is the partial
// centring of Gorinova, Moore and Hoffman (2020), with σ measured against its
// typical value so that the units of the data do not matter. For a multivariate
// normal, μ and σ are the mean and sd given the earlier elements.
type centring struct {
	start, size int // of the coordinates, in a position
	shape       autodiff.Shape
	form        dist.LocationScale
	now, next   degree // next is scratch, for moving draws to new coordinates

	z, location, logScale Expr
}

// degree says how far each element is centred.
type degree struct{ follow, power, offset Expr }

func newDegree(size int) degree {
	zeros := make([]float64, size)
	return degree{autodiff.Tunable(zeros), autodiff.Tunable(zeros), autodiff.Tunable(zeros)}
}

func (d degree) tunables() []Expr { return []Expr{d.follow, d.power, d.offset} }

func (d degree) each(f func(Expr) Expr) degree { return degree{f(d.follow), f(d.power), f(d.offset)} }

func (d degree) shaped(shape autodiff.Shape) degree {
	return d.each(func(x Expr) Expr { return x.Reshape(shape...) })
}

// logStretch is the log of dη/dz.
func (d degree) logStretch(logScale Expr) Expr { return d.power.Mul(logScale).Sub(d.offset) }

func (d degree) standardise(free, location, logScale Expr) Expr {
	return free.Sub(d.follow.Mul(location)).Mul(d.logStretch(logScale).Neg().Exp())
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
		c.location, c.logScale = form.Location, form.Scale.Log()
		c.z = d.standardise(free, c.location, c.logScale)
	case len(shape) == 1:
		c.standardiseVector(d, free)
	default:
		c.standardiseRows(d, free)
	}
	return c
}

// standardiseVector solves η = follow·(μ + B·z) + stretch·z, where B is the
// factor without its diagonal.
func (c *centring) standardiseVector(d degree, free Expr) {
	factor := c.form.Scale
	c.logScale = factor.Diagonal().Log()
	below := factor.AddDiag(factor.Diagonal().Neg())
	system := d.follow.ExpandCols(free).Mul(below).AddDiag(d.logStretch(c.logScale).Exp())
	c.z = system.SolveLower(free.Sub(d.follow.Mul(c.form.Location)))
	c.location = c.form.Location.Add(below.MatMul(c.z))
}

// standardiseRows does the same for all rows at once, a column at a time.
func (c *centring) standardiseRows(d degree, free Expr) {
	factor, mean := c.form.Scale, c.form.Location
	if len(mean.Shape()) == 1 {
		mean = mean.ExpandRows(free)
	}
	var z, locations, logScales []Expr
	for j := range c.shape[1] {
		location := mean.Expand(free).Col(j)
		for k, earlier := range z {
			location = location.Add(factor.At(j, k).Mul(earlier))
		}
		locations, logScales = append(locations, location), append(logScales, factor.At(j, j).Log().Expand(location))
		z = append(z, d.each(func(x Expr) Expr { return x.Col(j) }).standardise(free.Col(j), location, logScales[j]))
	}
	c.z, c.location, c.logScale = autodiff.StackCols(z...), autodiff.StackCols(locations...), autodiff.StackCols(logScales...)
}

// linear returns μ + σ·z.
func (c *centring) linear() Expr {
	scale := c.form.Scale
	if c.form.Factor {
		if scale = scale.Diagonal(); len(c.shape) == 2 {
			scale = scale.ExpandRows(c.z)
		}
	}
	return c.location.Add(scale.Mul(c.z))
}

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
	points := c.form.Standard.LogDensityWithin(c.z).Sub(c.now.shaped(c.shape).logStretch(c.logScale))
	return points.Add(c.form.Guard.Sum())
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
