package integrate

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

func (p *plan) pullback(g *graph.Graph, n, adjoint *graph.Node) []*graph.Node {
	bind := func(out []float64, args [][]float64) func() {
		s := &sweep{
			plan: p, x: args[0], solution: args[1], byValue: args[2], byX: out, ordered: slices.Clone(p.events),
			byState: make([]float64, p.states), byColumn: make([]float64, len(p.seeded)+len(p.moving)),
		}
		return s.run
	}
	routine := &graph.Routine{Name: "ODE'", Cost: float64(n.Len), Bind: bind}
	return []*graph.Node{g.Call(routine, n.Args[0].Len, n.Args[0], n, g.Slice(adjoint, 0, p.failureAt()))}
}

// A sweep goes back over each subject's events, and multiplies adjoints by the recorded sensitivities.
type sweep struct {
	*plan
	x, solution, byValue, byX []float64
	ordered                   []int
	byState, byColumn         []float64
}

func (s *sweep) run() {
	if cause(s.solution[s.failureAt()]) != solved {
		vec.Fill(s.byX, math.NaN())
		return
	}
	clear(s.byX)
	for subject := range s.subjects {
		end, _ := s.order(s.ordered, s.x, subject)
		clear(s.byColumn)
		for position := end - 1; position >= s.first[subject]; position-- {
			s.pull(s.ordered[position], s.solution[s.recordAt(position):s.recordAt(position+1)])
		}
		for column, state := range s.seeded {
			s.byX[s.initialAt(state, subject)] = s.byColumn[column]
		}
		for k, parameter := range s.moving {
			s.byX[s.parameterAt(parameter, subject)] = s.byColumn[len(s.seeded)+k]
		}
	}
}

func (s *sweep) pull(event int, record []float64) {
	switch {
	case event != start && !s.isDose(event):
		for i := range s.byState {
			s.byState[i] = s.byValue[s.valueAt(i, event)]
		}
	case len(s.seeded) < s.states, s.isDose(event) && !s.restarts: // nothing about it varies
		return
	default: // the sensitivities start here, so their first columns are by the states
		copy(s.byState, s.byColumn)
		clear(s.byColumn[:s.states])
		if s.isDose(event) {
			s.byX[s.amountAt(event)] += s.byState[s.doseState[event-1-s.rows]]
		}
	}
	for i, e := range s.entries {
		s.byColumn[e.column] += s.byState[e.state] * record[i]
	}
	for i, slope := range record[len(s.entries):] {
		s.byX[event] += s.byState[i] * slope
	}
}
