package hmc

import (
	"math"
	"math/bits"
)

// metricWindows is the stage that refits the metric after each window, until the
// history is long enough for the posterior at hand.
type metricWindows struct{}

// reopenTuning readies the sampler for the first window.
func reopenTuning(w *warmup) {
	t := &w.sampler.tuning
	t.TurnSteps = 0
	t.Tolerance = math.Ldexp(energyTolerance, -w.Cautions)
	t.Halvings = min(w.rules.Halvings+w.Cautions, mostHalvings)
	t.MaxDepth = w.config.MaxDepth
	w.restartStep()
}

func (metricWindows) begin(w *warmup) int {
	if w.Recalled {
		return 0
	}
	if w.Retunes > 0 {
		return w.planWindow(retunedDraws / 2)
	}
	return w.planWindow(shortestWindow)
}

func (metricWindows) iterate(w *warmup) Info {
	s := w.sampler
	s.limits.MaxDepth = w.depthLimit()
	info := s.transition()
	w.adaptStep(&info)
	w.History.add(s.points[0], s.dim)
	return info
}

func (metricWindows) review(w *warmup) (int, error) {
	s, history := w.sampler, &w.History
	w.Pace = float64(s.gradients-w.WindowGradients) / float64(w.Window)
	w.forget()
	if err := s.checkProper(history); err != nil {
		return 0, err
	}

	w.reshape()
	held := history.len()
	work := w.Pace * stepCost(s.dim, w.config.Cost)
	result := w.fitter.fit(history, &s.tuning.Metric, fitBudget(s.dim, held, w.Window, work))
	w.adopt(&result)

	next := w.planWindow(w.nextWindow(w.drawsNeeded(&result) - held))
	if next == 0 {
		w.describeRegion()
	}
	return next, nil
}

// adopt takes up a new metric, and suits the integrator to it.
func (w *warmup) adopt(result *fit) {
	s, tuning, held := w.sampler, &w.sampler.tuning, w.History.len()
	w.setMetric(result.metric)
	w.Misfit = result.misfit
	if w.given != nil {
		w.Misfit = 1
	}
	w.lengthenTrajectories()
	// The errors seen so far belong to older metrics, so a close fit overrules them.
	closeFit := w.Misfit < w.rules.CloseMisfit
	pays := w.rotationPays() || closeFit && held >= s.dim+spareDraws
	tuning.Rotate = pays && w.config.StepSize == 0 && w.rules.RotationShare > 0
	// Finding the last correlations can allow a much longer step, with no change of scale.
	if held < arrivedDraws || result.change > 2 || closeFit && tuning.StepSize < w.rules.MaxStep {
		w.restartStep()
	}
	// The step size is trusted as far as the metric is likely to have held still.
	w.Step.Count = min(w.Step.Count, float64(held)*w.rules.StepTrust)
}

func (w *warmup) rotationPays() bool {
	return w.Step.RotationError < w.rules.RotationShare*w.Step.LeapfrogError
}

// lengthenTrajectories sets their minimum length by the widest coordinate, over the
// metric's own width, that has no long moves. Many fast coordinates would otherwise
// outvote it in the test for a U-turn.
func (w *warmup) lengthenTrajectories() {
	tuning := &w.sampler.tuning
	tuning.MinTime = 0
	if w.given != nil || w.History.len() < trustedDraws {
		return
	}
	widths := w.History.variances()
	for _, tail := range tuning.Tails {
		if tail.Kind == axisTail {
			widths[tail.Axis] = 0
		}
	}
	widest := 0.0
	for i, variance := range widths {
		if width := math.Sqrt(variance/tuning.Metric.variance(i)) / tuning.Metric.Scale[i]; width > widest {
			widest = min(width, maxWidth)
		}
	}
	// About a quarter turn for a width of 1. A wider coordinate is one that the
	// metric cannot straighten, and needs more than in proportion.
	tuning.MinTime = w.rules.TimePerWidth * max(0, widest-0.5)
}

// forget drops the draws made on the way in. It keeps at least a quarter of all
// iterations, or a chain that mixes slowly would never stop looking new.
func (w *warmup) forget() {
	h := &w.History
	least := max(shortestWindow, w.elapsed()/4)
	for w.rules.ForgetDrift && h.len() > least && h.drifted() {
		h.dropOldest(min(h.len()/2, h.len()-least))
	}
	if w.rules.ForgetDrift && h.len() >= trustedDraws {
		h.dropOldest(h.strays())
	}
}

// drawsNeeded is the length of history that a final fit should rest on.
func (w *warmup) drawsNeeded(result *fit) int {
	r, dim := &w.rules, float64(w.sampler.dim)
	// A normal posterior is known exactly from dim+1 draws and their gradients.
	// The less normal it is, the more there is to average out.
	needed := leastDraws + min(r.MisfitDraws, 400*math.Sqrt(result.misfit))
	if result.complete && result.metric.Kind != Diagonal {
		needed += r.DimDraws * dim
	}
	// A slow coordinate must have crossed its range several times.
	needed = max(needed, min(r.SlowDraws, float64(w.History.len())*effectiveDraws/result.effective))
	if w.Retunes > 0 {
		needed = max(needed, retunedDraws)
	}
	return int(needed)
}

// nextWindow returns the length of the next window, or 0 for none, given how many
// more draws the fit should rest on.
func (w *warmup) nextWindow(missing int) int {
	held := w.History.len()
	grown := max(shortestWindow, int(windowGrowth*float64(held)))
	switch {
	case w.fixed():
		return grown
	case missing <= held/8 || w.elapsed() >= fittingLimit:
		return 0
	}
	return max(shortestWindow, min(grown, missing, fittingLimit-w.elapsed()))
}

// planWindow makes room for a window. In a warm-up of limited length, it ends the
// last one just where the metric is to freeze.
func (w *warmup) planWindow(length int) int {
	if w.limit() > 0 && length > 0 {
		left := w.remaining() - int(math.Ceil(frozenShare*float64(w.limit())))
		if left < shortestWindow {
			return 0
		}
		if left < length+shortestWindow {
			length = left
		}
	}
	w.History.reserve(length, w.sampler.dim)
	return length
}

// depthLimit keeps trees short while the metric rests on few draws, since the
// next refit does more for the chain than a long trajectory would.
func (w *warmup) depthLimit() int {
	if !w.rules.ShortTrees || w.Retunes > 0 {
		return w.config.MaxDepth
	}
	draws := max(w.History.len(), w.elapsed()/4)
	return min(w.config.MaxDepth, 2+bits.Len(uint(draws/shortestWindow+1)))
}
