package integrate

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
)

// Everyone is the subject of a dose that all subjects get. It is not −1, which a failed look-up gives.
const Everyone = math.MinInt32

// A step is written out as formulas, whose number grows as the states times the columns of the sensitivities.
const mostStates, mostSensitivities = 1000, 250_000

// Problem is an initial value problem for each of some subjects.
type Problem struct {
	Name     string // for messages
	Subjects int
	// Rate gives dy/dt. Its variables are the time and then the states, with a subject in each lane.
	Rate    graph.Formulas
	Initial []*graph.Node // of each state: a scalar, or an element for each subject
	Start   *graph.Node

	Times   *graph.Node // of each row of the result
	Subject []int       // of each row

	DoseTimes, Amounts     *graph.Node
	DoseSubject, DoseState []int

	Stiff          bool
	RelTol, AbsTol float64
	MaxSteps       int // from one row or dose to the next
	// ValuesOnly leaves out the sensitivities, for a program that takes no gradient.
	ValuesOnly bool
}

// A plan is all that is known of a solve before it runs.
//
// Its one argument holds the start, the times of rows and doses, the amounts, and then each
// initial state and parameter for all subjects. An event is the position of its time there.
// Its result holds the states row by row for each state, a failure, and a record for each event.
type plan struct {
	name                          string
	subjects, states, rows, doses int
	parameters, maxSteps          int
	doseState                     []int
	events                        []int // each subject's: the start, its rows and its doses
	first                         []int // where each subject's events begin, and the last one's end
	timesVary                     bool

	// The sensitivities have a column for each seeded state, and then for each moving parameter.
	seeded, moving []int
	// restarts is set if doses vary. The sensitivities then start afresh at each, and the
	// pullback chains them, so that many doses cost no more columns than one.
	restarts bool

	*stepper
}

// Solve returns the states at the problem's times, as a matrix with a column for each state.
// From where a subject's solve fails its rows are NaN, or that is an error if nothing varies.
func Solve(g *graph.Graph, problem Problem) (*graph.Node, error) {
	p := newPlan(problem)
	err := cmp.Or(p.checkSize(), p.checkTimes(problem))
	if err != nil {
		return nil, err
	}
	p.stepper, err = newStepper(problem, p.seeded, p.moving, p.busy())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.name, err)
	}
	parts := []*graph.Node{problem.Start, problem.Times, problem.DoseTimes, problem.Amounts}
	for _, n := range slices.Concat(problem.Initial, problem.Rate.Parameters) {
		parts = append(parts, g.Broadcast(n, p.subjects))
	}
	const stepsPerEvent = 3 // a guess
	solution := g.Call(&graph.Routine{
		Name: "ODE", Cost: stepsPerEvent * p.explicit.step.cost * float64(len(p.events)) / float64(p.slots),
		Bind: p.bind, Pullback: p.pullback, Failure: p.failure,
	}, p.recordAt(len(p.events)), g.Concat(parts...))
	if solution.Fixed() {
		err = p.failure(solution.Values())
	}
	return g.Slice(solution, 0, p.rows*p.states), err
}

func newPlan(problem Problem) *plan {
	p := &plan{
		name: problem.Name, subjects: problem.Subjects, states: len(problem.Initial),
		rows: problem.Times.Len, doses: problem.DoseTimes.Len, doseState: problem.DoseState,
		parameters: len(problem.Rate.Parameters), maxSteps: problem.MaxSteps,
	}
	p.listEvents(problem)
	if problem.ValuesOnly {
		return p
	}
	p.timesVary = !problem.Start.Fixed() || !problem.Times.Fixed() || !problem.DoseTimes.Fixed()
	p.restarts = !problem.DoseTimes.Fixed() || !problem.Amounts.Fixed()
	for i, initial := range problem.Initial {
		if p.restarts || !problem.Start.Fixed() || !initial.Fixed() {
			p.seeded = append(p.seeded, i)
		}
	}
	for i, parameter := range problem.Rate.Parameters {
		if !parameter.Fixed() {
			p.moving = append(p.moving, i)
		}
	}
	return p
}

