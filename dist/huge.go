package dist

import "github.com/kurumi-mcmc/kurumi/autodiff"

// A sum of log-gammas of size k is off by about 1e-16·k·log k. Where a count or
// shape is a huge constant, the densities are written as distances from their
// peaks instead (Loader 2000). Other rows keep the plain, faster formulas.
var huge = lift(1e7)

// ifHuge takes the careful formula in the rows where a constant size is huge.
func ifHuge(size Expr, careful func() Expr, plain Expr) Expr {
	if !size.IsConst() || unlessAll(size.Greater(huge), 0) == none {
		return plain
	}
	return choose(size.Greater(huge), careful(), plain)
}

// hugePoisson is log(meanᵏ·exp(−mean)/k!) by Stirling's series. It takes the log
// of the mean too, for a mean that underflows.
func hugePoisson(k, mean, logMean Expr) Expr {
	gap := mean.Sub(k)
	share := gap.Div(k)
	drop := autodiff.Where(share.Abs().Less(lift(0.5)), k.Mul(share.Log1p()), k.Mul(logMean.Sub(k.Log()))).Sub(gap)
	return drop.Add(poissonPeak(k))
}

func poissonPeak(k Expr) Expr {
	return k.Log().Scale(-0.5).Shift(-logSqrt2Pi).Sub(one.Div(k.Scale(12)))
}

// hugeBinomial is the log mass of two Poisson counts given their total, from the
// logs of the chances of each.
func hugeBinomial(successes, failures, logP, logQ Expr) Expr {
	n := successes.Add(failures)
	count := func(k, logChance Expr) Expr { return hugePoisson(k, n.Mul(logChance.Exp()), n.Log().Add(logChance)) }
	return count(successes, logP).Add(count(failures, logQ)).Sub(poissonPeak(n))
}

// hugeGamma is the log density of Gamma(shape, 1) at x.
func hugeGamma(x, shape Expr) Expr { return hugePoisson(shape.Shift(-1), x, x.Log()) }

// hugeNegativeBinomial is the log mass of a huge count, given log(mu/alpha).
func hugeNegativeBinomial(x, alpha, logOdds Expr) Expr {
	logQ, logP := logOdds.Neg().LogSigmoid(), logOdds.LogSigmoid()
	logCoefficient := autodiff.LogGammaRatio(x, alpha).Add(alpha.Shift(-1).Mul(x.Log())).Sub(alpha.Lgamma())
	spread := alpha.Mul(logQ).Add(x.Mul(logP)).Add(logCoefficient)
	return autodiff.Where(alpha.Greater(huge), hugeBinomial(x, alpha, logP, logQ).Sub(x.Div(alpha).Log1p()), spread)
}
