package check

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// influence returns the rows that hold nearly all of a predictor's variance. The fit passes
// through such a row whatever its response is, so no residual can show a fault there.
func (e *examination) influence() (candidates []Fault) {
	const notableShare = 0.95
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
		if share > notableShare && weight <= max(1, e.totalWeight/float64(len(scratch))) {
			candidates = append(candidates, Fault{
				Kind: Influence, Predictor: p.Name, Size: min(share, 1), Rows: []int{furthest},
				seen: e.describeExtreme(p, furthest),
			})
		}
	}
	return candidates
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
		if i != row && e.weight(i) > 0 {
			low, high = min(low, v), max(high, v)
		}
	}
	others := fmt.Sprintf("%.6g", low)
	if low < high {
		others = fmt.Sprintf("%.4g to %.4g", low, high)
	}
	return fmt.Sprintf("has %s = %.6g, and all other rows have %s", phrase.Printable(p.Name), p.Values[row], others)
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
