package target

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
)

// centring gives an element θ = μ + σ·z of a hierarchy the coordinate
//
//	η = follow·μ + stretch·z − σ·pull/stretch,   stretch = √(1 + q·σ²)
//
// If the data act on d = θ − μ as the normal factor exp(pull·d − q·d²/2), then η
// has the same mean and sd whatever σ is. It goes as z where σ is small and as θ
// where σ is large, so neither end has a neck. This is partial centring, after
// Papaspiliopoulos, Roberts and Sköld (2003). μ enters linearly, because it may
// range far along a ridge, which a metric can follow only if it is straight. For a
// multivariate normal, μ and σ are the mean and sd given the earlier elements.
type centring struct {
	start, size int   // of the coordinates, as they were assembled
	positions   []int // of each coordinate, if they have been moved from there
	shape       autodiff.Shape
	form        dist.LocationScale
	now, next   degree // next is scratch, for moving draws to new coordinates

	z, location, scale Expr
}

// degree says how the data act on each element: root is √q.
type degree struct{ root, pull, follow Expr }

const degreeParts = 3

func newDegree(size int) degree {
	zeros := make([]float64, size)
	return degree{autodiff.Tunable(zeros), autodiff.Tunable(zeros), autodiff.Tunable(zeros)}
}

func (d degree) tunables() []Expr { return []Expr{d.root, d.pull, d.follow} }

func (d degree) each(f func(Expr) Expr) degree { return degree{f(d.root), f(d.pull), f(d.follow)} }

func (d degree) shaped(shape autodiff.Shape) degree {
	return d.each(func(x Expr) Expr { return x.Reshape(shape...) })
}

// precision is that of z given μ and σ.
func (d degree) precision(scale Expr) Expr { return d.root.Mul(scale).Square().Shift(1) }

// stretch is dη/dz.
func (d degree) stretch(scale Expr) Expr { return d.precision(scale).Sqrt() }

// origin is the coordinate at which z is 0.
func (d degree) origin(location, scale Expr) Expr {
	return d.follow.Mul(location).Sub(scale.Mul(d.pull).Mul(d.shrink(scale)))
}

func (d degree) shrink(scale Expr) Expr { return autodiff.Const(1).Div(d.stretch(scale)) }

func (d degree) standardise(free, location, scale Expr) Expr {
	return free.Sub(d.origin(location, scale)).Mul(d.shrink(scale))
}

// coordinate is the inverse of standardise.
func (d degree) coordinate(z, location, scale Expr) Expr {
	return d.origin(location, scale).Add(d.stretch(scale).Mul(z))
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
	system := d.follow.ExpandCols(free).Mul(below).AddDiag(d.stretch(c.scale))
	c.z = system.SolveLower(free.Sub(d.origin(c.form.Location, c.scale)))
	c.location = c.form.Location.Add(below.MatMul(c.z))
}

// standardiseRows does the same for all rows at once, a column at a time.
func (c *centring) standardiseRows(d degree, free Expr) {
	factor, mean := c.form.Scale, asRows(c.form.Location)
	d, free = d.each(asRows), asRows(free)
	if len(mean.Shape()) == 1 {
		mean = mean.ExpandRows(free)
	}
	var z, locations, scales []Expr
	for j := range c.shape[len(c.shape)-1] {
		location := mean.Expand(free).Col(j)
		for k, earlier := range z {
			location = location.Add(factor.At(j, k).Mul(earlier))
		}
		locations, scales = append(locations, location), append(scales, factor.At(j, j).Expand(location))
		z = append(z, d.each(func(x Expr) Expr { return x.Col(j) }).standardise(free.Col(j), location, scales[j]))
	}
	c.z = likeShape(autodiff.StackCols(z...), c.shape)
	c.location = likeShape(autodiff.StackCols(locations...), c.shape)
	c.scale = likeShape(autodiff.StackCols(scales...), c.shape)
}

// asRows makes a matrix of an array, with a row for each run along its last axis.
func asRows(x Expr) Expr {
	if shape := x.Shape(); len(shape) > 2 {
		return x.Reshape(-1, shape[len(shape)-1])
	}
	return x
}

// likeShape is the inverse of asRows.
func likeShape(rows Expr, shape autodiff.Shape) Expr {
	if len(shape) > 2 {
		return rows.Reshape(shape...)
	}
	return rows
}

// position returns where coordinate i lies in a position.
func (c *centring) position(i int) int {
	if c.positions != nil {
		return c.positions[i]
	}
	return c.start + i
}

// within returns the centring's part of a vector that is laid out as a position is.
func (c *centring) within(vector Expr) Expr {
	if c.positions != nil {
		return vector.Gather(autodiff.Const(c.positions)).Reshape(c.shape...)
	}
	return vector.Slice(c.start, c.start+c.size).Reshape(c.shape...)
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
	guard := c.form.Guard
	if c.form.Factor {
		guard = guard.Sum()
	}
	// The usual formula is NaN for a negative scale, by its log. This one needs telling.
	return points.Add(guard).Add(c.scale.GreaterEq(autodiff.Const(0)).Log())
}

// logJacobian is that of the map from the coordinates to μ + σ·z, which are the
// coordinates of the model as written.
func (c *centring) logJacobian() Expr {
	return c.scale.Log().Sub(c.now.shaped(c.shape).precision(c.scale).Log().Scale(0.5)).Sum()
}

// unconstrain returns the coordinates of a value, before any centring.
func (u unknown) unconstrain(value Expr) Expr {
	if u.centring == nil {
		return u.transform.Unconstrain(value)
	}
	form, _ := u.Dist.LocationScale()
	mean := form.Location
	if form.Log {
		value = value.Log()
	}
	switch {
	case !form.Factor:
		return value.Sub(mean).Div(form.Scale)
	case len(value.Shape()) == 1:
		return form.Scale.SolveLower(value.Sub(mean))
	case len(mean.Shape()) == 1:
		mean = mean.ExpandRows(asRows(value))
	}
	return likeShape(form.Scale.SolveLower(asRows(value).Sub(asRows(mean)).T()).T(), value.Shape())
}
