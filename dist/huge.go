package dist

import "github.com/kurumi-mcmc/kurumi/autodiff"

// Where a count or shape is huge, log-gammas cancel, so the densities are written
// as distances from their peaks instead (Loader 2000).

// ifHuge takes the stable formula in the rows where size is huge.
func ifHuge(size, plain Expr, stable func(x Expr, p []Expr) Expr, x Expr, p []Expr) Expr {
	return autodiff.IfHuge(size, plain, func(args ...Expr) Expr { return stable(args[0], args[1:]) }, append([]Expr{x}, p...)...)
}

// belowPeak is k·log(m/k) − (m − k). It takes m twice: gap = m − k is accurate
// near the peak, and log m far from it.
func belowPeak(k, gap, logM Expr) Expr {
	share := gap.Div(k)
	return autodiff.Where(share.Abs().Less(lift(0.5)), k.Mul(share.Log1p().Sub(share)), k.MulOrZero(logM.Sub(k.Log())).Sub(gap))
}

// poissonPeak is log(kᵏ·exp(−k)/k!).
func poissonPeak(k Expr) Expr {
	inverse := one.Div(k)
	stirling := k.Log().Scale(-0.5).Shift(-logSqrt2Pi).Add(inverse.Mul(inverse.Square().Scale(1.0 / 360).Shift(-1.0 / 12)))
	return autodiff.Where(k.Greater(lift(100)), stirling, k.MulOrZero(k.Log()).Sub(k).Sub(logFactorial(k)))
}

// gammaPeak is log(aᵃ·exp(−a)/Γ(a)).
func gammaPeak(a Expr) Expr { return poissonPeak(a).Add(a.Log()) }

// hugePoisson is log(meanᵏ·exp(−mean)/k!). It takes the log of the mean too, for
// a mean that underflows.
func hugePoisson(k, mean, logMean Expr) Expr {
	return belowPeak(k, mean.Sub(k), logMean).Add(poissonPeak(k))
}

// hugeBinomial is the log mass of two Poisson counts given their total, from the
// logs of the chances of each.
func hugeBinomial(successes, failures, logP, logQ Expr) Expr {
	n := successes.Add(failures)
	count := func(k, logChance Expr) Expr { return hugePoisson(k, n.Mul(logChance.Exp()), n.Log().Add(logChance)) }
	return count(successes, logP).Add(count(failures, logQ)).Sub(poissonPeak(n))
}

// hugeMultinomial is the same for any number of counts.
func hugeMultinomial(x, n, logs Expr) Expr {
	total, chances := alongRows(n, x), logs.Exp()
	each := hugePoisson(x, total.Mul(inEachRow(chances, x)), total.Log().Add(inEachRow(logs, x)))
	return each.RowSums().Sub(poissonPeak(n)).Add(n.Mul(surplus(chances)))
}

// surplus is how far each row's sum is above 1, unless rounding explains that.
func surplus(shares Expr) Expr {
	over := shares.RowSums().Shift(-1)
	return autodiff.Where(over.Abs().Greater(lift(1e-12)), over, zero)
}

// hugeGamma is the log density of Gamma(shape, rate), for a shape of any size.
func hugeGamma(x, logX, shape, rate Expr) Expr {
	k, z, logZ := shape.Shift(-1), rate.Mul(x), rate.Log().Add(logX)
	small := k.MulOrZero(logZ).Sub(z).Sub(shape.Lgamma())
	return autodiff.Where(k.Greater(one), hugePoisson(k, z, logZ), small).Add(rate.Log())
}

// hugeDirichlet is the log density of Gamma(aₖ, Σa) variables, given that they sum to 1.
func hugeDirichlet(x Expr, p []Expr) Expr {
	total := p[0].RowSums()
	each := hugeGamma(x, x.Log(), inEachRow(p[0], x), alongRows(total, x))
	return each.RowSums().Sub(gammaPeak(total)).Add(total.Mul(surplus(x)))
}

// hugeBeta is hugeDirichlet for two shares.
func hugeBeta(x Expr, p []Expr) Expr {
	total := p[0].Add(p[1])
	return hugeGamma(x, x.Log(), p[0], total).Add(hugeGamma(x.OneMinus(), x.Neg().Log1p(), p[1], total)).Sub(gammaPeak(total))
}

// hugeBetaBinomial is likelihood times prior over posterior, at the posterior's
// mean. There all four counts and shapes are one gap from their expected values.
func hugeBetaBinomial(x Expr, p []Expr) Expr {
	failures, a, b := p[0], p[1], p[2]
	n, weight := x.Add(failures), a.Add(b)
	total := n.Add(weight)
	gap := x.Mul(b.Div(total)).Sub(failures.Mul(a.Div(total)))
	side := func(count, shape, gap Expr) Expr {
		both := count.Add(shape)
		logChance := both.Log().Sub(total.Log())
		drop := belowPeak(count, gap.Neg(), n.Log().Add(logChance)).Add(belowPeak(shape, gap, weight.Log().Add(logChance)))
		return drop.Add(poissonPeak(count)).Add(gammaPeak(shape)).Sub(gammaPeak(both))
	}
	return side(x, a, gap).Add(side(failures, b, gap.Neg())).Sub(poissonPeak(n)).Sub(gammaPeak(weight)).Add(gammaPeak(total))
}

// hugeNegativeBinomial is the log mass of a huge count, given log(mu/alpha).
func hugeNegativeBinomial(x, alpha, logOdds Expr) Expr {
	logQ, logP := logOdds.Neg().LogSigmoid(), logOdds.LogSigmoid()
	logCoefficient := autodiff.LogGammaRatio(x, alpha).Add(alpha.Shift(-1).Mul(x.Log())).Sub(alpha.Lgamma())
	spread := alpha.Mul(logQ).Add(x.Mul(logP)).Add(logCoefficient)
	return autodiff.Where(alpha.Greater(lift(1e7)), hugeBinomial(x, alpha, logP, logQ).Sub(x.Div(alpha).Log1p()), spread)
}

// hugeVonMises uses 1 − cos θ = 2·sin²(θ/2), and I₀(κ) ≈ exp(κ + 1/(8κ))/√(2πκ).
func hugeVonMises(x Expr, p []Expr) Expr {
	drop := x.Sub(p[0]).Scale(0.5).Sin().Square().MulOrZero(p[1]).Scale(2)
	return p[1].Log().Scale(0.5).Sub(lift(0.125).Div(p[1])).Sub(drop).Shift(-logSqrt2Pi)
}
