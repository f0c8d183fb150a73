package lower

import (
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/integrate"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

func (l *Lowering) ode(n *ir.Node, args []*graph.Node) *graph.Node {
	if n.Axes.Size() == 0 {
		return l.Const(nil)
	}
	parts, solver := ir.SplitODE(n, args), n.Solver()
	p := integrate.Problem{
		Name: "the ODE", Start: parts.Start, Times: parts.Times, ValuesOnly: l.ValuesOnly,
		Stiff: solver.Stiff, MaxSteps: solver.MaxSteps, RelTol: solver.RelTol, AbsTol: solver.AbsTol,
	}
	if n.Pos != nil {
		p.Name += " at " + n.Pos.String()
	}
	own, most := n.BySubject(), 1<<20 // without arguments, only the index says how many subjects there are
	if len(own) > 0 {
		most = own[0].Axes.Rows()
	}
	states := parts.State.Len
	p.Subject = l.positions(p.Name+": the subject of row", parts.Subject, most)
	var times, amounts []*graph.Node
	for i, d := range ir.SplitODE(n, n.Args).Doses {
		axes, _ := ir.Common(d.Time, d.Amount, d.Subject)
		lowered, count := parts.Doses[i], axes.Size()
		times = append(times, l.Broadcast(lowered.Time, count))
		amounts = append(amounts, l.Broadcast(lowered.Amount, count))
		given := slices.Repeat([]int{integrate.Everyone}, count)
		if !lowered.Subject.Equals(integrate.Everyone) {
			given = l.positions(p.Name+": the subject of dose", l.Broadcast(lowered.Subject, count), most)
		}
		p.DoseSubject = append(p.DoseSubject, given...)
		p.DoseState = append(p.DoseState, slices.Repeat(solver.Dosed[i:i+1], count)...)
	}
	p.DoseTimes, p.Amounts = l.Concat(times...), l.Concat(amounts...)
	if l.Err != nil {
		return l.Const(nil)
	}
	p.Subjects = most
	if len(own) == 0 {
		p.Subjects = 1 + slices.Max(slices.Concat(p.Subject, p.DoseSubject))
	}
	for i := range states {
		each := parts.Initial.Len / states
		p.Initial = append(p.Initial, l.Slice(parts.Initial, i*each, each))
	}
	var err error
	p.Rate, err = l.Formulas(p.Subjects, parts.Rate, []*graph.Node{parts.Time, parts.State}, parts.Inputs, parts.Rows)
	if err != nil {
		return l.fail(fmt.Errorf("the rate of %s is compiled as the step of a scan is: %w", p.Name, err))
	}
	solution, err := integrate.Solve(l.Graph, p)
	if err != nil {
		return l.fail(err)
	}
	return solution
}

// positions returns the elements of a constant index, which must lie in [0, to).
func (l *Lowering) positions(what string, index *graph.Node, to int) []int {
	positions := make([]int, index.Len)
	for i, v := range index.Values() {
		if !(v >= 0 && v < float64(to)) || v != math.Floor(v) {
			l.fail(fmt.Errorf("%s %d is %v, but there are %d to choose from, counted from 0", what, i, v, to))
		}
		positions[i] = int(v)
	}
	return positions
}
