package hmc

import (
	"errors"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/vec"
)

// Tuning is what warm-up decides.
type Tuning struct {
	Metric   Metric
	StepSize float64 // in whitened coordinates
	// Rotate replaces leapfrog with the rotating integrator.
	Rotate bool
	// Width is the largest sd of a coordinate over the metric's own, or 0.
	Width float64
	// HalfSteps makes every fifth trajectory take steps of half the size.
	HalfSteps bool
	// TurnSteps is the number of steps in a quarter turn, or 0 for none.
	TurnSteps int
}

// State is all that a chain knows between two iterations, as plain data that
// encoding/json or encoding/gob can store.
type State struct {
	Position   []float64
	Random     []byte
	Iterations int
	Gradients  int
	Tuning     Tuning
	Settings   []float64 // of a density that is a [Reshaper]; empty until it first changes

	// The rest matters only during warm-up.
	Schedule Schedule
	Step     StepAdaptation
	History  History
}

// State returns a copy of the chain's state, for [Resume].
func (c *Chain) State() State {
	state := c.state
	state.Position, state.Gradients = c.Position(), c.system.gradients
	state.Random, _ = c.system.random.MarshalBinary() // It cannot fail.
	return state.clone()
}

func (s State) clone() State {
	m, h := &s.Tuning.Metric, &s.History
	m.Columns = slices.Clone(m.Columns)
	for j := range m.Columns {
		m.Columns[j] = slices.Clone(m.Columns[j])
	}
	for _, v := range []*[]float64{&s.Position, &s.Settings, &m.Scale, &m.Stretch, &h.Positions, &h.Gradients, &h.LogDensities} {
		*v = slices.Clone(*v)
	}
	s.Random = slices.Clone(s.Random)
	return s
}

func (s *State) check() error {
	dim := len(s.Position)
	tuning, schedule, history := &s.Tuning, &s.Schedule, &s.History
	switch {
	case dim == 0:
		return errors.New("hmc: the position has no coordinates")
	case !vec.AllFinite(s.Position):
		return errors.New("hmc: the position is not finite")
	case !tuning.Metric.fits(dim):
		return errors.New("hmc: the state's metric does not fit its position")
	case !(tuning.StepSize > 0 && tuning.StepSize <= maxStep && tuning.Width >= 0),
		tuning.TurnSteps < 0 || tuning.TurnSteps > maxTurnSteps:
		return errors.New("hmc: the state's tuning is out of range")
	case len(history.Positions) != dim*history.len() || len(history.Gradients) != dim*history.len():
		return errors.New("hmc: the state's history does not fit its position")
	case schedule.Stage < Starting || schedule.Stage > Sampling || schedule.Left > schedule.Window || s.Iterations < 0,
		schedule.Stage == Fitting && (schedule.Left < 1 || schedule.Window < shortestWindow || schedule.Window-schedule.Left > history.len()):
		return errors.New("hmc: the state's schedule is out of range")
	}
	return nil
}

func (m *Metric) fits(dim int) bool {
	if len(m.Scale) != dim || slices.ContainsFunc(m.Columns, func(c []float64) bool { return len(c) != dim }) {
		return false
	}
	return m.Kind == Diagonal && len(m.Columns) == 0 ||
		m.Kind == LowRank && len(m.Stretch) == len(m.Columns) ||
		m.Kind == Dense && len(m.Columns) == dim
}
