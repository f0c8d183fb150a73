package integrate

import (
	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/tape"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A stepper holds the compiled programs of a [system].
type stepper struct {
	lanes   int
	stiff   bool
	entries []entry
	// step gives the next states and entries, then the squared error in units of the
	// tolerance, and then the factor on the step size that would just meet it.
	step *tape.Program
	// rate gives dy/dt in one lane.
	rate *tape.Program
}

// lanesFor shares subjects evenly among as few rounds as keep a step's values in the cache.
func lanesFor(subjects int) int {
	const fewest, most = 4, 64
	if subjects < fewest { // scalar code is faster
		return 1
	}
	rounds := (subjects + most - 1) / most
	return vec.Padded((subjects + rounds - 1) / rounds)
}

func newStepper(problem Problem, seeded, moving []int, subjects int) (*stepper, error) {
	s, err := newSystem(problem.Rate, seeded, moving, lanesFor(subjects))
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
	squared := s.squaredError(next, estimates, problem.RelTol, problem.AbsTol)
	const order = 5 // of the error of either method's estimate
	factor := s.Apply(graph.Exp, s.Scale(-0.5/order, s.Apply(graph.Log, squared)))

	st := &stepper{lanes: s.lanes, stiff: problem.Stiff, entries: s.entries}
	st.step, err = s.compile(append(s.packed(next), squared, factor))
	if err != nil {
		return nil, err
	}
	alone, err := newSystem(problem.Rate, nil, nil, 1)
	if err != nil {
		return nil, err
	}
	st.rate, err = alone.compile(alone.rate[0])
	return st, err
}

// squaredError returns Σ error²/(absolute² + (relative·value)²). If that is at most 1, each state
// and each sensitivity is within the tolerance. Those by a large parameter are small, so their
// absolute tolerance is divided by it.
func (s *system) squaredError(values []vector, estimates [][]vector, relative, absolute float64) *graph.Node {
	sum, one := s.Scalar(0), s.Scalar(1)
	for c, column := range values {
		floor := s.Scalar(absolute / relative * absolute / relative)
		if by := s.by[c]; by != nil {
			floor = s.Div(floor, s.Add(one, s.Mul(by, by)))
		}
		for i, value := range column {
			if value.IsZero() {
				continue
			}
			squares := s.Scalar(0)
			for _, estimate := range estimates {
				squares = s.Add(squares, s.Mul(estimate[c][i], estimate[c][i]))
			}
			sum = s.Add(sum, s.Div(squares, s.Add(floor, s.Mul(value, value))))
		}
	}
	return s.Scale(1/(relative*relative), sum)
}

func (s *system) compile(results vector) (*tape.Program, error) {
	parts := make(vector, len(results))
	for i, result := range results {
		parts[i] = s.Broadcast(result, s.lanes)
	}
	return tape.Compile(s.Graph, s.Expand(s.Concat(parts...)), s.inputs*s.lanes)
}
