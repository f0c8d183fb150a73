package ode

import (
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// Dose is one dose into a state, or many: each expression is a scalar, or a vector with an element
// for each dose. All but Subject may depend on parameters, as a lag or a bioavailability does.
//
// A row at the very time of a dose has the state before it.
type Dose struct {
	Time, Amount Expr
	// State is the position of the state that gains the amount.
	State int
	// Duration, if set, makes an infusion at a constant rate. It must be positive.
	Duration Expr
	// Subject, if set, says who gets the dose. Otherwise every subject does.
	Subject Expr
}

func (d Dose) isInfusion() bool { return isSet(d.Duration) }

func checkDuration(args ...Expr) (Expr, error) {
	if at, v := args[0].Find(func(v float64) bool { return !(v > 0) }); at >= 0 {
		return Expr{}, fmt.Errorf("dose %d has the Duration %v, which must be positive; give instant doses in a Dose without one", at, v)
	}
	return args[0], nil
}

// withInflows returns the system with one more state for each that is infused: its rate of
// inflow, which is constant but for a dose at either end of an infusion.
func (s System) withInflows(states int) System {
	var infused []int
	var doses []Dose
	for _, d := range s.Doses {
		if !d.isInfusion() {
			doses = append(doses, d)
			continue
		}
		if !slices.Contains(infused, d.State) {
			infused = append(infused, d.State)
		}
		inflow := states + slices.Index(infused, d.State)
		d.Duration = autodiff.Compose(name, checkDuration, d.Duration)
		flow := autodiff.Where(d.Duration.Greater(autodiff.Const(0)), d.Amount.Div(d.Duration), autodiff.Const(math.NaN()))
		doses = append(doses,
			Dose{Time: d.Time, Amount: flow, State: inflow, Subject: d.Subject},
			Dose{Time: d.Time.Add(d.Duration), Amount: flow.Neg(), State: inflow, Subject: d.Subject})
	}
	rate, none := s.Rate, autodiff.Const(0).Broadcast(len(infused))
	s.Doses = doses
	s.Rate = func(t, y Expr, args ...Expr) Expr {
		change := rate(t, y.Slice(0, states), args...)
		if change.Err() == nil && !change.Shape().Equal(autodiff.Shape{states}) {
			return failed(fmt.Errorf("the rate is %v, but the state is %v", change.Shape(), autodiff.Shape{states}))
		}
		for k, state := range infused {
			change = change.Update(change.At(state).Add(y.At(states+k)), state)
		}
		return autodiff.Concat(change, none)
	}
	if rank(s.Initial) == 1 {
		s.Initial = autodiff.Concat(s.Initial, none)
		return s
	}
	columns := slices.Repeat([]Expr{autodiff.Const(0)}, states+len(infused))
	for state := range states {
		columns[state] = s.Initial.Col(state)
	}
	s.Initial = autodiff.StackCols(columns...)
	return s
}
