package ode

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/caller"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/integrate"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// Expr is an expression of package autodiff.
type Expr = autodiff.Expr

// System is the initial value problem dy/dt = Rate(t, y), y(Start) = Initial.
// Only Rate and Initial are required.
type System struct {
	// Rate returns dy/dt in the shape of y. It is called once, to build an expression, under
	// the rules for the step of an [autodiff.Scan], but cannot hold [autodiff.Func], [autodiff.VectorFunc],
	// LogDet, Det, Solve, Inverse, EigenSym or MatExp.
	// It may use expressions from outside.
	Rate func(t, y Expr, args ...Expr) Expr
	// Initial is a scalar or a vector of states. For [System.SolveEach] it may also be a
	// matrix, with a row for each subject.
	Initial Expr
	// Start is the time of Initial. The default is 0.
	Start Expr
	// Args go to Rate: whole from [System.Solve], and one subject's row of each from [System.SolveEach].
	Args []Expr
	// Doses are added to the states along the way.
	Doses []Dose

	// Stiff lets the Rosenbrock method Rodas5 take over wherever the explicit method of Dormand and Prince proves unstable.
	Stiff bool
	// RelTol and AbsTol keep each step's estimated error in a state or a sensitivity v under
	// AbsTol + RelTol·|v|. Both default to 1e-6.
	RelTol, AbsTol float64
	// MaxSteps limits the steps that are tried from one time or dose to the next. The default is 10,000.
	MaxSteps int
}

// Solve returns the states at a vector of times, which may be in any order but not before the
// start. The result has a row for each time and a column for each state, or is a vector if
// the state is a scalar.
//
// From where a solve fails the rows are NaN, so a sampler rejects the point.
// [autodiff.Evaluator.Failure] gives the cause.
func (s System) Solve(times Expr) Expr {
	if rank(s.Initial) > 1 {
		return failed(fmt.Errorf("the initial state must be a scalar or a vector, not %v; SolveEach takes a row for each subject", s.Initial.Shape()))
	}
	if rate, whole := s.Rate, s.Args; rate != nil {
		s.Rate = func(t, y Expr, _ ...Expr) Expr { return rate(t, y, slices.Clone(whole)...) }
	}
	s.Args = nil
	return s.SolveEach(autodiff.Const(0).Expand(times), times)
}

// SolveEach is like [System.Solve] for many independent subjects, which it solves side by side.
// Row i of the result is the state of subject[i] at times[i]. The subjects are data, counted from 0.
func (s System) SolveEach(subject, times Expr) Expr {
	if err := s.check(); err != nil {
		return failed(err)
	}
	if s.Initial.Err() != nil {
		return s.Initial
	}
	if rank(s.Initial) == 0 {
		rate := s.Rate
		s.Rate = func(t, y Expr, args ...Expr) Expr { return autodiff.Concat(rate(t, y.At(0), args...)) }
		s.Initial = autodiff.Concat(s.Initial)
		return s.SolveEach(subject, times).Col(0)
	}
	states := s.Initial.Shape()[rank(s.Initial)-1]
	for _, d := range s.Doses {
		if d.State < 0 || d.State >= states {
			return failed(fmt.Errorf("a dose goes to state %d, but there are %d, counted from 0", d.State, states))
		}
	}
	if slices.ContainsFunc(s.Doses, Dose.isInfusion) {
		return s.withInflows(states).build(subject, times).SliceCols(0, states)
	}
	return s.build(subject, times)
}

func (s System) check() error {
	switch {
	case s.Rate == nil || !isSet(s.Initial):
		return errors.New("needs a Rate and an Initial state")
	case s.RelTol != 0 && !(s.RelTol >= 1e-14 && s.RelTol < 1):
		return fmt.Errorf("RelTol must be from 1e-14 to under 1, not %v", s.RelTol)
	case s.AbsTol != 0 && !(s.AbsTol >= 1e-100 && s.AbsTol <= 1e100):
		return fmt.Errorf("AbsTol must be from 1e-100 to 1e100, not %v", s.AbsTol)
	case s.MaxSteps < 0:
		return fmt.Errorf("MaxSteps must be positive, not %d", s.MaxSteps)
	case slices.ContainsFunc(s.Args, func(arg Expr) bool { return arg.Err() == nil && rank(arg) == 0 }):
		return errors.New("each of Args needs a row for each subject; use a value that all share directly in Rate")
	case slices.ContainsFunc(s.Doses, func(d Dose) bool { return !isSet(d.Time) || !isSet(d.Amount) }):
		return errors.New("a dose needs a Time and an Amount")
	}
	return nil
}

// build makes the operation, for a vector of states and doses that are all instant.
func (s System) build(subject, times Expr) Expr {
	scan := ir.NextScan()
	placeholder := func(op ir.Op, role int, of Expr) Expr {
		return apply(op, &ir.Attrs{Name: name, Scan: scan, Ints: []int{role}}, of)
	}
	const time, state, argument = 0, 1, 2 // so that digests tell them apart
	p := ir.ODEParts[Expr]{Initial: s.Initial, Start: cmp.Or(s.Start, autodiff.Const(0)), Times: times, Subject: subject, Inputs: s.Args}
	solver := ir.Solver{Stiff: s.Stiff, MaxSteps: cmp.Or(s.MaxSteps, 10_000), RelTol: cmp.Or(s.RelTol, 1e-6), AbsTol: cmp.Or(s.AbsTol, 1e-6)}
	for _, d := range s.Doses {
		p.Doses = append(p.Doses, ir.Doses[Expr]{Time: d.Time, Amount: d.Amount, Subject: cmp.Or(d.Subject, autodiff.Const(integrate.Everyone))})
		solver.Dosed = append(solver.Dosed, d.State)
	}
	p.Time = placeholder(ir.State, time, p.Start)
	if rank(s.Initial) == 1 {
		p.State = placeholder(ir.State, state, s.Initial)
	} else {
		p.State = placeholder(ir.Row, state, s.Initial)
	}
	for _, arg := range s.Args {
		p.Rows = append(p.Rows, placeholder(ir.Row, argument, arg))
	}
	p.Rate = s.Rate(p.Time, p.State, slices.Clone(p.Rows)...)
	return apply(ir.ODE, solver.Attrs(scan), p.List()...)
}

// name is what messages call a solve.
const name = "ODE"

func apply(op ir.Op, attrs *ir.Attrs, args ...Expr) Expr {
	n, err := ir.New(op, attrs, caller.Here(), ir.Nodes(args...)...)
	if err != nil {
		return failed(err)
	}
	return ir.As[Expr](n)
}

func failed(err error) Expr { return ir.As[Expr](ir.Failed(caller.Errorf("%s: %w", name, err))) }

func isSet(x Expr) bool { return x != Expr{} }

func rank(x Expr) int { return len(x.Shape()) }
