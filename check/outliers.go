package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// detrend regresses the residuals on the first few predictors. That takes out the draw's
// noise and an outlier's pull, and leaves normal residuals normal.
func (e *examination) detrend(z []float64) {
	const mostColumns = 12
	most := min(mostColumns, len(z)/3)
	e.base.reset(z)
	e.base.add(ones)
	for _, a := range e.axes {
		if a.Levels == nil && e.base.rank() < most {
			e.base.add(func(column []float64) { copy(column, a.standard) })
		}
		for level := 1; level < len(a.Levels) && e.base.rank() < most; level++ {
			e.base.add(func(column []float64) { a.indicate(column, level) })
		}
	}
}

// grossDistance is in sds.
const grossDistance = 10

// An outlier is a row with the sum of squares that is its doing.
type outlier struct {
	row       int
	explained float64
	above     bool
}

// outliers is Rosner's test: it sets the worst rows aside one by one, so that none hides
// another, up to the last that is beyond chance. Those stay out of the other tests.
func (e *examination) outliers(all residuals) []Fault {
	// They matter if they make up this share of the variance, or if one is gross.
	const notableShare, mostOutliers, ordinary = 0.03, 30, 0.5
	p := &e.base
	first := p.rank()
	var found []outlier
	beyondChance := 0
	for len(found) < min(max(e.tested/10, 1), mostOutliers) {
		worst, explained := p.worstRow()
		freedom := float64(e.tested - p.rank() - 1)
		square := explained / e.noise((p.squares()-explained)/freedom)
		chance := tailOfF(square, 1, freedom)
		if !(chance*float64(e.tested) < ordinary) {
			break
		}
		found = append(found, outlier{e.rows[worst], explained, p.residuals[worst] > 0})
		if chance*e.population < level {
			beyondChance = len(found)
		}
		p.add(func(column []float64) {
			clear(column)
			column[worst] = 1
		})
	}
	p.truncate(first + beyondChance)
	found = append(found[:beyondChance], e.untestedOutliers(all)...)
	if len(found) == 0 || e.scorer.simulated {
		return nil
	}
	f := Fault{Kind: Outliers, left: p.squares(), freedom: float64(e.tested - p.rank())}
	slices.SortStableFunc(found, func(a, b outlier) int { return cmp.Compare(b.explained, a.explained) })
	// Rows that share an effect with a gross outlier are left on the other side of the fit, and are not to blame.
	worst := found[0]
	found = slices.DeleteFunc(found, func(o outlier) bool { return o.above != worst.above && 8*o.explained < worst.explained })
	variance, share := e.noise(f.left/f.freedom), 0.0
	for _, o := range found {
		f.Rows = append(f.Rows, o.row)
		f.explained += o.explained * min(1, e.weight(o.row)*float64(e.tested)/e.totalWeight)
		share += o.explained / variance * e.weight(o.row) / e.totalWeight
	}
	f.Size = math.Sqrt(found[0].explained / variance)
	f.evidence = f.explained / variance
	if share < notableShare && f.Size < grossDistance {
		return nil
	}
	f.seen = fmt.Sprintf("lies %s sds from where the other rows put it", figure(f.Size))
	return []Fault{f}
}

// untestedOutliers judges the other rows against the mean and variance of the tested ones.
func (e *examination) untestedOutliers(all residuals) (found []outlier) {
	mean, variance := stat.MeanVariance(all.z[:e.tested], nil)
	for i := e.tested; i < len(all.z); i++ {
		square := (all.z[i] - mean) * (all.z[i] - mean) * float64(e.tested) / float64(e.tested+1)
		if square > variance && tailOfF(square/e.noise(variance), 1, float64(e.tested-1))*e.population < level {
			found = append(found, outlier{e.rows[i], square, all.z[i] > mean})
		}
	}
	return found
}

// noise returns the variance by which to judge residuals. Those of counts are partly random
// numbers, and so say too little about a variance under the model's.
func (e *examination) noise(variance float64) float64 {
	const rounding = 1e-20
	if e.discrete {
		return max(variance, 1)
	}
	return max(variance, rounding)
}

// worstRow returns the row whose removal would lower the sum of squares most, and by how much.
func (p *projection) worstRow() (row int, explained float64) {
	for i, r := range p.residuals {
		if r*r > explained*(1-p.leverages[i]) && p.isFree(i) {
			row, explained = i, r*r/(1-p.leverages[i])
		}
	}
	return row, explained
}
