package integrate

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A solver is one evaluator's memory for a plan.
type solver struct {
	*plan
	method     method
	x, out     []float64
	ordered    []int // the events, by time within each subject
	step, rate machine
	z          []float64 // the step's inputs that are states and sensitivities
	slot       []slot
	waiting    int // the first subject not yet begun
	running    int // slots
}

// A slot works through the events of one subject, and then takes another.
type slot struct {
	clock
	lane       int // its first
	subject    int
	next, end  int // positions among the events; equal if the slot is idle
	stiffSteps int
}

func (l *slot) idle() bool { return l.next == l.end }

func (p *plan) bind(out []float64, args [][]float64) func() {
	first := p.newSolver(p.explicit, out, args[0])
	var second *solver
	return func() {
		if first.run(); !first.givesUp() {
			return
		}
		if second == nil {
			second = p.newSolver(p.fallback(), out, args[0])
		}
		second.run()
	}
}

func (p *plan) newSolver(m method, out, x []float64) *solver {
	s := &solver{
		plan: p, method: m, x: x, out: out, ordered: slices.Clone(p.events),
		step: m.step.newMachine(), rate: p.rate.newMachine(), slot: make([]slot, p.slots),
	}
	rest := s.step.memory[(parameterInput+p.parameters)*p.lanes:]
	s.z = rest[:p.carried*p.lanes]
	if selectors := rest[len(s.z):]; p.width > 1 {
		for k := range p.moving {
			for i := range p.slots {
				selectors[k*p.lanes+i*p.width+len(p.seeded)+k] = 1
			}
		}
	}
	return s
}

// givesUp reports whether the method is on trial, and the next should start afresh.
func (s *solver) givesUp() bool {
	why := cause(s.out[s.failureAt()])
	return s.method.patience > 0 && (why == tooStiff || s.stiff && why != solved)
}

func (s *solver) run() {
	clear(s.out[s.failureAt():][:failureSize])
	s.waiting, s.running = 0, len(s.slot)
	for i := range s.slot {
		s.slot[i] = slot{lane: i * s.width}
		s.prepare(&s.slot[i])
	}
	next, squared := s.step.results[:len(s.z)], s.step.results[len(s.z):]
	for s.running > 0 && !s.givesUp() {
		s.step.run()
		for i := range s.slot {
			l := &s.slot[i]
			for _, other := range squared[l.lane+1 : l.lane+s.width] {
				if other > squared[l.lane] || math.IsNaN(other) {
					squared[l.lane] = other
				}
			}
			if !(squared[l.lane] <= 1) && !l.idle() { // the step is undone
				for at := l.lane; at < len(next); at += s.lanes {
					copy(next[at:at+s.width], s.z[at:])
				}
			}
		}
		copy(s.z, next)
		for i := range s.slot {
			if l := &s.slot[i]; !l.idle() {
				s.judge(l, squared[l.lane])
				s.prepare(l)
			}
		}
	}
}

// set gives a register of the step one value in all a slot's lanes.
func (s *solver) set(register int, l *slot, value float64) {
	at := register*s.lanes + l.lane
	if s.width == 1 {
		s.step.memory[at] = value
	} else {
		vec.Fill(s.step.memory[at:at+s.width], value)
	}
}

func (s *solver) stateInput(state int) int { return parameterInput + s.parameters + state }

// judge follows up a step, given its squared error.
func (s *solver) judge(l *slot, squared float64) {
	why := solved
	if squared <= 1 {
		l.accept(squared)
		if s.method.patience > 0 && s.step.results[len(s.z)+s.lanes+l.lane] > stiffStep {
			l.stiffSteps++
		}
	} else {
		why = l.reject(squared)
	}
	switch {
	case why != solved:
		s.fail(l, why)
	case l.stiffSteps > s.method.patience:
		s.fail(l, tooStiff)
	case l.now >= l.target:
		s.meetEvents(l)
	case l.tries >= s.maxSteps:
		s.fail(l, tooManySteps)
	}
}

// prepare sets a slot's next step, for another subject if its own is done.
func (s *solver) prepare(l *slot) {
	for l.idle() && s.waiting < s.subjects {
		s.waiting++
		s.begin(l, s.waiting-1)
	}
	if l.idle() {
		s.running--
		s.set(stepInput, l, 0) // or it would decay to subnormal numbers, which are slow
		return
	}
	s.set(timeInput, l, l.now+max(0x1p-52*math.Abs(l.now), 0x1p-500)) // just after, in case the rate jumps here
	s.set(stepInput, l, l.propose())
}

func (s *solver) begin(l *slot, subject int) {
	end, ok := s.order(s.ordered, s.x, subject)
	*l = slot{clock: clock{growth: s.method.growth, now: s.x[start]}, lane: l.lane, subject: subject, next: s.first[subject], end: end}
	if !ok {
		s.fail(l, badTime)
		return
	}
	for i := range s.parameters {
		s.set(parameterInput+i, l, s.x[s.parameterAt(i, subject)])
	}
	for i := range s.states {
		s.set(s.stateInput(i), l, s.x[s.initialAt(i, subject)])
	}
	s.seed(l)
	s.meetEvents(l)
}

// seed starts the sensitivities from the present.
func (s *solver) seed(l *slot) {
	z := s.z[l.lane:]
	for i, e := range s.entries {
		z[s.places[i]] = 0
		if e.column < len(s.seeded) && s.seeded[e.column] == e.state {
			z[s.places[i]] = 1
		}
	}
}

// meetEvents records the rows and gives the doses that are due, and aims at the next event.
func (s *solver) meetEvents(l *slot) {
	for ; !l.idle(); l.next++ {
		event := s.ordered[l.next]
		if s.x[event] > l.now {
			l.aim(s.x[event])
			return
		}
		z, record := s.z[l.lane:], s.out[s.recordAt(l.next):s.recordAt(l.next+1)]
		for i, place := range s.places {
			record[i] = z[place]
		}
		byTime := record[len(s.entries):]
		clear(byTime)
		switch {
		case event == start:
			s.addRate(byTime, -1, l)
		case s.isDose(event): // a later dose leaves the old rate in force for longer
			s.addRate(byTime, 1, l)
			state := s.doseState[event-1-s.rows]
			s.set(s.stateInput(state), l, z[state*s.lanes]+s.x[s.amountAt(event)])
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

// addRate adds a multiple of a slot's present dy/dt to sum, which is empty unless times vary.
func (s *solver) addRate(sum []float64, multiple float64, l *slot) {
	if len(sum) == 0 {
		return
	}
	for i := range s.rate.inputs {
		s.rate.memory[i*s.rate.lanes] = s.step.memory[i*s.lanes+l.lane]
	}
	s.rate.memory[timeInput*s.rate.lanes] = l.now
	s.rate.run()
	for i := range sum {
		sum[i] += multiple * s.rate.results[i*s.rate.lanes]
	}
}

// fail gives up a subject, whose remaining rows are NaN.
func (s *solver) fail(l *slot, why cause) {
	if f := s.out[s.failureAt():]; cause(f[0]) == solved || why == tooStiff {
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
