package online

import (
	"math"
	"slices"
)

const (
	// fewestBatches, of all chains together, are needed to call an element plainly mixed.
	fewestBatches = 16
	// Batch means of independent draws have 1/50 of the variance. With this share the
	// effective size is about a quarter of the draws, and R-hat is under 1.045.
	plainShare = 0.08
)

// Mixing is what the running sums of all chains say of one element.
type Mixing struct {
	// Plain says that it has mixed far better than any check asks, or is Constant.
	Plain, Constant bool
	// RHat compares whole chains, and ESS is a rough effective sample size. With nothing
	// to go on they are 1 and infinite.
	RHat, ESS float64
}

// Judge compares the batches of some chains, for one of their parameters' elements.
// To be plain they must agree in the mean and in the spread, and none may lie wholly
// on one side of the mean, as when a chain sticks in a tail.
func Judge(chains []*Moments, element int) Mixing {
	m := Mixing{RHat: 1, ESS: math.Inf(1)}
	if slices.ContainsFunc(chains, func(c *Moments) bool { return len(c.Sums) < (element+1)*runLength }) {
		return m
	}
	mean, variance, between := totals(chains, element)
	batches, unbatched := 0.0, 0.0
	for _, c := range chains {
		batches += float64(c.Draws / batchDraws)
		unbatched += float64(c.Draws%batchDraws) / batchDraws
	}
	if variance == 0 && constant(chains, element) {
		m.Constant = true
		m.Plain = batches >= fewestBatches
		return m
	}
	if count := float64(len(chains)); between > 0 && count > 1 {
		m.RHat = math.Sqrt(1 + between*count/(count-1)/max(0, variance-between))
		if m.RHat > 1.05 { // Chance moves it less.
			m.ESS = count * variance / between
		}
	}
	if batches < fewestBatches/2 {
		return m
	}

	// About the grand mean δ, a batch's means are m - δ and q - 2δm + δ².
	var mm, q, qq float64
	straddles := true
	for _, c := range chains {
		n, run := float64(c.Draws/batchDraws), c.run(element)
		d := mean - (run[origin] - chains[0].run(element)[origin])
		mm += run[sumMM] - 2*d*run[sumM] + n*d*d
		q += run[sumQ] - 2*d*run[sumM] + n*d*d
		qq += run[sumQQ] - 4*d*run[sumMQ] + d*d*(4*run[sumMM]+2*run[sumQ]) - 4*d*d*d*run[sumM] + n*d*d*d*d
		straddles = straddles && run[highestLow] < d && d < run[lowestHigh]
	}
	share := mm / (batches - 1) / variance
	if share > 0 {
		m.ESS = min(m.ESS, batches*max(0, 1-share)/share)
	}
	// A normal's square has twice its squared variance. A heavier tail only looks worse.
	squareShare := (qq/batches - q*q/(batches*batches)) / (2 * variance * variance)
	enough := batches >= fewestBatches && unbatched <= batches/40 && variance > 1e-140 && variance < 1e140
	m.Plain = enough && straddles && share < plainShare && squareShare < 2*plainShare
	return m
}

// totals returns the mean of all draws, from the first chain's origin, their variance,
// and the part of that which lies between the chains.
func totals(chains []*Moments, element int) (mean, variance, between float64) {
	draws := 0.0
	for _, c := range chains {
		n, run := float64(c.Draws), c.run(element)
		own := (batchDraws*run[sumM] + run[sum]) / n
		variance += batchDraws*run[sumQ] + run[squares] - n*own*own
		// Welford's update, for n draws at once.
		step := own + (run[origin] - chains[0].run(element)[origin]) - mean
		between += step * step * draws * n / (draws + n)
		draws += n
		mean += step * n / draws
	}
	return mean, (variance + between) / draws, between / draws
}

func constant(chains []*Moments, element int) bool {
	for _, c := range chains {
		run := c.run(element)
		moved := run[low] < 0 || run[high] > 0 || c.Draws >= batchDraws && (run[highestLow] != 0 || run[lowestHigh] != 0)
		if moved || run[origin] != chains[0].run(element)[origin] {
			return false
		}
	}
	return true
}
