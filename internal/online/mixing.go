package online

import "math"

const (
	// fewestBatches, of all chains together, are needed to call an element plainly mixed.
	fewestBatches = 16
	// Batch means of independent draws have 1/50 of the variance. With this share the
	// effective size is about a quarter of the draws, and R-hat is under 1.045.
	plainShare = 0.08
)

// Mixing is what the batches of all chains say of one element.
type Mixing struct {
	// Plain says that it has mixed far better than any check asks, or is constant.
	Plain bool
	// ESS is a rough effective sample size. It is NaN if there are too few batches.
	ESS float64
}

// Judge compares the batches of some chains, for one of their parameters' elements.
// It asks for agreement in the mean and in the spread, and that no batch lies wholly
// on one side of the mean, as when a chain sticks in a tail.
func Judge(chains []*Moments, element int) Mixing {
	batches, mean := 0.0, 0.0
	for _, c := range chains {
		// The draws of an unfinished batch are not in the sums, and must be few.
		if len(c.Sums) < (element+1)*runLength || c.Draws%batchDraws > c.Draws/40 {
			return Mixing{ESS: math.NaN()}
		}
		n, run := float64(c.Draws/batchDraws), c.run(element)
		batches += n
		mean += run[sumM] + n*(run[origin]-chains[0].run(element)[origin])
	}
	if batches < fewestBatches {
		return Mixing{ESS: math.NaN()}
	}
	mean /= batches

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
	variance := q / batches
	if variance == 0 && constant(chains, element) {
		return Mixing{Plain: true, ESS: math.Inf(1)}
	}
	share := mm / (batches - 1) / variance
	// A normal's square has twice its squared variance. A heavier tail only looks worse.
	squareShare := (qq/batches - variance*variance) / (2 * variance * variance)
	representable := variance > 1e-140 && variance < 1e140
	return Mixing{
		Plain: representable && straddles && share < plainShare && squareShare < 2*plainShare,
		ESS:   batches * max(0, 1-share) / share,
	}
}

func constant(chains []*Moments, element int) bool {
	for _, c := range chains {
		run := c.run(element)
		if run[origin] != chains[0].run(element)[origin] || run[highestLow] != 0 || run[lowestHigh] != 0 {
			return false
		}
	}
	return true
}
