package integrate

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/tape"
)

// A solver is one evaluator's memory for a plan.
type solver struct {
	*plan
	x, out     []float64
	ordered    []int // the events, by time within each subject
	step, rate *tape.Evaluator
	z          []float64 // the step's inputs that are states and entries, each for all lanes
	held       []float64 // the same, for lanes whose step is rejected
	lane       []lane
	waiting    int // the first subject not yet begun
	running    int // lanes
}

// A lane works through the events of one subject, and then takes another.
type lane struct {
	clock
	index, subject int
	next, end      int // positions among the events; equal if the lane is idle
}

func (l *lane) idle() bool { return l.next == l.end }

func (p *plan) bind(out []float64, args [][]float64) func() {
	s := &solver{
		plan: p, x: args[0], out: out, ordered: slices.Clone(p.events),
		step: p.step.NewEvaluator(), rate: p.rate.NewEvaluator(), lane: make([]lane, p.lanes),
	}
	s.z = s.step.Inputs[(parameterInput+p.parameters)*p.lanes:][:(p.states+len(p.entries))*p.lanes]
	s.held = make([]float64, len(s.z))
	return s.run
}

func (s *solver) run() {
	clear(s.out[s.failureAt():][:failureSize])
	s.waiting, s.running = 0, len(s.lane)
	for i := range s.lane {
		s.lane[i] = lane{index: i}
		s.prepare(&s.lane[i])
	}
	squared, factor := s.step.Result[len(s.z):], s.step.Result[len(s.z)+s.lanes:]
	for s.running > 0 {
		s.step.Run()
		for i := range s.lane {
			if !(squared[i] <= 1) && !s.lane[i].idle() {
				s.copyLane(s.held, s.z, i)
			}
		}
		copy(s.z, s.step.Result)
		for i := range s.lane {
			if l := &s.lane[i]; !l.idle() {
				s.judge(l, squared[i] <= 1, factor[i])
				s.prepare(l)
			}
		}
	}
}

func (s *solver) copyLane(to, from []float64, lane int) {
	for i := lane; i < len(to); i += s.lanes {
		to[i] = from[i]
	}
}

// judge keeps or undoes a lane's step.
func (s *solver) judge(l *lane, accurate bool, factor float64) {
	why := solved
	if accurate {
		l.accept(factor)
	} else {
		s.copyLane(s.z, s.held, l.index)
		why = l.reject(factor)
	}
	switch {
	case why != solved:
		s.fail(l, why)
	case l.now >= l.target:
		s.meetEvents(l)
	case l.tries >= s.maxSteps:
		s.fail(l, tooManySteps)
	}
}

// prepare sets a lane's next step, for another subject if its own is done.
func (s *solver) prepare(l *lane) {
	for l.idle() && s.waiting < s.subjects {
		s.waiting++
		s.begin(l, s.waiting-1)
	}
	if l.idle() {
		s.running--
		return
	}
	s.step.Inputs[timeInput*s.lanes+l.index] = l.now
	s.step.Inputs[stepInput*s.lanes+l.index] = l.propose()
}

func (s *solver) begin(l *lane, subject int) {
	end, ok := s.order(s.ordered, s.x, subject)
	*l = lane{clock: clock{now: s.x[start]}, index: l.index, subject: subject, next: s.first[subject], end: end}
	if !ok {
		s.fail(l, badTime)
		return
	}
	for i := range s.parameters {
		s.step.Inputs[(parameterInput+i)*s.lanes+l.index] = s.x[s.parameterAt(i, subject)]
	}
	for i := range s.states {
		s.z[i*s.lanes+l.index] = s.x[s.initialAt(i, subject)]
	}
	s.seed(l)
	s.meetEvents(l)
}

// seed starts the sensitivities from the present.
func (s *solver) seed(l *lane) {
	z := s.z[s.states*s.lanes:]
	for i, e := range s.entries {
		z[i*s.lanes+l.index] = 0
		if e.column < len(s.seeded) && s.seeded[e.column] == e.state {
			z[i*s.lanes+l.index] = 1
		}
	}
}

// meetEvents records the rows and gives the doses that are due, and aims at the next event.
func (s *solver) meetEvents(l *lane) {
	for ; !l.idle(); l.next++ {
		event := s.ordered[l.next]
		if s.x[event] > l.now {
			l.aim(s.x[event])
			return
		}
		z, record := s.z[l.index:], s.out[s.recordAt(l.next):s.recordAt(l.next+1)]
		for i := range s.entries {
			record[i] = z[(s.states+i)*s.lanes]
		}
		byTime := record[len(s.entries):]
		clear(byTime)
		switch {
		case event == start:
			s.addRate(byTime, -1, l)
		case s.isDose(event): // a later dose leaves the old rate in force for longer
			s.addRate(byTime, 1, l)
			z[s.doseState[event-1-s.rows]*s.lanes] += s.x[s.amountAt(event)]
			s.addRate(byTime, -1, l)
			if s.restarts {
				s.seed(l)
			}
		default:
			s.addRate(byTime, 1, l)
			for i := range s.states {
				s.out[s.valueAt(i, event)] = z[i*s.lanes]
			}
		}
	}
}

// addRate adds a multiple of a lane's present dy/dt to sum, which is empty unless times vary.
func (s *solver) addRate(sum []float64, multiple float64, l *lane) {
	if len(sum) == 0 {
		return
	}
	for i := range parameterInput + s.parameters + s.states {
		s.rate.Inputs[i] = s.step.Inputs[i*s.lanes+l.index]
	}
	s.rate.Inputs[timeInput] = l.now
	s.rate.Run()
	for i := range sum {
		sum[i] += multiple * s.rate.Result[i]
	}
}

// fail gives up a subject, whose remaining rows are NaN.
func (s *solver) fail(l *lane, why cause) {
	if f := s.out[s.failureAt():]; cause(f[0]) == solved {
		copy(f, []float64{float64(why), float64(l.subject), l.now})
	}
	for ; !l.idle(); l.next++ {
		if event := s.ordered[l.next]; event != start && !s.isDose(event) {
			for i := range s.states {
				s.out[s.valueAt(i, event)] = math.NaN()
			}
		}
	}
}
