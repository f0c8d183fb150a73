package ir

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
)

var scans atomic.Uint64

// NextScan numbers a Scan or an ODE, so that an outer one comes before those in its step.
func NextScan() uint64 { return scans.Add(1) }

// ODEParts are the arguments of an ODE, or anything that is listed as they are.
type ODEParts[T any] struct {
	Initial T // a vector of states, or a matrix with a row for each subject
	Start   T // the time of Initial
	// Times and the constant Subject have an element for each row of the result.
	Times, Subject T
	Time, State    T // the placeholders in Rate
	Rate           T
	Doses          []Doses[T]
	Inputs         []T // with a row for each subject
	Rows           []T // their placeholders
}

// Doses are instant additions to one state. Each part is a scalar, or has an element for each dose.
type Doses[T any] struct {
	Time, Amount T
	Subject      T // constant; integrate.Everyone is every subject
}

// Solver is how an ODE is solved, and where its doses go.
type Solver struct {
	Stiff          bool
	MaxSteps       int
	RelTol, AbsTol float64
	Dosed          []int // the state of each of the Doses
}

// The positions of an ODE's arguments.
const (
	odeInitial = iota
	odeStart
	odeTimes
	odeSubject
	odeTime
	odeState
	odeRate
	odeDoses
)

// List returns the parts in the order of the arguments.
func (p ODEParts[T]) List() []T {
	list := []T{p.Initial, p.Start, p.Times, p.Subject, p.Time, p.State, p.Rate}
	for _, d := range p.Doses {
		list = append(list, d.Time, d.Amount, d.Subject)
	}
	return slices.Concat(list, p.Inputs, p.Rows)
}

// SplitODE is the inverse of [ODEParts.List], for the arguments of n or what stands for them.
func SplitODE[T any](n *Node, args []T) ODEParts[T] {
	p := ODEParts[T]{
		Initial: args[odeInitial], Start: args[odeStart], Times: args[odeTimes], Subject: args[odeSubject],
		Time: args[odeTime], State: args[odeState], Rate: args[odeRate],
	}
	rest := args[odeDoses:]
	for range n.Solver().Dosed {
		p.Doses = append(p.Doses, Doses[T]{rest[0], rest[1], rest[2]})
		rest = rest[3:]
	}
	p.Inputs, p.Rows = rest[:len(rest)/2], rest[len(rest)/2:]
	return p
}

// Attrs returns the attributes of an ODE that has the given number.
func (s Solver) Attrs(scan uint64) *Attrs {
	a := &Attrs{Scan: scan, Ints: append([]int{0, s.MaxSteps}, s.Dosed...), Data: []float64{s.RelTol, s.AbsTol}}
	if s.Stiff {
		a.Ints[0] = 1
	}
	return a
}

// Solver is the inverse of [Solver.Attrs].
func (n *Node) Solver() Solver {
	a := n.Attrs
	return Solver{Stiff: a.Ints[0] == 1, MaxSteps: a.Ints[1], RelTol: a.Data[0], AbsTol: a.Data[1], Dosed: a.Ints[2:]}
}

// BySubject returns the arguments of an ODE that have a row for each subject.
func (n *Node) BySubject() []*Node {
	p := SplitODE(n, n.Args)
	if len(p.Initial.Axes) == 2 {
		return append([]*Node{p.Initial}, p.Inputs...)
	}
	return p.Inputs
}

func odeShape(n *Node) (Axes, error) {
	p := SplitODE(n, n.Args)
	switch {
	case len(p.State.Axes) != 1 || p.State.Axes.Size() == 0:
		return nil, fmt.Errorf("the state must be a scalar or a vector with elements, not %v", p.State.Axes)
	case !p.Rate.Axes.SameShape(p.State.Axes):
		return nil, fmt.Errorf("the rate is %v, but the state is %v", p.Rate.Axes, p.State.Axes)
	case len(p.Start.Axes) > 0:
		return nil, fmt.Errorf("the start must be a scalar, not %v", p.Start.Axes)
	case len(p.Times.Axes) != 1:
		return nil, fmt.Errorf("the times must be a vector, not %v", p.Times.Axes)
	case !p.Subject.Axes.SameShape(p.Times.Axes):
		return nil, fmt.Errorf("needs a subject for each time, not %v and %v", p.Subject.Axes, p.Times.Axes)
	case !p.Subject.IsConst() || slices.ContainsFunc(p.Doses, func(d Doses[*Node]) bool { return !d.Subject.IsConst() }):
		return nil, errors.New("subjects must be data, not something that varies")
	}
	for _, d := range p.Doses {
		axes, err := Common(d.Time, d.Amount, d.Subject)
		if err := cmp.Or(err, axes.NeedRank(0, 1)); err != nil {
			return nil, fmt.Errorf("in a dose: %w", err)
		}
	}
	own := n.BySubject()
	for _, arg := range own {
		if arg.Axes.Rows() != own[0].Axes.Rows() {
			return nil, fmt.Errorf("the arguments differ in their number of subjects: %v and %v", own[0].Axes, arg.Axes)
		}
	}
	return Axes{p.Times.Axes[0], p.State.Axes[0]}, nil
}

// odeFlow maps the times: other rows move a row only within the tolerance, by where steps end.
func odeFlow(n *Node, arg, axis int) Flow {
	const rows, states, subjects = 0, 1, 2
	p := SplitODE(n, n.Args)
	inputs := odeDoses + 3*len(p.Doses)
	switch {
	case arg == odeInitial && axis == len(p.Initial.Axes)-1, arg == odeState, arg == odeRate:
		return Flow{Maps, states} // the rate shows how they mix
	case arg == odeInitial, arg >= inputs && arg < inputs+len(p.Inputs) && axis == 0:
		return Flow{Gathers, subjects}
	case arg == odeTimes, arg == odeSubject:
		return Flow{Maps, rows}
	case arg >= odeDoses && arg < inputs: // a row's subject and time pick its doses
		return Flow{Gathers, Nowhere}
	}
	return Flow{Maps, Nowhere} // the rate accounts for it
}
