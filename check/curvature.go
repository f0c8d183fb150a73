package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A working regression is the score test for a shift of the residuals: a least-squares fit
// of score/information, with the information as weights. For exact values it is an F test.
type working struct {
	response, roots []float64 // both times the root of the weight
	weight, freedom float64   // in all
	exact           bool
}

func (e *examination) newWorking(intervals []interval) working {
	w := working{response: make([]float64, e.tested), roots: make([]float64, e.tested)}
	w.exact = !slices.ContainsFunc(intervals, func(in interval) bool { return in.low != in.high })
	for i, in := range intervals {
		if !e.base.isFree(i) {
			continue
		}
		score, information := e.base.residuals[i], 1.0
		if !w.exact {
			score, information = in.shift()
		}
		w.roots[i] = math.Sqrt(information)
		w.response[i] = score / w.roots[i]
		w.weight += information
		w.freedom++
	}
	if w.exact {
		w.freedom = float64(e.tested - e.base.rank())
	}
	return w
}

// curvature tests a parabola along each axis, and then a linear spline as well.
func (e *examination) curvature(intervals []interval, axes []*axis, level float64) (faults []Fault) {
	axes = slices.DeleteFunc(slices.Clone(axes), func(a *axis) bool { return a.Levels != nil })
	if len(axes) == 0 {
		return nil
	}
	w := e.newWorking(intervals)
	for _, a := range axes {
		if f, found := e.curveAlong(a, w, level/float64(2*len(axes))); found {
			faults = append(faults, f)
		}
	}
	return faults
}

func (e *examination) curveAlong(a *axis, w working, level float64) (f Fault, found bool) {
	// A curve matters if it moves the rows by a fifth of their sd, in root mean square.
	// For two outcomes a seventh does, which changes their odds by a quarter.
	notableSquare := 0.04
	if e.binary {
		notableSquare = 0.02
	}
	p := &e.curve
	p.reset(w.response)
	p.add(func(column []float64) { copy(column, w.roots) })
	p.add(func(column []float64) { vec.Mul(column, a.standard, w.roots) })
	straight, whole := p.rank(), p.squares()
	significant := func() bool {
		added := float64(p.rank() - straight)
		f.left, f.freedom = p.squares(), w.freedom-float64(p.rank())
		f.explained = whole - f.left
		variance := f.left / f.freedom
		if !w.exact {
			variance = max(variance, 1)
		}
		if added == 0 || f.freedom < 1 || f.explained < variance*(added+notableSquare*w.weight) {
			return false
		}
		variance = max(variance, p.localVariance(straight))
		if w.exact {
			return tailOfF(f.explained/added/variance, added, f.freedom) < level
		}
		return tailOfChiSquared(f.explained/variance, added) < level
	}
	p.add(func(column []float64) {
		vec.Mul(column, a.trimmed, a.trimmed)
		vec.Mul(column, column, w.roots)
	})
	found = significant()
	parabola := f.explained
	for _, knot := range a.knots {
		p.add(func(column []float64) {
			vec.Affine(column, 1, a.trimmed, -knot)
			vec.Abs(column, column)
			vec.Mul(column, column, w.roots)
		})
	}
	if !significant() && !found {
		return f, false
	}
	f.Kind, f.Predictor, f.Size = Curvature, a.Name, f.explained/whole
	f.evidence = w.freedom * math.Log(whole/max(f.left, 1e-20*whole))
	f.Simple = f.explained-parabola < max(2*float64(len(a.knots)), notableSquare*w.weight)*f.left/f.freedom
	e.locateCurve(&f, a, straight)
	return f, true
}

// localVariance is that of the residuals, weighted by how much the later columns rest on each.
// It keeps an unequal spread from passing for a curve.
func (p *projection) localVariance(first int) float64 {
	sum := 0.0
	for _, q := range p.basis[first:] {
		for i, r := range p.residuals {
			if p.isFree(i) {
				sum += q[i] * q[i] * r * r / (1 - p.leverages[i])
			}
		}
	}
	return sum / float64(p.rank()-first)
}

// locateCurve finds the row at which the curve is furthest from the fit.
func (e *examination) locateCurve(f *Fault, a *axis, first int) {
	p := &e.curve
	curve := make([]float64, e.tested)
	for k := first; k < p.rank(); k++ {
		vec.Axpy(curve, p.coordinates[k], p.basis[k], curve)
	}
	worst := 0
	for i, v := range curve {
		if math.Abs(v) > math.Abs(curve[worst]) {
			worst = i
		}
	}
	side := "above"
	if e.categories != nil {
		side = "from"
	} else if curve[worst] < 0 {
		side = "below"
	}
	f.Rows = []int{e.rows[worst]}
	f.seen = fmt.Sprintf("a curve in %s would explain %s of the residual variance. The data lie furthest %s the fit where %[1]s is near %[4]s",
		a.label(), percent(f.Size), side, a.describeValue(a.Values[worst]))
}
