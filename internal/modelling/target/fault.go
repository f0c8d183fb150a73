package target

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// fault is the point of a term at which the log density goes wrong.
type fault struct {
	term
	point      int     // counted row by row, or −1 if not known
	value      float64 // what is not finite
	coordinate int     // of a gradient that is not finite
}

// place names the row after a separator, if there is one to name.
func (f *fault) place(separator string) string {
	if f.point < 0 || len(f.points.Shape()) == 0 {
		return ""
	}
	return separator + f.points.Shape().Place(f.point)
}

func (f *fault) phrase() string {
	if f == nil {
		return ""
	}
	return f.label() + f.place(", ")
}

// compilePoints prepares the points of all the terms, end to end.
func (p *Posterior) compilePoints() (*autodiff.Program, error) {
	points := make([]Expr, len(p.terms))
	for i, t := range p.terms {
		points[i] = t.points
	}
	return autodiff.CompileValues(points, p.inputs()...)
}

// evaluatorOf returns nil for a program that did not compile.
func evaluatorOf(program *autodiff.Program, err error) *autodiff.Evaluator {
	if err != nil {
		return nil
	}
	return program.NewEvaluator()
}

// byTerm splits a number for each point of each term.
func (p *Posterior) byTerm(points []float64) [][]float64 {
	split := make([][]float64, len(p.terms))
	for i, t := range p.terms {
		size := t.points.Shape().Size()
		split[i], points = points[:size], points[size:]
	}
	return split
}

// failingValue returns the first point that is not finite, or nil.
func (p *Posterior) failingValue(position []float64) *fault {
	points := evaluatorOf(p.points())
	if points == nil {
		return nil
	}
	for i, values := range p.byTerm(points.Values(position)) {
		if at := slices.IndexFunc(values, vec.NotFinite); at >= 0 {
			return (&fault{term: p.terms[i], point: at, value: values[at]}).inMember()
		}
	}
	return nil
}

// failingGradient returns the first point whose gradient is not finite, or nil.
// It halves the terms, so that it compiles each only a few times.
func (p *Posterior) failingGradient(position []float64) *fault {
	f, gradient := &fault{point: -1}, make([]float64, len(position))
	fails := func(evaluator *autodiff.Evaluator) bool {
		if evaluator == nil {
			return false
		}
		evaluator.Gradient(position, gradient)
		at := slices.IndexFunc(gradient, vec.NotFinite)
		if at >= 0 {
			f.coordinate, f.value = at, gradient[at]
		}
		return at >= 0
	}
	first := bisect(0, len(p.terms), func(from, to int) bool {
		var sums []Expr
		for _, t := range p.terms[from:to] {
			sums = append(sums, t.points.Sum())
		}
		return fails(evaluatorOf(autodiff.Compile(autodiff.Concat(sums...).Sum(), p.inputs()...)))
	})
	if first < 0 {
		return nil
	}
	f.term = p.terms[first]

	// One program serves for all the term's points, as Where drops the others' gradients.
	kept := make([]float64, f.points.Shape().Size())
	mask := autodiff.Tunable(kept)
	masked := evaluatorOf(autodiff.Compile(autodiff.Where(mask, f.points.Reshape(-1), zero).Sum(), p.inputs()...))
	if masked == nil || fails(masked) { // with no point kept
		return f
	}
	f.point = bisect(0, len(kept), func(from, to int) bool {
		clear(kept)
		floats.AddConst(1, kept[from:to])
		return masked.Tune(mask, kept) == nil && fails(masked)
	})
	return f.inMember()
}

// bisect returns the first item in [from, to) that fails alone, or −1, given a test
// that a range fails if any item in it does.
func bisect(from, to int, fails func(from, to int) bool) int {
	switch {
	case from == to || !fails(from, to):
		return -1
	case to-from == 1:
		return from
	}
	middle := (from + to) / 2
	if first := bisect(from, middle, fails); first >= 0 {
		return first
	}
	return bisect(middle, to, fails)
}

const (
	// A step is cut into bendPieces to see how far each point strays from its chord.
	bendPieces = 8
	// A bend of less than this share of a point's size is rounding error.
	leastBend = 1e-12
)

// sharpestBend returns the term whose points stray most from linear change between
// two positions, at its worst point, or nil if none strays.
func (p *Posterior) sharpestBend(from, to []float64) (sharpest *fault) {
	points := evaluatorOf(p.points())
	if points == nil {
		return nil
	}
	first, last := slices.Clone(points.Values(from)), slices.Clone(points.Values(to))
	step := floats.SubTo(make([]float64, len(to)), to, from)
	bends, position := make([]float64, len(first)), make([]float64, len(to))
	for k := 1; k < bendPieces; k++ {
		share := float64(k) / bendPieces
		for i, value := range points.Values(floats.AddScaledTo(position, from, share, step)) {
			bend := math.Abs(value - (1-share)*first[i] - share*last[i])
			if !vec.Finite(bend) { // the step jumped over a hole
				bends[i] = math.Inf(1)
			} else if bend > leastBend*(math.Abs(first[i])+math.Abs(last[i])) {
				bends[i] = max(bends[i], bend)
			}
		}
	}
	most := 0.0
	for i, bends := range p.byTerm(bends) {
		if total := floats.Sum(bends); total > most {
			most, sharpest = total, &fault{term: p.terms[i], point: floats.MaxIdx(bends)}
		}
	}
	return sharpest.inMember()
}
