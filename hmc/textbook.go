package hmc

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Stan's warm-up, as its reference manual gives it: dual averaging of the step size
// throughout (Hoffman and Gelman, 2014), and between two fast intervals slow ones of
// doubling length, each of which ends with the covariance of its draws as the metric.
const (
	textbookWarmup                        = 1000
	firstInterval, firstSlow, endInterval = 75, 25, 50
	// A warm-up shorter than this adapts only the step size.
	shortestWithMetric = 20

	dualShrinkage, dualOffset, dualDecay = 0.05, 10, 0.75 // γ, t₀ and κ
	largestTextbookStep                  = 1e7
)

// intervals returns the lengths of the two fast intervals, and of the first slow one.
func (w *warmup) intervals() (first, slow, last int) {
	switch total := w.config.Warmup; {
	case total < shortestWithMetric || w.given != nil:
		return 0, 0, total
	case total < firstInterval+firstSlow+endInterval:
		first = total * 15 / 100
		last = total / 10
		return first, total - first - last, last
	}
	return firstInterval, firstSlow, endInterval
}

func startTextbook(w *warmup) {
	w.sampler.tuning.MaxDepth = w.config.MaxDepth
	w.setMetric(w.sampler.tuning.Metric)
	w.restartDualAveraging()
}

// A fastInterval adapts only the step size.
type fastInterval struct{ last bool }

func (f fastInterval) begin(w *warmup) int {
	if f.last {
		return w.remaining()
	}
	first, _, _ := w.intervals()
	return first
}

func (fastInterval) iterate(w *warmup) Info {
	info := w.sampler.transition()
	w.dualAverage(info.AcceptRate)
	return info
}

func (f fastInterval) review(w *warmup) (int, error) {
	if f.last && w.config.StepSize == 0 {
		w.sampler.tuning.StepSize = math.Exp(w.Step.MeanLogSize)
	}
	return 0, nil
}

// slowIntervals also adapt the metric.
type slowIntervals struct{}

func (slowIntervals) begin(w *warmup) int {
	_, slow, _ := w.intervals()
	return slow
}

func (slowIntervals) iterate(w *warmup) Info {
	info := fastInterval{}.iterate(w)
	w.History.add(w.sampler.points[0], w.sampler.dim)
	return info
}

func (slowIntervals) review(w *warmup) (int, error) {
	metric, err := metricOf(shrunkCovariance(&w.History, w.config.Metric == Dense), w.sampler.dim)
	if err != nil {
		return 0, err
	}
	w.setMetric(metric)
	w.History = drawHistory{}
	w.restartDualAveraging()
	return w.slowInterval(2 * w.Window), nil
}

// slowInterval stretches an interval to the end if the next would not fit.
func (w *warmup) slowInterval(length int) int {
	_, _, last := w.intervals()
	if left := w.remaining() - last; 3*length > left {
		return left
	}
	return length
}

// shrunkCovariance returns (n·S + 5·10⁻³·I)/(n + 5), or its diagonal, for n draws of covariance S.
func shrunkCovariance(h *drawHistory, whole bool) []float64 {
	dim, n := h.dim(), float64(h.len())
	var draws, scatter matrix
	result := make([]float64, dim)
	centre(&draws, h.Positions, make([]float64, dim), result)
	stride := 1
	if whole {
		scatter.outer(&draws)
		result = result[:0]
		for _, column := range scatter.columns() {
			result = append(result, column...)
		}
		stride = dim + 1
	}
	vec.Scale(result, n/max(1, n-1)/(n+5), result)
	for i := range dim {
		result[i*stride] += 5e-3 / (n + 5)
	}
	return result
}

func (w *warmup) restartDualAveraging() {
	tuning := &w.sampler.tuning
	if w.config.StepSize > 0 {
		tuning.StepSize = w.config.StepSize
		return
	}
	tuning.StepSize = w.sampler.findStep(tuning.StepSize, largestTextbookStep, -math.Log(0.8), false)
	w.Step = stepSearch{Anchor: math.Log(10 * tuning.StepSize)}
}

func (w *warmup) dualAverage(accept float64) {
	if w.config.StepSize > 0 {
		return
	}
	a := &w.Step
	a.Count++
	a.Shortfall += (w.config.TargetAccept - accept - a.Shortfall) / (a.Count + dualOffset)
	logSize := a.Anchor - math.Sqrt(a.Count)/dualShrinkage*a.Shortfall
	logSize = min(max(logSize, -math.Log(farthest)), math.Log(farthest))
	a.MeanLogSize += (logSize - a.MeanLogSize) * math.Pow(a.Count, -dualDecay)
	w.sampler.tuning.StepSize = math.Exp(logSize)
}
