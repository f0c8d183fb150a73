package hmc

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// recall tunes the chain from an earlier one, at a gradient for each draw, and moves it to the last.
// If the draws do not suit this density it reports false, and leaves the chain as it was.
func (w *warmup) recall() (suits bool) {
	s, earlier := w.sampler, w.config.Earlier
	w.config.Earlier.Positions = nil
	if len(earlier.Positions) < shortestWindow {
		return false
	}
	start := slices.Clone(s.position())
	positions, undo := w.reshapeAhead(earlier.Positions)
	s.explore(func() { suits = w.revisit(positions) })
	if !suits {
		undo()
		w.History = drawHistory{}
		s.moveTo(start)
		return false
	}
	s.moveTo(positions[len(positions)-1])
	w.Pace = earlier.Pace
	w.reshape()
	held, tuning := w.History.len(), &s.tuning
	result := w.fitter.fit(&w.History, &tuning.Metric, fitBudget(s.dim, held, held, w.Pace*stepCost(s.dim, w.config.Cost)))
	w.setMetric(result.metric)
	reopenTuning(w)
	w.adopt(&result)
	w.describeRegion()
	if w.Recalled = !w.fixed(); w.Recalled { // A warm-up of fixed length goes on fitting.
		w.Step.Count = 0
		w.recallSteps(earlier.StepSizes)
	}
	return true
}

// reshapeAhead lets the density take the coordinates that it can choose without gradients, so
// that the draws need not be evaluated twice. It returns them in those coordinates.
func (w *warmup) reshapeAhead(positions [][]float64) (moved [][]float64, undo func()) {
	dim := w.sampler.dim
	r, ok := w.sampler.density.(reshapable)
	if !ok || w.given != nil || slices.ContainsFunc(positions, func(p []float64) bool { return len(p) != dim }) {
		return positions, func() {}
	}
	settings, all := r.Settings(), slices.Concat(positions...)
	if !r.Reshape(all, nil, nil, 0) {
		return positions, func() {}
	}
	w.Settings = r.Settings()
	return slices.Collect(slices.Chunk(all, dim)), func() {
		_ = r.Restore(settings) // They are its own.
		w.Settings = nil
	}
}

// revisit fills the history, and reports whether it could be a sample of this density.
func (w *warmup) revisit(positions [][]float64) bool {
	s := w.sampler
	w.History.reserve(len(positions), s.dim)
	for _, position := range positions {
		if len(position) != s.dim || !s.moveTo(position) {
			return false
		}
		w.History.add(s.points[0], s.dim)
		if w.History.len() == leastDraws && !w.History.plausible() {
			return false
		}
	}
	return w.History.plausible()
}

// plausible tests two of Stein's identities for each coordinate: its gradient has mean 0,
// and covariance −1 with it. For a normal the first fails by the shift in sds, and the
// second by the ratio of the variances. Each is allowed its standard error many times.
func (h *drawHistory) plausible() bool {
	dim, n := h.dim(), float64(h.len())
	noise := (2 + math.Sqrt(2*math.Log(float64(dim)))) / math.Sqrt(n)
	x, gradient, ratios := make([]float64, h.len()), make([]float64, h.len()), 0.0
	for i := range dim {
		for j := range x {
			x[j], gradient[j] = h.Positions[j*dim+i], h.Gradients[j*dim+i]
		}
		centre, variance := vec.MeanVariance(x)
		pull, pullVariance := vec.MeanVariance(gradient)
		for j := range x {
			x[j] -= centre
		}
		ratio, ratioNoise := -vec.Dot(x, gradient)/n, noise*math.Sqrt(variance*pullVariance)
		if !(math.Abs(pull) < (recalledShift+noise)*math.Sqrt(pullVariance)) || ratio+ratioNoise < 1/recalledRatio {
			return false
		}
		ratios += ratio
	}
	mean := ratios / float64(dim)
	return mean > 1/recalledRatio && mean < recalledRatio
}

// recallSteps takes up the sizes of an earlier chain's steps. That of a quarter turn tells how many it has.
func (w *warmup) recallSteps(sizes []float64) {
	tuning := &w.sampler.tuning
	if w.config.StepSize > 0 {
		return
	}
	turnSteps := 0
next:
	for _, size := range sizes {
		for steps := 1; steps <= maxTurnSteps; steps++ {
			if size == turnIntegrator(steps).size {
				turnSteps = steps
				continue next
			}
		}
		if size > 0 {
			tuning.StepSize = min(size, w.rules.MaxStep)
			w.Step.Count = shortestWindow
		}
	}
	if w.turnsSuit() {
		tuning.TurnSteps = turnSteps
	}
}

// stepCheck is the stage that tries recalled steps out. If they are accepted too seldom, the
// stages that follow tune them as usual.
type stepCheck struct{}

func (stepCheck) begin(w *warmup) int {
	if !w.Recalled {
		return 0
	}
	return shortestWindow
}

func (stepCheck) iterate(w *warmup) Info { return stepSettling{}.iterate(w) }

func (stepCheck) review(w *warmup) (int, error) {
	tuning := &w.sampler.tuning
	if tuning.TurnSteps == 0 {
		tuning.Rotate = tuning.Rotate || w.rotationPays() && w.config.StepSize == 0
	}
	if w.Step.Count <= shortestWindow || w.Accepted < (w.config.TargetAccept-recalledSlack)*float64(w.Window) {
		w.Recalled = false
		tuning.TurnSteps = 0
	}
	return 0, nil
}
