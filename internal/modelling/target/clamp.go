package target

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// softClamp takes the place of the logit for a series between two bounds. It is a line except close
// to them, so the series is still nearly Gaussian in its coordinates, and can be whitened. In units
// of the range over sharpness,
//
//	x − lower = softplus(a) − softplus(a − sharpness),   a = sharpness·(1/2 + free/4)
type softClamp struct{ lower, upper Expr }

const sharpness = 64

// newSoftClamp reports whether a site is a series with the same finite bounds at every step.
func newSoftClamp(site Site) (c softClamp, ok bool) {
	support := site.support()
	if site.Dist.Rank() != 1 || support.Structure != dist.Unstructured {
		return c, false
	}
	for _, bound := range []Expr{support.Lower, support.Upper} {
		if bound == (Expr{}) || len(bound.Shape()) > 0 {
			return c, false
		}
		if values, err := bound.Eval(); err != nil || !vec.AllFinite(values) {
			return c, false
		}
	}
	return softClamp{support.Lower, support.Upper}, true
}

func (softClamp) FreeShape(value autodiff.Shape) autodiff.Shape { return value }

func (c softClamp) unit() Expr { return c.upper.Sub(c.lower).Scale(1.0 / sharpness) }

func clampArgument(free Expr) Expr { return free.Scale(sharpness / 4).Shift(sharpness / 2) }

// line is what the value is, away from the bounds.
func (c softClamp) line(free Expr) Expr { return c.lower.Add(c.unit().Mul(clampArgument(free))) }

// Constrain measures from the nearer bound, so that rounding cannot cross either.
func (c softClamp) Constrain(free Expr, _ autodiff.Shape) (value, logJacobian Expr) {
	isLow := free.Less(zero)
	a := clampArgument(autodiff.Where(isLow, free, free.Neg()))
	inside := c.unit().Mul(a.Softplus().Sub(a.Shift(-sharpness).Softplus()))
	value = autodiff.Where(isLow, c.lower.Add(inside), c.upper.Sub(inside))
	logSlope := a.LogSigmoid().Add(a.Neg().Shift(sharpness).LogSigmoid())
	return value, logSlope.Add(c.unit().Scale(sharpness / 4).Log()).Sum()
}

func (c softClamp) Unconstrain(value Expr) Expr {
	above, below := value.Sub(c.lower).Div(c.unit()), c.upper.Sub(value).Div(c.unit())
	a := above.Add(above.Neg().Log1mExp()).Sub(below.Neg().Log1mExp())
	return a.Shift(-sharpness / 2).Scale(4.0 / sharpness)
}

// logitJacobian is the log Jacobian of the usual transform, at a value.
func (c softClamp) logitJacobian(value Expr) Expr {
	return value.Sub(c.lower).Mul(c.upper.Sub(value)).Div(c.upper.Sub(c.lower)).Log().Sum()
}
