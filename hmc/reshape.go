package hmc

import "errors"

// A reshapable is a [Density] that can change its own coordinates to suit the
// draws. Warm-up lets it do so before each fit of the metric, and never after.
type reshapable interface {
	Density
	// Reshape looks at draws and their gradients, which lie end to end; the gradients may be nil. If it
	// changes the coordinates, it moves the positions to them and reports true.
	// Probe is the density itself, for a look beyond the draws. It is nil if the gradients are.
	// StepCost is the nominal nanoseconds of a step, to weigh other coordinates against.
	Reshape(positions, gradients []float64, probe func(position, gradient []float64) float64, stepCost float64) (changed bool)
	// Settings returns what Reshape has chosen, and Restore takes it back.
	Settings() []float64
	Restore(settings []float64) error
}

// reshape carries the history, whose last draw is the current one, over to the
// coordinates that the density now prefers.
func (w *warmup) reshape() {
	s, h := w.sampler, &w.History
	r, ok := s.density.(reshapable)
	if !ok || w.given != nil {
		return
	}
	changed := false
	s.explore(func() {
		changed = r.Reshape(h.Positions, h.Gradients, s.cursor().LogDensity, stepCost(s.dim, w.config.Cost))
	})
	if !changed {
		return
	}
	w.Settings = r.Settings()
	here := s.points[0]
	for i := range h.LogDensities {
		copy(here.position, h.Positions[i*s.dim:][:s.dim])
		s.evaluate(here)
		copy(h.Gradients[i*s.dim:][:s.dim], here.gradient)
		h.LogDensities[i] = here.logDensity
	}
}

// restore gives a density the coordinates that a state was saved in.
func restore(density Density, settings []float64) error {
	if len(settings) == 0 {
		return nil
	}
	if r, ok := density.(reshapable); ok {
		return r.Restore(settings)
	}
	return errors.New("hmc: the state has settings, but the density is no Reshaper")
}
