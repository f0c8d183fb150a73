package hmc

import (
	"errors"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// mostHalvings bounds the work of one step.
const mostHalvings = 16

// State is all that a chain knows between two iterations, as plain data that
// encoding/json or encoding/gob can store. What Tuning and Adaptation hold may change
// from one version to the next.
type State struct {
	Position   []float64
	Random     []byte
	Iterations int
	Gradients  int
	Tuning     kernelTuning
	Adaptation warmupState
}

// State returns a copy of the chain's state, for [Resume].
func (c *Chain) State() State {
	s := &c.sampler
	random, _ := s.random.MarshalBinary() // It cannot fail.
	state := State{
		Position: s.position(), Random: random, Iterations: s.iterations, Gradients: s.gradients,
		Tuning: s.tuning, Adaptation: c.warmup.warmupState,
	}
	return state.clone()
}

func (s State) clone() State {
	m, a := &s.Tuning.Metric, &s.Adaptation
	m.Columns = slices.Clone(m.Columns)
	for j := range m.Columns {
		m.Columns[j] = slices.Clone(m.Columns[j])
	}
	h := &a.History
	for _, v := range []*[]float64{&s.Position, &a.Settings, &m.Scale, &m.Stretch, &h.Positions, &h.Gradients, &h.LogDensities} {
		*v = slices.Clone(*v)
	}
	s.Tuning.Tails = cloneTails(s.Tuning.Tails)
	s.Random = slices.Clone(s.Random)
	return s
}

func (s *State) check() error {
	dim := len(s.Position)
	t, a := &s.Tuning, &s.Adaptation
	switch history := &a.History; {
	case dim == 0:
		return errors.New("hmc: the position has no coordinates")
	case !vec.AllFinite(s.Position):
		return errors.New("hmc: the position is not finite")
	case !t.Metric.fits(dim):
		return errors.New("hmc: the state's metric does not fit its position")
	case !(t.StepSize > 0 && t.MinTime >= 0) || t.Rotate && t.StepSize > quarterStep,
		t.TurnSteps < 0 || t.TurnSteps > maxTurnSteps || t.Halvings > mostHalvings,
		slices.ContainsFunc(t.Tails, func(tail wideTail) bool { return !tail.fits(dim) }):
		return errors.New("hmc: the state's tuning is out of range")
	case len(history.Positions) != dim*history.len() || len(history.Gradients) != dim*history.len():
		return errors.New("hmc: the state's history does not fit its position")
	case a.Stage < 0 || a.Left < 0 || a.Left > a.Window || a.Began < 0 || s.Iterations < a.Began || a.Cautions < 0:
		return errors.New("hmc: the state's schedule is out of range")
	}
	return nil
}