// listEvents gives none to a subject that has no rows.
func (p *plan) listEvents(problem Problem) {
	own := make([][]int, p.subjects)
	for row, subject := range problem.Subject {
		if own[subject] == nil {
			own[subject] = []int{start}
		}
		own[subject] = append(own[subject], 1+row)
	}
	for dose, subject := range problem.DoseSubject {
		from, to := subject, subject+1
		if subject == Everyone {
			from, to = 0, p.subjects
		}
		for s := from; s < to; s++ {
			if own[s] != nil {
				own[s] = append(own[s], 1+p.rows+dose)
			}
		}
	}
	for _, events := range own {
		p.first = append(p.first, len(p.events))
		p.events = append(p.events, events...)
	}
	p.first = append(p.first, len(p.events))
}

func (p *plan) checkSize() error {
	const advice = "independent systems are subjects of SolveEach"
	switch columns := len(p.seeded) + len(p.moving); {
	case p.states > mostStates:
		return fmt.Errorf("%s has %d states, and the limit is %d; %s", p.name, p.states, mostStates, advice)
	case p.states*columns > mostSensitivities:
		return fmt.Errorf("%s has %d states and %d unknowns, and the limit of their product is %d; %s", p.name, p.states, columns, mostSensitivities, advice)
	}
	return nil
}

// checkTimes finds at once the data that would fail every solve.
func (p *plan) checkTimes(problem Problem) error {
	if !problem.Start.Fixed() {
		return nil
	}
	from := problem.Start.Values()[0]
	check := func(what string, times *graph.Node) error {
		if !times.Fixed() {
			return nil
		}
		for i, time := range times.Values() {
			if !follows(time, from) {
				return fmt.Errorf("%s has the time %v in %s %d, which is not finite, or is before its start at %v", p.name, time, what, i, from)
			}
		}
		return nil
	}
	return cmp.Or(check("row", problem.Times), check("dose", problem.DoseTimes))
}

func follows(time, start float64) bool { return time >= start && time-start <= math.MaxFloat64 }

// busy counts the subjects that have rows.
func (p *plan) busy() int { return len(slices.Compact(slices.Clone(p.first))) - 1 }

// start is the first event of every subject.
const start = 0

func (p *plan) isDose(event int) bool { return event > p.rows }

// These are positions in the argument.
func (p *plan) amountAt(event int) int { return event + p.doses }
func (p *plan) initialAt(state, subject int) int {
	return 1 + p.rows + 2*p.doses + state*p.subjects + subject
}
func (p *plan) parameterAt(parameter, subject int) int {
	return p.initialAt(p.states+parameter, subject)
}

// These are positions in the result. A record holds the sensitivities on reaching the event,
// and then, if times vary, the derivative of the states by its time.
func (p *plan) valueAt(state, event int) int { return state*p.rows + event - 1 }
func (p *plan) failureAt() int               { return p.rows * p.states }
func (p *plan) recordAt(position int) int {
	size := len(p.entries)
	if p.timesVary {
		size += p.states
	}
	return p.failureAt() + failureSize + position*size
}

// order sorts a subject's events by time, with rows before doses, and returns the position
// after its last row. It returns false if a time is not finite, or is before the start.
func (p *plan) order(events []int, x []float64, subject int) (end int, ok bool) {
	own := events[p.first[subject]:p.first[subject+1]]
	ok, sorted := true, true
	for i, event := range own {
		ok = ok && follows(x[event], x[start])
		sorted = sorted && (i == 0 || x[own[i-1]] < x[event] || x[own[i-1]] == x[event] && own[i-1] < event)
	}
	if !sorted {
		slices.SortFunc(own, func(a, b int) int { return cmp.Or(cmp.Compare(x[a], x[b]), cmp.Compare(a, b)) })
	}
	end = p.first[subject+1]
	for end > p.first[subject] && p.isDose(events[end-1]) {
		end--
	}
	return end, ok
}
