package mixing

import "errors"

// An Examination is the few figures that say whether a series has mixed.
type Examination struct {
	Frozen    bool
	RHat, ESS float64 // zero if they are undefined
	Low, High []int   // the chains in each of two modes
}

// Examine finds how finite draws have mixed, and overwrites them. Above mostRHat it looks for modes.
func (a *Analyser) Examine(draws []float64, mostRHat float64) (c Examination) {
	reason := a.WhyUndefined(draws)
	if reason != nil {
		c.Frozen = errors.Is(reason, ErrFrozen)
		return c
	}
	a.Sorted = a.sorter.Sort(draws)
	tailESS := a.tailESS()
	c.ESS, c.RHat = a.rankFigures()
	c.ESS = min(c.ESS, tailESS)
	if c.RHat > mostRHat {
		c.Low, c.High = a.separation(draws)
	}
	return c
}
