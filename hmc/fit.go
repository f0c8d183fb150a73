package hmc

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A fit is a metric, and what the draws behind it say of the posterior.
type fit struct {
	metric linearMetric
	// misfit is one less the correlation of whitened draws with minus their
	// gradients: 0 for a normal posterior that the metric matches.
	misfit float64
	// change is the largest factor by which a scale has changed.
	change float64
	// complete says that every direction was fitted, not only a subspace.
	complete bool
	// effective is the number of independent draws in the slowest coordinate.
	effective float64
}

// A fitter fits metrics to draws and their gradients, by minimising the Fisher
// divergence of the whitened posterior from a standard normal (Seyboldt,
// Carlson and Carpenter, arXiv:2603.18845). It holds only scratch space.
type fitter struct {
	kind  MetricKind
	cost  float64 // of a gradient, in nanoseconds
	rules *rules

	draws, gradients matrix // one column each, centred and scaled
	moments          matrix
	deflater         deflater
	solver           solver
}

// release frees the scratch space.
func (f *fitter) release() {
	*f = fitter{kind: f.kind, cost: f.cost, rules: f.rules}
}

// fit fits a metric, spending about budget nanoseconds at most on correlations.
func (f *fitter) fit(h *drawHistory, old *linearMetric, budget float64) fit {
	dim, n := h.dim(), float64(h.len())
	f.moments.reset(dim, 5)
	moment := func(j int) []float64 { return f.moments.column(j)[:dim] }
	mean, spread, pull, jumps, scratch := moment(0), moment(1), moment(2), moment(3), moment(4)
	centre(&f.draws, h.Positions, mean, spread)
	centre(&f.gradients, h.Gradients, mean, pull)
	for j := 1; j < h.len(); j++ {
		vec.Sub(scratch, f.draws.column(j)[:dim], f.draws.column(j - 1)[:dim])
		vec.MulAdd(jumps, scratch, scratch, jumps)
	}

	result := fit{effective: n}
	scale := make([]float64, dim)
	moved := slices.Max(spread) > 0
	for i := range dim {
		scale[i] = diagonalScale(spread[i]/n, pull[i]/n, old.Scale[i], moved)
		// With lag-one correlation r, the jumps hold 2(1-r) of the spread.
		if share := jumps[i] / spread[i]; share < 2 {
			result.effective = min(result.effective, n*share/(4-share))
		}
	}
	f.rescale(scale)
	result.metric = linearMetric{Kind: Diagonal, Scale: scale}
	rank := affordableRank(dim, h.len(), len(old.Columns), budget)
	f.correlate(&result, rank)
	if moved && !result.complete && result.misfit > deflationMisfit {
		f.tryDeflated(&result, rank)
		scale = result.metric.Scale
	}
	if !moved {
		result.misfit, result.effective = 1, 0
	}
	for i := range dim {
		result.change = max(result.change, scale[i]/old.Scale[i], old.Scale[i]/scale[i])
	}
	return result
}

// rescale divides the draws by some scales, and multiplies their gradients.
func (f *fitter) rescale(scale []float64) {
	for j := range f.draws.cols {
		x, g := f.draws.column(j)[:len(scale)], f.gradients.column(j)[:len(scale)]
		vec.Div(x, x, scale)
		vec.Mul(g, g, scale)
	}
}

// centre fills m with the runs less their mean, and gives the sums of squares.
// The mean is taken about the first run, so that constants give exactly zero.
func centre(m *matrix, runs, mean, squares []float64) {
	dim := len(mean)
	m.reset(dim, len(runs)/dim)
	clear(mean)
	for j := range m.cols {
		vec.Sub(m.column(j)[:dim], runs[j*dim:][:dim], runs[:dim])
		vec.Add(mean, mean, m.column(j)[:dim])
	}
	vec.Scale(mean, 1/float64(m.cols), mean)
	for j := range m.cols {
		column := m.column(j)[:dim]
		vec.Sub(column, column, mean)
		vec.MulAdd(squares, column, column, squares)
	}
	vec.Add(mean, mean, runs[:dim])
}

