package mixing

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// IntervalMass is the share of the draws inside the interval.
const IntervalMass = 0.94

// tailMass is the share of the draws beyond each quantile that tail ESS watches.
const tailMass = 0.05

// Figures describe one series of draws. diagnostics.Row says what each is.
type Figures struct {
	Mean, SD         float64
	HDILow, HDIHigh  float64
	MCSEMean, MCSESD float64
	BulkESS, TailESS float64
	RHat             float64
	Undefined        error
}

// Plan is what all series with the same chain lengths share. It is read-only.
type Plan struct {
	Split
	scores normalScores
	inHalf []bool // by place; nil if every draw is in a half
}

// NewPlan returns the plan for chains of these lengths.
func NewPlan(lengths []int) *Plan {
	p := &Plan{Split: NewSplit(lengths)}
	p.scores = newNormalScores(p.Size())
	if p.Size() < p.Total {
		p.inHalf = make([]bool, p.Total)
		for _, start := range p.Starts {
			for i := range p.Length {
				p.inHalf[start+i] = true
			}
		}
	}
	return p
}

// Analyser computes figures, one after another, without allocating. One sort
// serves the ranks, the folded ranks, the quantiles and the interval.
type Analyser struct {
	*Plan
	sorter         Sorter
	autocovariance autocovariance
	Sorted         []Entry // all draws of the latest series
	kept           []Entry // those of them that are in a half
	series         []float64
	squares        []float64
}

// NewAnalyser returns an analyser for one goroutine.
func NewAnalyser(p *Plan) *Analyser {
	return &Analyser{
		Plan:           p,
		autocovariance: autocovariance{split: &p.Split},
		series:         make([]float64, p.Total),
		squares:        make([]float64, p.Total),
	}
}

// Describe returns the figures of pooled draws, which it leaves unchanged.
func (a *Analyser) Describe(draws []float64) Figures {
	nan := math.NaN()
	f := Figures{
		Mean: nan, SD: nan, HDILow: nan, HDIHigh: nan,
		MCSEMean: nan, MCSESD: nan, BulkESS: nan, TailESS: nan, RHat: nan,
	}
	if !vec.AllFinite(draws) {
		f.Undefined = ErrNonFinite
		return f
	}
	f.Undefined = a.WhyUndefined(draws)
	if len(draws) == 0 {
		return f
	}
	a.Sorted = a.sorter.Sort(draws)
	a.addMoments(&f, draws)
	if len(draws) >= MinChainDraws {
		f.HDILow, f.HDIHigh = Narrowest(a.Sorted, IntervalMass)
	}
	if f.Undefined == nil {
		f.TailESS = a.tailESS()
		f.BulkESS, f.RHat = a.rankFigures()
	}
	return f
}

// addMoments sets the mean and sd and, where they are defined, their errors.
func (a *Analyser) addMoments(f *Figures, draws []float64) {
	n := float64(len(draws))
	mean, unit := Deviations(a.series, draws, max(-a.Sorted[0].Value, a.Sorted[len(draws)-1].Value))
	vec.Mul(a.squares, a.series, a.series)
	variance := vec.Sum(a.squares) / n
	f.Mean, f.SD = mean, unit*math.Sqrt(variance*n/(n-1))
	if f.Undefined != nil {
		return
	}
	f.MCSEMean = f.SD / math.Sqrt(a.ESS(a.series))

	// The delta method: Var(sd) = Var(variance) / (4·variance).
	vec.Affine(a.squares, 1, a.squares, -variance)
	varianceOfSquares := vec.Dot(a.squares, a.squares) / n
	f.MCSESD = unit * math.Sqrt(varianceOfSquares/a.ESS(a.squares)/(4*variance))
}

func (a *Analyser) tailESS() float64 { return min(a.quantileESS(tailMass), a.quantileESS(1-tailMass)) }

// quantileESS is the effective size of the indicator of draw <= quantile. Its
// complement has the same, so only the draws of the nearer tail are marked.
func (a *Analyser) quantileESS(p float64) float64 {
	below := CountUpTo(a.Sorted, quantile(a.Sorted, p))
	tail := a.Sorted[:below]
	if 2*below > len(a.Sorted) {
		tail = a.Sorted[below:]
	}
	clear(a.series)
	for _, e := range tail {
		a.series[e.Place] = 1
	}
	return a.ESS(a.series)
}

// rankFigures returns the effective size of the draws' normal scores, and the
// larger R-hat of those and of the scores of the distances from the median.
func (a *Analyser) rankFigures() (bulkESS, rHat float64) {
	sorted := a.Sorted
	if a.inHalf != nil {
		a.kept = a.kept[:0]
		for _, e := range sorted {
			if a.inHalf[e.Place] {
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

// ESS returns the effective sample size of a series, which it overwrites.
func (a *Analyser) ESS(series []float64) float64 {
	return a.autocovariance.effectiveSize(series, a.centre(series))
}
