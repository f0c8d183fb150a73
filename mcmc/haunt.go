package mcmc

import (
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/inference/online"
)

// A haunt is where a chain spent an attempt that was discarded.
type haunt struct {
	Means      []float64
	LogDensity float64 // the mean
}

func (a *attempt) haunt() haunt {
	return haunt{Means: a.Moments.Means(), LogDensity: a.LogDensities / float64(a.Draws)}
}

// checkHaunts reports a place that a chain kept to before retuning, and that no draw
// reaches now. A longer run can carry every chain out of a lesser mode and never back,
// which would turn an honest disagreement into a wrong answer. A place of far lower
// density is only where a chain was slow to arrive from.
func (r *run) checkHaunts(all []*status, moments []*online.Moments) error {
	level := 0.0
	for _, s := range all {
		level += s.Attempt.LogDensities / float64(s.Attempt.Draws*len(all))
	}
	// A mode of like width holds under 1% below the first term. The second is two sds of a log density.
	level -= 5 + math.Sqrt(2*float64(r.posterior.Dim()))
	var least, greatest []float64
	for chain, s := range all {
		for _, h := range s.Haunts {
			for element, mean := range h.Means {
				if element == len(least) {
					low, high := online.Range(moments, element)
					least = append(least, low)
					greatest = append(greatest, high)
				}
				low, high := least[element], greatest[element]
				if h.LogDensity > level && (mean < low || mean > high) && low < high {
					return fmt.Errorf("the posterior seems to have separate modes in %s: before retuning chain %d stayed near %.3g, "+
						"and the draws now lie between %.3g and %.3g", r.elementName(element), chain, mean, low, high)
				}
			}
		}
	}
	return nil
}
