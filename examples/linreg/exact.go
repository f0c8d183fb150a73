package main

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// An answer is one parameter's exact posterior mean and sd, and its value at the joint mode.
type answer struct{ mean, sd, mode float64 }

// A line is the posterior of the intercept and slope when sigma is known. It is normal.
type line struct {
	mean, variance  [2]float64
	residualSquares float64 // at the mean
	// logWeight is the log posterior density of this sigma, up to a constant,
	// with the line integrated out.
	logWeight float64
}

// lineGiven solves the 2×2 system with precision X'X/sigma² + I/p.line² and right side X'y/sigma².
func lineGiven(sigma float64, p priors) line {
	n, noise, prior := float64(len(xs)), 1/(sigma*sigma), 1/(p.line*p.line)
	a, b, c := noise*n+prior, noise*floats.Sum(xs), noise*floats.Dot(xs, xs)+prior
	u, v := noise*floats.Sum(ys), noise*floats.Dot(xs, ys)
	det := a*c - b*b
	intercept, slope := (c*u-b*v)/det, (a*v-b*u)/det

	l := line{mean: [2]float64{intercept, slope}, variance: [2]float64{c / det, a / det}}
	for i, y := range ys {
		residual := y - intercept - slope*xs[i]
		l.residualSquares += residual * residual
	}
	misfit := noise*l.residualSquares + prior*(intercept*intercept+slope*slope) + sigma*sigma/(p.noise*p.noise)
	l.logWeight = -n*math.Log(sigma) - misfit/2 - math.Log(det)/2
	return l
}

// exact returns the answers for the intercept, the slope and sigma, with no sampling or optimiser.
func exact(p priors) [3]answer {
	// Average over sigma by the trapezium rule on a log scale. For a smooth density that vanishes
	// at both ends, this many points are exact to rounding.
	const points = 1000
	sigmas := floats.LogSpan(make([]float64, points), 1, 5000)
	lines, weights := make([]line, points), make([]float64, points)
	for i, sigma := range sigmas {
		lines[i] = lineGiven(sigma, p)
		weights[i] = lines[i].logWeight + math.Log(sigma)
	}
	total := floats.LogSumExp(weights)
	for i := range weights {
		weights[i] = math.Exp(weights[i] - total)
	}

	var answers [3]answer
	answers[2].mean, answers[2].sd = stat.PopMeanStdDev(sigmas, weights)
	answers[2].mode = sigmaAtMode(p)
	for j, mode := range lineGiven(answers[2].mode, p).mean {
		means, variances := make([]float64, points), make([]float64, points)
		for i, l := range lines {
			means[i], variances[i] = l.mean[j], l.variance[j]
		}
		mean, between := stat.PopMeanVariance(means, weights)
		answers[j] = answer{mean, math.Sqrt(between + stat.Mean(variances, weights)), mode}
	}
	return answers
}

// sigmaAtMode alternates between the best line for a sigma and the best sigma for a line,
// which solves sigma⁴/p.noise² + n sigma² = the sum of squared residuals.
func sigmaAtMode(p priors) float64 {
	n, sigma := float64(len(xs)), stat.StdDev(ys, nil)
	for range 50 {
		squares := lineGiven(sigma, p).residualSquares
		sigma = math.Sqrt(2 * squares / (n + math.Sqrt(n*n+4*squares/(p.noise*p.noise))))
	}
	return sigma
}
