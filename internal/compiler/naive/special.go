package naive

import "math"

// These are textbook series, good to about 1e-12 for arguments of ordinary size.
// Their derivatives come from summing them in dual numbers.

// series returns 1 + r(0) + r(0)·r(1) + ….
func series(ratio func(k float64) Dual) Dual {
	total, term := constant(1), constant(1)
	for k := 0.0; math.Abs(term.Value)+math.Abs(term.Slope) > 1e-18*total.Value && k < 1e5; k++ {
		term = term.mul(ratio(k))
		total = total.add(term)
	}
	return total
}

// digamma uses ψ(x) = ψ(x+1) − 1/x until the asymptotic series holds.
func digamma(x Dual) (total Dual) {
	for ; x.Value < 40; x = x.shift(1) {
		total = total.sub(constant(1).div(x))
	}
	r := constant(1).div(x.mul(x))
	tail := r.scale(1.0 / 252).shift(-1.0 / 120).mul(r).shift(1.0 / 12).mul(r)
	return total.add(x.log()).sub(constant(0.5).div(x)).sub(tail)
}

func lgamma(x Dual) Dual {
	value, _ := math.Lgamma(x.Value)
	return x.through(value, digamma(constant(x.Value)).Value)
}

func logBeta(a, b Dual) Dual { return lgamma(a).add(lgamma(b)).sub(lgamma(a.add(b))) }

func besselI0(x Dual) Dual {
	return series(func(k float64) Dual { return x.mul(x).scale(0.25 / ((k + 1) * (k + 1))) })
}

func logGammaP(a, x Dual) Dual {
	rest := series(func(k float64) Dual { return x.div(a.shift(k + 1)) })
	return a.mul(x.log()).sub(x).sub(lgamma(a.shift(1))).add(rest.log())
}

func logBetaI(a, b, x Dual) Dual {
	rest := series(func(k float64) Dual { return x.mul(a.add(b).shift(k)).div(a.shift(k + 1)) })
	return a.mul(x.log()).add(b.mul(constant(1).sub(x).log())).sub(logBeta(a, b)).add(rest.div(a).log())
}

func normalCDF(z Dual) Dual { return z.scale(-1 / math.Sqrt2).erfc().scale(0.5) }

// owenT is (1/2π)·∫ exp(−z²·(1+t²)/2)/(1+t²) dt from 0 to a, by Simpson's rule.
func owenT(z, a Dual) Dual {
	const panels = 600
	var total Dual
	for i := 0; i <= panels; i++ {
		weight := float64(2 + 2*(i%2))
		if i == 0 || i == panels {
			weight = 1
		}
		t := a.scale(float64(i) / panels)
		u := t.mul(t).shift(1)
		total = total.add(z.mul(z).mul(u).scale(-0.5).exp().div(u).scale(weight))
	}
	return total.mul(a).scale(1 / (6 * math.Pi * panels))
}
