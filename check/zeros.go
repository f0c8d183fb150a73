package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

var zeroInflatedName = dist.ZeroInflated(0.5, dist.Poisson(1)).Name()

// unevenZeros is the score test for a trend in the log odds of a zero, along each predictor.
// It serves a family that gives zeros a chance of their own.
func (e *examination) unevenZeros(logChances []float64) (faults []Fault) {
	// It matters if it moves the chances by this much, in root mean square.
	const notableChange, leastVariance = 0.06, 1e-4
	if e.dist.Name() != zeroInflatedName {
		return nil
	}
	misses, roots, response := make([]float64, e.tested), make([]float64, e.tested), make([]float64, e.tested)
	for i, row := range e.rows[:e.tested] {
		chance := math.Exp(logChances[i])
		misses[i] = -chance
		if e.responses[row] == 0 {
			misses[i]++
		}
		roots[i] = math.Sqrt(max(chance*(1-chance), leastVariance))
		response[i] = misses[i] / roots[i]
	}
	p, change := &e.curve, make([]float64, e.tested)
	for _, a := range e.axes {
		p.reset(response)
		p.add(func(column []float64) { copy(column, roots) })
		copy(change, p.residuals)
		whole := p.squares()
		if a.Levels == nil {
			p.add(func(column []float64) { vec.Mul(column, a.trimmed, roots) })
		}
		for level := range a.Levels {
			p.add(func(column []float64) {
				a.indicate(column, level)
				vec.Mul(column, column, roots)
			})
		}
		vec.Sub(change, change, p.residuals)
		vec.Mul(change, change, roots)
		f := Fault{Kind: UnevenZeros, Predictor: a.Name, Simple: true, evidence: whole - p.squares()}
		f.Size = math.Sqrt(vec.Dot(change, change) / float64(e.tested))
		if f.Size > notableChange && tailOfChiSquared(f.evidence, float64(p.rank()-1)) < level/float64(len(e.axes)) {
			f.seen = e.describeZeros(a, misses)
			faults = append(faults, f)
		}
	}
	return faults
}

// describeZeros tells of the bin whose zeros the model misses most.
func (e *examination) describeZeros(a *axis, misses []float64) string {
	rows, zeros, missed := make([]float64, a.binCount), make([]float64, a.binCount), make([]float64, a.binCount)
	for i, bin := range a.bins {
		rows[bin]++
		missed[bin] += misses[i]
		if e.responses[e.rows[i]] == 0 {
			zeros[bin]++
		}
	}
	worst := slices.Index(missed, slices.Max(missed))
	return fmt.Sprintf("where %s is %s, %s of the rows are 0, and the model expects %s",
		a.label(), a.describeBin(worst), percent(zeros[worst]/rows[worst]), percent((zeros[worst]-missed[worst])/rows[worst]))
}

// indicate writes 1 for the rows of a bin, and 0 for the others.
func (a *axis) indicate(column []float64, bin int) {
	for i, b := range a.bins {
		column[i] = 0
		if int(b) == bin {
			column[i] = 1
		}
	}
}
