package hmc

import (
	"cmp"
	"errors"
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
)

// A stage is a part of warm-up. It runs windows of iterations, and decides after
// each. Whatever it must remember is in the [warmupState].
type stage interface {
	// begin returns the length of the first window, or 0 if the stage is over.
	begin(w *warmup) (window int)
	// iterate makes one transition, and learns from it.
	iterate(w *warmup) Info
	// review ends a window, and returns the length of the next or 0.
	review(w *warmup) (window int, err error)
}

// An action is a stage with no iterations.
type action func(w *warmup)

func (do action) begin(w *warmup) int      { do(w); return 0 }
func (action) iterate(w *warmup) Info      { return w.sampler.transition() }
func (action) review(*warmup) (int, error) { return 0, nil }

var (
	automaticStages = []stage{action(optimiseStarts), metricWindows{}, action(searchForTails), stepCheck{}, turnTrials{}, stepSettling{}}
	retuningStages  = []stage{action(reopenTuning), metricWindows{}, action(searchForTails), stepSettling{}}
	textbookStages  = []stage{action(startTextbook), fastInterval{}, slowIntervals{}, fastInterval{last: true}}
)

// warmupState is the state of warm-up. Its fields are exported only so that it can be stored.
type warmupState struct {
	Index int // of the chain
	Done  bool
	// Recalled says that the tuning is an earlier chain's, and has not been found wanting.
	Recalled bool
	// Retunes counts the warm-ups before this one, and Cautions those after which
	// the steps were to be smaller. This one began after Began iterations.
	Retunes, Cautions, Began int

	// Stage counts from 0. Window is the length of its present run of iterations,
	// of which Left remain. Both are 0 until the stage has begun.
	Stage, Window, Left int
	// WindowGradients is the chain's count of gradients when the window began.
	WindowGradients int
	// Accepted sums the window's acceptance rates.
	Accepted float64

	Step    stepSearch
	History drawHistory
	// Misfit and Pace, the gradients of an iteration, are from the latest fit.
	Misfit, Pace float64
	Region       transition.Region
	Settings     []float64 // of a density that is a [reshapable]; empty until it first changes
}

// A warmup takes a sampler through a list of stages, which tune it.
type warmup struct {
	warmupState
	sampler *sampler
	config  Config
	rules   rules
	given   *linearMetric // by the config, or nil
	fitter  fitter
}

func (w *warmup) init(s *sampler, config Config, state warmupState) error {
	*w = warmup{warmupState: state, sampler: s, config: config, rules: defaultRules}
	w.fitter = fitter{kind: config.Metric, cost: config.Cost, rules: &w.rules}
	if !w.Done && w.Stage >= len(w.stages()) {
		return errors.New("hmc: the state's schedule is out of range")
	}
	if len(config.InverseMetric) == 0 {
		return nil
	}
	given, err := metricOf(config.InverseMetric, s.dim)
	w.given = &given
	return err
}

func (w *warmup) stages() []stage {
	switch {
	case w.config.Textbook:
		return textbookStages
	case w.Retunes > 0:
		return retuningStages
	}
	return automaticStages
}

// iterate makes one iteration of the present stage, and then moves on if that is over.
func (w *warmup) iterate() (Info, error) {
	if w.Window == 0 {
		w.beginStage()
	}
	if w.Done { // Only a state that was made by hand has nothing left to do.
		return w.sampler.transition(), nil
	}
	current := w.stages()[w.Stage]
	w.Left--
	info := current.iterate(w)
	w.Accepted += info.AcceptRate
	if w.sampler.interrupt.Load() || w.sampler.misuse != nil {
		return info, nil
	}
	if w.Left <= 0 {
		next, err := current.review(w)
		if err != nil {
			return info, err
		}
		if !w.open(next) {
			w.Stage++
			w.beginStage()
		}
		info.LogDensity = w.sampler.points[0].logDensity // A review may change the coordinates.
	}
	w.sampler.prepare()
	return info, nil
}

// beginStage goes on to the first stage that has iterations to make.
func (w *warmup) beginStage() {
	defer w.sampler.prepare()
	for ; w.Stage < len(w.stages()); w.Stage++ {
		if w.open(w.stages()[w.Stage].begin(w)) {
			return
		}
	}
	w.Done = true
	w.History = drawHistory{}
	w.fitter.release()
}

// open begins a window, cut short to end a warm-up of limited length on time. It
// reports whether any of it is left.
func (w *warmup) open(length int) bool {
	length = max(0, min(length, w.remaining()))
	w.Window = length
	w.Left = length
	w.WindowGradients = w.sampler.gradients
	w.Accepted = 0
	return length > 0
}

// elapsed counts the iterations of this warm-up.
func (w *warmup) elapsed() int { return w.sampler.iterations - w.Began }

// fixed reports whether the warm-up's length is given.
func (w *warmup) fixed() bool { return w.config.Warmup > 0 }

// limit is the most iterations that the warm-up may take, or 0 for any number.
func (w *warmup) limit() int { return cmp.Or(w.config.Warmup, w.config.MaxWarmup) }

func (w *warmup) remaining() int {
	if w.limit() == 0 {
		return math.MaxInt
	}
	return w.limit() - w.elapsed()
}

func (w *warmup) again(cautious bool) {
	if cautious {
		w.Cautions++
	}
	w.warmupState = warmupState{
		Index: w.Index, Retunes: w.Retunes + 1, Cautions: w.Cautions, Began: w.sampler.iterations, Settings: w.Settings,
	}
}

// setMetric takes up a metric, unless one is given.
func (w *warmup) setMetric(m linearMetric) {
	if w.given != nil {
		m = *w.given
	}
	w.sampler.tuning.Metric = m
	w.sampler.setMetric(m)
}
