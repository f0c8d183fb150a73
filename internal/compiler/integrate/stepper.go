package integrate

import "github.com/kurumi-mcmc/kurumi/internal/compiler/graph"

// A stepper holds the compiled programs of a [system].
type stepper struct {
	layout
	stiff   bool
	carried int // the registers of states and sensitivities
	entries []entry
	places  []int // of each entry among those registers, for the first slot
	// step gives those registers after a step, and then its squared error in units of the tolerance.
	step *program
	// rate gives dy/dt.
	rate *program
}

func newStepper(problem Problem, seeded, moving []int, subjects int) (*stepper, error) {
	s, err := newSystem(problem.Rate, seeded, moving, layOut(subjects, len(seeded)+len(moving)))
	if err != nil {
		return nil, err
	}
	var next []vector
	var estimates [][]vector
	if problem.Stiff {
		next, estimates, err = s.rosenbrock()
	} else {
		next, estimates = s.dormandPrince()
	}
	if err != nil {
		return nil, err
	}
	states, squared := len(next[0]), s.squaredError(next, estimates, problem.RelTol, problem.AbsTol)
	st := &stepper{layout: s.layout, stiff: problem.Stiff, carried: states + len(s.entries)}
	st.step = s.compile(append(s.packed(next), squared))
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
