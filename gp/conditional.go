package gp

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/model"
)

// Conditional is a process given its values, or noisy responses, at some points.
type Conditional struct {
	// Values are the process at those points for [Process.Latent], and the
	// responses for [Process.Marginal].
	Values Expr

	process  Process
	x        Expr
	factor   Expr // L, the Cholesky factor of the covariance of Values
	whitened Expr // L⁻¹·(Values − mean)
}

// Prediction is the Normal distribution of a process at new points, given the
// parameters. Record the parts that you want with [model.Model.Derived]: they
// are computed once for each kept draw, and add nothing to a gradient.
//
// It leaves out the noise of [Process.Marginal]. Over a posterior, the variance
// of the process is the mean of Variance plus the variance of Mean.
type Prediction struct {
	Mean, Variance Expr // vectors
	Covariance     Expr

	jitter Expr
}

// Predict returns the distribution of the process at the points x.
func (c Conditional) Predict(x Expr) Prediction {
	prediction := c.PredictPart(c.process.Kernel, x)
	prediction.Mean = prediction.Mean.Add(c.process.mean(x))
	return prediction
}

// PredictPart is like [Conditional.Predict] for one term of a sum of kernels,
// such as a trend without its seasons. It leaves out [Process.Mean].
func (c Conditional) PredictPart(term Kernel, x Expr) Prediction {
	cross := term.Cross(c.x, x)
	explained := c.factor.SolveLower(cross)
	return Prediction{
		Mean:       c.factor.SolveLowerT(c.whitened).MatMul(cross),
		Variance:   term.Variance(x).Sub(explained.Square().ColSums()).Max(autodiff.Const(0)),
		Covariance: term.Covariance(x).Sub(explained.T().MatMul(explained)),
		jitter:     c.process.jitter(c.x).Max(c.process.jitter(x)),
	}
}

// Draw returns a joint draw of the process at the new points. It declares a
// standard normal parameter with the given name and options, one element for
// each point, which leaves the posterior of the other parameters as it was.
func (p Prediction) Draw(m *model.Model, name string, options ...model.Option) Expr {
	values, _ := nonCentred(m, name, p.Mean, p.Covariance.AddDiag(p.jitter).Cholesky(), options)
	return values
}
