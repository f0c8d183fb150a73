package check

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// influentialShare is that of a predictor's variance.
const influentialShare = 0.95

// influence returns the rows that hold nearly all of a predictor's variance. The fit passes
// through such a row whatever its response is, so no residual can show a fault there.
func (e *examination) influence() (candidates []Fault) {
	scratch := make([]float64, len(e.responses))
	for _, p := range e.predictors {
		if p.Levels != nil || !slices.ContainsFunc(p.Values, func(v float64) bool { return v != 0 && v != 1 }) {
			continue
		}
		mean, variance := e.mean(p.Values), e.variance(scratch, p.Values)
		if e.weights == nil && !hasOneLarge(scratch) {
			continue
		}
		furthest, square := 0, 0.0
		for row, v := range p.Values {
			if s := e.weight(row) * (v - mean) * (v - mean); s > square {
				furthest, square = row, s
			}
		}
		weight := e.weight(furthest)
		share := square / (variance * (e.totalWeight - weight))
		if share > influentialShare && weight <= max(1, e.totalWeight/float64(len(scratch))) {
			candidates = append(candidates, Fault{
				Kind: Influence, Predictor: p.Name, Size: min(share, 1), Rows: []int{furthest},
				seen: "has " + e.describeExtreme(p, furthest),
			})
		}
	}
	return candidates
}

// strayValue blames a curve on a value of its predictor that a few rows share, far from all others,
// as a code for a missing value is.
func (e *examination) strayValue(curve Fault) (f Fault, found bool) {
	const mostShare = 0.1
	at := slices.IndexFunc(e.predictors, func(p Predictor) bool { return p.Name == curve.Predictor })
	if curve.Kind != Curvature || at < 0 {
		return f, false
	}
	p := e.predictors[at]
	mean, variance := stat.MeanVariance(p.Values, nil)
	stray := slices.Max(p.Values)
	if least := slices.Min(p.Values); mean-least > stray-mean {
		stray = least
	}
	var others []float64
	for row, v := range p.Values {
		if v == stray {
			f.Rows = append(f.Rows, row)
		} else {
			others = append(others, v)
		}
	}
	f.Size = 1 - stat.Variance(others, nil)/variance
	if len(f.Rows) < 2 || float64(len(f.Rows)) > mostShare*float64(len(p.Values)) || !(f.Size > influentialShare) {
		return f, false
	}
	f.Kind, f.Predictor = Influence, p.Name
	f.seen = fmt.Sprintf("%s rows have %s", phrase.Grouped(len(f.Rows)), e.describeExtreme(p, f.Rows[0]))
	f.Rows = f.Rows[:min(len(f.Rows), phrase.NamedSuspects)]
	return f, true
}

// hasOneLarge is a quick test of whether one element may hold most of the sum of squares. It overwrites x.
func hasOneLarge(x []float64) bool {
	vec.Mul(x, x, x)
	squares := vec.Sum(x)
	return 4*vec.Dot(x, x) > squares*squares
}

func (e *examination) describeExtreme(p Predictor, row int) string {
	low, high := math.Inf(1), math.Inf(-1)
	for i, v := range p.Values {
		if v != p.Values[row] && e.weight(i) > 0 {
			low, high = min(low, v), max(high, v)
		}
	}
	others := p.text(low, 6)
	if low < high {
		others = p.text(low, 4) + " to " + p.text(high, 4)
	}
	return fmt.Sprintf("%s = %s, and all other rows have %s", phrase.Printable(p.Name), p.text(p.Values[row], 6), others)
}

// confirmInfluence keeps the candidates that the fit does follow. The posterior variance of a
// row's residual is its leverage, which is small if the predictor has no coefficient, or if
// the link is flat out there.
func (e *examination) confirmInfluence(candidates []Fault) []Fault {
	const draws, leastLeverage = 40, 0.4
	return slices.DeleteFunc(candidates, func(f Fault) bool {
		s, err := e.newScorer(e.view(f.Rows), f.Rows)
		scores := make([]float64, draws)
		for k := 0; k < draws && err == nil; k++ {
			var r residuals
			if r, err = s.score(e.arguments.at(k, draws)); err == nil {
				scores[k], _ = r.intervals[0].shift()
			}
		}
		return err != nil || stat.Variance(scores, nil) < leastLeverage
	})
}
