package gp

import (
	"errors"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/model"
)

// relativeJitter is well above the rounding error of factorising thousands of
// points, and adds noise of only 1e-5 of the process's standard deviation.
const relativeJitter = 1e-10

// Process is a Gaussian process prior on a function. Only Kernel is needed.
type Process struct {
	Kernel Kernel
	// Mean returns the prior mean at the points x, as a scalar or a vector. Nil means 0.
	Mean func(x Expr) Expr
	// Jitter is added to the diagonal of a covariance, so that close or repeated
	// points can be factorised. Zero means 1e-10 of the mean variance.
	Jitter float64
}

// Latent declares the values of the process at the points x, for use in any
// likelihood. They are mean + L·z, where L is the Cholesky factor of their
// covariance and z is a new standard normal parameter with the given name and
// options. To record the values themselves, give them to [model.Model.Derived].
func (p Process) Latent(m *model.Model, name string, x Expr, options ...model.Option) Conditional {
	factor := p.Kernel.Covariance(x).AddDiag(p.jitter(x)).Cholesky()
	values, z := nonCentred(m, name, p.mean(x), factor, options)
	return Conditional{Values: values, process: p, x: x, factor: factor, whitened: z}
}

// Marginal observes responses that are the process at the points x plus Normal
// noise, whose standard deviation is a scalar or a vector. The process is
// integrated out, so it adds no parameter. The options are those of
// [model.Model.Observe].
func (p Process) Marginal(m *model.Model, name string, x, noise Expr, responses []float64, options ...model.Option) Conditional {
	noise = argument{name: "the noise", mayBeZero: true, mayBeVector: true}.check("Marginal", noise)
	diagonal := perPoint("the noise", noise.Square(), x).Add(p.jitter(x))
	mean, factor := p.mean(x), p.Kernel.Covariance(x).AddDiag(diagonal).Cholesky()
	y := refuse("Marginal", errNoModel)
	if m != nil {
		y = m.Observe(name, dist.MvNormalCholesky(mean, factor), responses, options...)
	}
	return Conditional{Values: y, process: p, x: x, factor: factor, whitened: factor.SolveLower(y.Sub(mean))}
}

var errNoModel = errors.New("the model is nil")

// nonCentred declares a standard normal z, and returns mean + factor·z and z.
func nonCentred(m *model.Model, name string, mean, factor Expr, options []model.Option) (values, z Expr) {
	z = refuse("gp", errNoModel)
	if m != nil {
		// The prior's shape follows the points, and passes their mistakes to the model.
		zeros := autodiff.Const(0).Expand(mean.Add(factor.Diagonal()))
		z = m.Param(name, dist.Normal(zeros, 1), options...)
	}
	return mean.Add(factor.MatMul(z)), z
}

func (p Process) mean(x Expr) Expr {
	mean := autodiff.Const(0)
	if p.Mean != nil {
		mean = p.Mean(x)
	}
	return perPoint("the mean", mean, x)
}

func (p Process) jitter(x Expr) Expr {
	if p.Jitter == 0 {
		same := func(args ...Expr) (Expr, error) { return args[0], nil }
		return autodiff.Compose(ir.Negligible, same, p.Kernel.Variance(x).Mean().Scale(relativeJitter))
	}
	return argument{name: "Jitter", mayBeZero: true}.check("gp", autodiff.Const(p.Jitter))
}
