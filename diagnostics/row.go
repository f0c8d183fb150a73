package diagnostics

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// HDIMass is the share of the draws inside a [Row]'s interval.
const HDIMass = 0.94

// tailMass is the share of the draws beyond each quantile that tail ESS watches.
const tailMass = 0.05

// Row holds the figures for one scalar, or one element of a variable.
type Row struct {
	Name string
	Role trace.Role
	// Angle says that Mean is a circular mean, and that the other figures are those
	// of the draws after [Unwrap]. The interval may then reach past ±π.
	Angle bool

	Mean, SD         float64
	HDILow, HDIHigh  float64 // the narrowest interval holding HDIMass of the draws
	MCSEMean, MCSESD float64 // Monte Carlo standard errors of Mean and SD
	BulkESS, TailESS float64
	RHat             float64

	// Undefined is nil if every figure has a value. Otherwise it says why some
	// are NaN, and matches ErrUndefined.
	Undefined error
}

// plan is what all series with the same chain lengths share. It is read-only.
type plan struct {
	split
	scores normalScores
	inHalf []bool // by place; nil if every draw is in a half
}

func newPlan(lengths []int) *plan {
	p := &plan{split: newSplit(lengths)}
	p.scores = newNormalScores(p.size())
	if p.size() < p.total {
		p.inHalf = make([]bool, p.total)
		for _, start := range p.starts {
			for i := range p.length {
				p.inHalf[start+i] = true
			}
		}
	}
	return p
}

// analyser computes rows, one after another, without allocating. One sort
// serves the ranks, the folded ranks, the quantiles and the interval.
type analyser struct {
	*plan
	sorter         sorter
	autocovariance autocovariance
	sorted         []entry // all draws of the latest series
	kept           []entry // those of them that are in a half
	series         []float64
	squares        []float64
}

func newAnalyser(p *plan) *analyser {
	return &analyser{
		plan:           p,
		autocovariance: autocovariance{split: &p.split},
		series:         make([]float64, p.total),
		squares:        make([]float64, p.total),
	}
}

// describe returns the figures of pooled draws, which it leaves unchanged.
func (a *analyser) describe(draws []float64) Row {
	nan := math.NaN()
	row := Row{
		Mean: nan, SD: nan, HDILow: nan, HDIHigh: nan,
		MCSEMean: nan, MCSESD: nan, BulkESS: nan, TailESS: nan, RHat: nan,
	}
	if !vec.AllFinite(draws) {
		row.Undefined = ErrNonFinite
		return row
	}
	row.Undefined = a.whyUndefined(draws)
	if len(draws) == 0 {
		return row
	}
	a.sorted = a.sorter.sort(draws)
	a.addMoments(&row, draws)
	if len(draws) >= minChainDraws {
		row.HDILow, row.HDIHigh = narrowest(a.sorted, HDIMass)
	}
	if row.Undefined == nil {
		row.TailESS = a.tailESS()
		row.BulkESS, row.RHat = a.rankFigures()
	}
	return row
}

// addMoments sets the mean and sd and, where they are defined, their errors.
func (a *analyser) addMoments(row *Row, draws []float64) {
	n := float64(len(draws))
	mean, unit := deviations(a.series, draws, max(-a.sorted[0].value, a.sorted[len(draws)-1].value))
	vec.Mul(a.squares, a.series, a.series)
	variance := vec.Sum(a.squares) / n
	row.Mean, row.SD = mean, unit*math.Sqrt(variance*n/(n-1))
	if row.Undefined != nil {
		return
	}
	row.MCSEMean = row.SD / math.Sqrt(a.ess(a.series))

	// The delta method: Var(sd) = Var(variance) / (4·variance).
	vec.Affine(a.squares, 1, a.squares, -variance)
	varianceOfSquares := vec.Dot(a.squares, a.squares) / n
	row.MCSESD = unit * math.Sqrt(varianceOfSquares/a.ess(a.squares)/(4*variance))
}

func (a *analyser) tailESS() float64 { return min(a.quantileESS(tailMass), a.quantileESS(1-tailMass)) }

// quantileESS is the effective size of the indicator of draw <= quantile. Its
// complement has the same, so only the draws of the nearer tail are marked.
func (a *analyser) quantileESS(p float64) float64 {
	below := countUpTo(a.sorted, quantile(a.sorted, p))
	tail := a.sorted[:below]
	if 2*below > len(a.sorted) {
		tail = a.sorted[below:]
	}
	clear(a.series)
	for _, e := range tail {
		a.series[e.place] = 1
	}
	return a.ess(a.series)
}

// rankFigures returns the effective size of the draws' normal scores, and the
// larger R-hat of those and of the scores of the distances from the median.
func (a *analyser) rankFigures() (bulkESS, rHat float64) {
	sorted := a.sorted
	if a.inHalf != nil {
		a.kept = a.kept[:0]
		for _, e := range sorted {
			if a.inHalf[e.place] {
				a.kept = append(a.kept, e)
			}
		}
		sorted = a.kept
	}
	a.scores.assign(a.series, sorted)
	bulk := a.centre(a.series)
	bulkESS, rHat = a.autocovariance.effectiveSize(a.series, bulk), bulk.rHat()

	folded := a.sorter.spare[:len(sorted)]
	fold(folded, sorted)
	a.scores.assign(a.series, folded)
	// This is NaN, and ignored, if every draw is equally far from the median.
	if r := a.centre(a.series).rHat(); r > rHat {
		rHat = r
	}
	return bulkESS, rHat
}

// ess overwrites the series.
func (a *analyser) ess(series []float64) float64 {
	return a.autocovariance.effectiveSize(series, a.centre(series))
}