// diagonalScale is (Var(draw) / Var(gradient))^¼, where both are known.
func diagonalScale(drawVariance, gradientVariance, old float64, moved bool) float64 {
	scale := math.Sqrt(math.Sqrt(drawVariance) / math.Sqrt(gradientVariance))
	switch {
	case !moved || !vec.Finite(drawVariance+gradientVariance):
		scale = old
	case drawVariance == 0: // Its steps were lost to rounding.
		scale = 100 * old
	case gradientVariance == 0: // The log density is straight here.
		scale = max(old, math.Sqrt(drawVariance))
	}
	return min(max(scale, 1/farthest/farthest), farthest)
}

// correlate adds to a diagonal fit the directions that are worth their cost.
func (f *fitter) correlate(result *fit, rank int) {
	dim, n := f.draws.rows, f.draws.cols
	x, g := f.draws.data, f.gradients.data
	agreement, total := -vec.Dot(x, g), (vec.Dot(x, x)+vec.Dot(g, g))/2
	result.misfit = 1
	if !(total > 0 && vec.Finite(total)) {
		return
	}
	result.misfit = 1 - agreement/total
	if f.kind == Diagonal || dim == 1 {
		result.complete = true
		return
	}

	s := &f.solver
	if f.kind == Dense {
		rank = dim
	}
	if rank < dim {
		f.correlatePart(result, rank)
		return
	}
	removed, ok := s.solve(&f.draws, &f.gradients, rank)
	if !ok {
		return
	}
	result.complete = true
	result.misfit = max(0, 1-agreement/(total-removed))

	// Noise spreads the log eigenvalues over about this much either way. With
	// too few draws to measure it, only those outside [1/2, 2] are believed.
	noise := math.Ln2
	if spare := float64(n - dim); spare > spareDraws {
		noise = min(noise, 2*math.Sqrt(result.misfit*float64(dim)/spare))
	}
	wanted := f.kind == Dense || f.kind == AutoMetric && denseIsCheap(dim, f.cost)
	if wanted && (noise < slightNoise || n <= dim+spareDraws) {
		result.metric.Kind, result.metric.Columns = Dense, s.factor.columns()
		return
	}
	if variances, ok := s.axes(); ok {
		choice := choose(variances, noise, result.misfit, dim, f.cost, f.kind)
		choice.build(&result.metric, &s.directions, variances)
	}
}

// correlatePart fits a subspace to the older draws, and believes of each direction only
// what the newest quarter bears out. With few draws in many dimensions, most of what
// stands out is chance, and stretching such a direction makes it stiff.
func (f *fitter) correlatePart(result *fit, rank int) {
	s, older := &f.solver, f.draws.cols-f.draws.cols/4
	x, laterX := f.draws.cut(older)
	g, laterG := f.gradients.cut(older)
	if _, ok := s.solve(&x, &g, min(rank, older-1)); !ok {
		return
	}
	variances, ok := s.axes()
	if !ok {
		return
	}
	s.x.inner(&laterX, &s.directions)
	s.g.inner(&laterG, &s.directions)
	total := (vec.Dot(laterX.data, laterX.data) + vec.Dot(laterG.data, laterG.data)) / 2
	for j, fitted := range variances {
		spread, pull := vec.Dot(s.x.column(j), s.x.column(j)), vec.Dot(s.g.column(j), s.g.column(j))
		variances[j] = 1
		if seen := math.Sqrt(spread / pull); seen > 0 {
			// The nearest to the fitted value that is within the noise of what was seen, and no further from 1.
			allowed := min(max(fitted, seen/f.rules.HeldOutNoise), seen*f.rules.HeldOutNoise)
			variances[j] = min(max(allowed, min(fitted, 1)), max(fitted, 1))
		}
		total -= (spread*(1-1/variances[j]) + pull*(1-variances[j])) / 2
	}
	if misfit := 1 + vec.Dot(laterX.data, laterG.data)/total; total > 0 {
		result.misfit = max(0, misfit)
	}
	s.directions.sortColumns(variances, &s.a)
	choice := choose(variances, math.Ln2, result.misfit, x.rows, f.cost, f.kind)
	choice.build(&result.metric, &s.directions, variances)
}
