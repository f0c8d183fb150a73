package integrate

import (
	"sync"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
)

// tightTolerance is the relative one below which the explicit method of order 8 takes less work than that of order 5.
const tightTolerance = 1e-7

// mostStatesUnasked is the largest system whose LU factors are compiled although it was not called stiff.
const mostStatesUnasked = 20

// A stepper holds the compiled programs of a [system].
type stepper struct {
	layout
	stiff   bool
	carried int // the registers of states and sensitivities
	entries []entry
	places  []int // of each entry among those registers, for the first slot
	// Stiffness depends on the parameters, so each solve tries the explicit method first. The other is compiled when first needed.
	explicit method
	fallback func() method
	// rate gives dy/dt.
	rate *program
}

// A method is one way to take a step.
type method struct {
	// step gives the carried registers after a step, then its squared error in units
	// of the tolerance, and then, if the method is on trial, the step's stiffness.
	step   *program
	growth *growth
	// patience is how many steps near the edge of stability end its trial, or 0 if it is not on trial.
	patience int
}

func newStepper(problem Problem, seeded, moving []int, subjects int) (*stepper, error) {
	s, err := newSystem(problem.Rate, seeded, moving, layOut(subjects, len(seeded)+len(moving)))
	if err != nil {
		return nil, err
	}
	states := len(s.z[0])
	st := &stepper{layout: s.layout, stiff: problem.Stiff, carried: states + len(s.entries)}
	switch {
	case problem.Stiff:
		implicit, err := s.implicitMethod(problem)
		if err != nil {
			return nil, err
		}
		st.explicit, st.fallback = s.explicitMethod(problem, patienceIfStiff), func() method { return implicit }
	case states > mostStatesUnasked:
		st.explicit = s.explicitMethod(problem, 0)
	default:
		st.explicit = s.explicitMethod(problem, patienceUnasked)
		st.fallback = sync.OnceValue(func() method {
			if implicit, err := s.implicitMethod(problem); err == nil {
				return implicit
			}
			return s.explicitMethod(problem, 0)
		})
	}
	for i, e := range s.entries {
		for lane := range s.width {
			st.entries = append(st.entries, entry{e.state, e.column + lane})
			st.places = append(st.places, (states+i)*s.lanes+lane)
		}
	}
	alone, err := newSystem(problem.Rate, nil, nil, layOut(1, 0))
	if err != nil {
		return nil, err
	}
	st.rate = alone.compile(alone.rate[0])
	return st, nil
}

func (s *system) implicitMethod(problem Problem) (method, error) {
	next, estimates, err := s.rosenbrock(problem.AbsTol)
	if err != nil {
		return method{}, err
	}
	squared := s.squaredError(next, estimates, problem.RelTol, problem.AbsTol)
	return method{step: s.compile(append(s.packed(next), squared)), growth: fifthPower}, nil
}

func (s *system) explicitMethod(problem Problem, patience int) method {
	m, table := method{growth: fifthPower, patience: patience}, fifthOrder
	if problem.RelTol < tightTolerance {
		m.growth, table = eighthPower, eighthOrder
	}
	next, estimates := s.explicit(table)
	squared := s.squaredError(next, estimates[:1], problem.RelTol, problem.AbsTol)
	if len(estimates) > 1 { // e₅²/√(e₅² + e₃²/100) goes as h⁸
		rough := s.Scale(0.01, s.squaredError(next, estimates[1:], problem.RelTol, problem.AbsTol))
		squared = s.Div(s.Mul(squared, squared), s.Add(s.Scalar(1e-100), s.Add(squared, rough)))
	}
	results := append(s.packed(next), squared)
	if patience > 0 {
		results = append(results, s.stiffness())
	}
	m.step = s.compile(results)
	return m
}

// squaredError returns Σ error²/(absolute² + relative²·(before² + after²)). If that is at most 1, each
// state and each sensitivity is within the tolerance. Those by a large parameter are small, so their
// absolute tolerance is divided by it.
func (s *system) squaredError(values []vector, estimates [][]vector, relative, absolute float64) *graph.Node {
	sum, one := s.Scalar(0), s.Scalar(1)
	for c, column := range values {
		floor := s.Div(s.Scalar(absolute/relative*absolute/relative), s.Add(one, s.Mul(s.by[c], s.by[c])))
		for i, value := range column {
			if value.IsZero() {
				continue
			}
			squares, before := s.Scalar(0), s.z[c][i]
			for _, estimate := range estimates {
				squares = s.Add(squares, s.Mul(estimate[c][i], estimate[c][i]))
			}
			sum = s.Add(sum, s.Div(squares, s.Add(s.Add(floor, s.Mul(before, before)), s.Mul(value, value))))
		}
	}
	return s.Scale(1/(relative*relative), sum)
}
