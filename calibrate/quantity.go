package calibrate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"
)

// LogLikelihood is the name of the quantity that ranks the total log likelihood.
const LogLikelihood = "log likelihood"

// Fault says how a quantity's posteriors are wrong. It is empty if they are calibrated.
type Fault string

// The faults. Where there are several, a quantity has the plainest.
const (
	TooHigh   Fault = "too high"   // the draws lie above the true value too often
	TooLow    Fault = "too low"    // the draws lie below it too often
	TooNarrow Fault = "too narrow" // the true value is in the tails too often
	TooWide   Fault = "too wide"   // the true value is near the middle too often
	Misshapen Fault = "misshapen"  // the location and width are right, but not the shape
)

// Quantity is the calibration of a scalar, an element or the log likelihood.
type Quantity struct {
	Name string `json:"name"`
	// Counts[r] is the number of replications in which r draws were below the true value.
	Counts []int `json:"counts"`
	// PValue is at least the chance of ranks as uneven as these from a correct
	// model. It is not corrected for the number of quantities; Fault is.
	PValue float64 `json:"p_value"`
	// Bias is how far the posteriors lie above the right ones, in the right ones'
	// sds, and Width is the ratio of their sds. Both treat the posteriors as normal,
	// and understate a gross fault.
	Bias  float64 `json:"bias"`
	Width float64 `json:"width"`
	Fault Fault   `json:"fault,omitempty"`
}

// plainScore is the number of standard errors at which a bias or a width explains a failure.
const plainScore = 3

// judge fills in the figures, and the fault if the p-value is under level.
func (q *Quantity) judge(level float64) {
	q.PValue = min(1, 2*min(uniformity(q.Counts), uniformity(fold(q.Counts))))

	scores, weights, total := make([]float64, len(q.Counts)), make([]float64, len(q.Counts)), 0.0
	for r, count := range q.Counts {
		scores[r] = mathext.NormalQuantile((float64(r) + 0.5) / float64(len(scores)))
		weights[r], total = float64(count), total+float64(count)
	}
	if q.Width = 1; total == 0 {
		return
	}
	// Ranks are known to within a bin, which keeps the spread above 0.
	mean, variance := stat.PopMeanVariance(scores, weights)
	spread := max(math.Sqrt(variance), 1/float64(len(scores))) / stat.PopStdDev(scores, nil)
	q.Bias, q.Width = -mean/spread, 1/spread

	shift, stretch := math.Abs(mean)*math.Sqrt(total), math.Abs(spread-1)*math.Sqrt(2*total)
	switch {
	case q.PValue >= level:
	case max(shift, stretch) < plainScore:
		q.Fault = Misshapen
	case shift >= stretch && mean < 0:
		q.Fault = TooHigh
	case shift >= stretch:
		q.Fault = TooLow
	case spread > 1:
		q.Fault = TooNarrow
	default:
		q.Fault = TooWide
	}
}

// String says in a sentence whether the quantity is calibrated, and if not, how.
func (q Quantity) String() string {
	var how string
	switch q.Fault {
	case "":
		return q.Name + " is calibrated"
	case TooHigh, TooLow:
		how = fmt.Sprintf("are biased: %s by %s", q.Fault, sds(math.Abs(q.Bias)))
	case TooNarrow, TooWide:
		how = fmt.Sprintf("are %s: about %.2g times the right width", q.Fault, q.Width)
	default:
		how = "have the wrong shape, though their location and width are about right"
	}
	return fmt.Sprintf("the posteriors of %s %s", q.Name, how)
}

// sds words a bias. Beyond 2 sds the ranks pile up at one end, and no longer measure it.
func sds(bias float64) string {
	if bias > 2 {
		return "over 2 sd"
	}
	return fmt.Sprintf("about %.2g sd", bias)
}

// histogram draws the ranks in ten bars.
func (q Quantity) histogram() string {
	heights := []rune("▁▂▃▄▅▆▇█")
	var bars [10]int
	for r, count := range q.Counts {
		bars[r*len(bars)/len(q.Counts)] += count
	}
	var b strings.Builder
	for _, bar := range bars {
		b.WriteRune(heights[max(0, bar)*(len(heights)-1)/max(1, slices.Max(bars[:]))])
	}
	return b.String()
}
