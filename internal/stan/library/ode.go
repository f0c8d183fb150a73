package library

import (
	"math"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
	"github.com/kurumi-mcmc/kurumi/ode"
)

func init() { section(defineODEs) }

// odeControls are the settings of a solve.
type odeControls struct {
	relative, absolute, maxSteps float64
	stiff                        bool
}

// odeInterface parts the arguments that follow the times into the controls and what the rate gets.
type odeInterface func(m value.Machine, defaults odeControls, rest []value.Value) (odeControls, []value.Value)

func (c odeControls) with(m value.Machine, given []value.Value) odeControls {
	return odeControls{m.Number(given[0].Cells[0]), m.Number(given[1].Cells[0]), m.Number(given[2].Cells[0]), c.stiff}
}

func defineODEs() {
	const problem = "function, vector, real, real[]"
	defineAt("ode_rk45 ode_ckrk ode_adams ode_bdf", problem+" => vector[]",
		bindODE(func(_ value.Machine, c odeControls, rest []value.Value) (odeControls, []value.Value) { return c, rest }))
	defineAt("ode_rk45_tol ode_ckrk_tol ode_adams_tol ode_bdf_tol", problem+", data real, data real, data int => vector[]",
		bindODE(func(m value.Machine, c odeControls, rest []value.Value) (odeControls, []value.Value) {
			return c.with(m, rest), rest[3:]
		}))
	defineAt("ode_adjoint_tol_ctl", problem+", data real, data vector, data real, data vector, data real, data real,"+
		"data int, data int, data int, data int, data int => vector[]", bindODE(adjointControls))

	const older = "function, real[], real, real[], real[], data real[], data int[]"
	bindOlder := bindODE(func(m value.Machine, c odeControls, rest []value.Value) (odeControls, []value.Value) {
		if len(rest) > 3 {
			c = c.with(m, rest[3:])
		}
		return c, rest[:3]
	})
	defineAt("integrate_ode", older+" => real[,]", bindOlder)
	defineAt("integrate_ode_rk45 integrate_ode_adams integrate_ode_bdf",
		older+" => real[,];"+older+", data real, data real, data real => real[,]", bindOlder)
}

// adjointControls keeps the controls of the forward solve, whose error control covers the sensitivities too.
func adjointControls(m value.Machine, _ odeControls, rest []value.Value) (odeControls, []value.Value) {
	const bdf = 2
	c := odeControls{relative: m.Number(rest[0].Cells[0]), maxSteps: m.Number(rest[6].Cells[0]), stiff: integer(m, rest[9]) == bdf}
	if absolute := numbersOf(m, rest[1]).Cells; len(absolute) > 0 {
		c.absolute = slices.Min(absolute)
	}
	return c, rest[11:]
}

func bindODE(split odeInterface) func(s site) Call {
	return func(s site) Call {
		defaults := odeControls{1e-6, 1e-6, 1e6, false}
		if stiff := strings.Contains(s.name, "bdf"); stiff || strings.Contains(s.name, "adams") {
			defaults = odeControls{1e-10, 1e-10, 1e8, stiff}
		}
		if strings.HasPrefix(s.name, "integrate") {
			s.sig.Params = s.sig.Params[:7] // without the controls, which come last
		}
		solver := &solverSite{site: s, own: 4, known: 1 << 3, lower: lowerODE}
		return func(m value.Machine, args []value.Value) value.Value {
			c, passed := split(m, defaults, args[3:])
			checkODE(s.name, c, args[0], args[1], args[2])
			controls := value.Vector([]float64{c.relative, c.absolute, c.maxSteps, oneIf(c.stiff)})
			if states, ok := solver.apply(m, slices.Concat(args[:3], []value.Value{controls}, passed)); ok {
				return states
			}
			return solveByExtrapolation(m, s.name, c, args[0], args[1], args[2], func(t, y value.Value) value.Value {
				rate := s.called(passed, t, y)
				matchSizes(s.name, "the size of the derivative", len(rate.Cells), "that of the state", len(y.Cells))
				return rate
			})
		}
	}
}

func checkODE(name string, c odeControls, initial, start, times value.Value) {
	if len(initial.Cells) == 0 || len(times.Cells) == 0 {
		value.Fail("%s: there must be at least one state and one time", name)
	}
	requirePositive(name, "the relative tolerance", c.relative)
	requirePositive(name, "the absolute tolerance", c.absolute)
	requirePositive(name, "the limit of steps", math.Floor(c.maxSteps))
	requireFinite(name, "the initial state", initial.Cells...)
	requireFinite(name, "the initial time", start.Cells...)
	requireFinite(name, "a time", times.Cells...)
	// A reference is a NaN, so it passes these.
	if times.Cells[0] <= start.Cells[0] {
		value.Reject("%s: the initial time is %v, but must be less than the first time, %v", name, start.Cells[0], times.Cells[0])
	}
	for i, t := range times.Cells[1:] {
		if t < times.Cells[i] {
			value.Reject("%s: the times must be in order, but %v follows %v", name, t, times.Cells[i])
		}
	}
}

// lowerODE makes each lane a subject.
func lowerODE(own, passed []value.Arg, f loweredFunction) value.Expr {
	initial, start, times := own[0], own[1], own[2]
	controls, err := own[3].Eval()
	if err != nil {
		return mistake("ODE", err)
	}
	system := ode.System{
		Rate:     func(t, y value.Expr, rows ...value.Expr) value.Expr { return f(withRows(passed, rows), t, y) },
		Initial:  initial.Expr,
		Start:    start.Expr,
		Args:     stackedOnly(passed),
		RelTol:   min(max(controls[0], 1e-14), 0.5),
		AbsTol:   min(max(controls[1], 1e-100), 1e100),
		MaxSteps: int(min(controls[2], math.MaxInt32)),
		Stiff:    controls[3] != 0,
	}
	lanes, count := max(laneCount(own), laneCount(passed)), lastLength(times.Expr)
	if lanes == 0 {
		return system.Solve(times.Expr)
	}
	if !times.Stacked {
		times.Expr = repeatedAlong(times.Expr, 0, lanes)
	}
	if start.Stacked { // subjects share a start, so each gets a clock of its own
		times.Expr = times.Sub(start.ExpandCols(times.Expr))
		system.Start = value.Expr{}
		system.Args = append(system.Args, start.Expr)
		system.Rate = func(t, y value.Expr, rows ...value.Expr) value.Expr {
			return f(withRows(passed, rows), t.Add(rows[len(rows)-1]), y)
		}
	}
	subjects := make([]int, lanes*count)
	for i := range subjects {
		subjects[i] = i / count
	}
	return system.SolveEach(autodiff.Const(subjects), times.Reshape(-1)).Reshape(lanes, count, -1)
}

// solveByExtrapolation solves on the machine, whose tape then differentiates the steps. Each is that of Gragg,
// Bulirsch and Stoer: the midpoint rule in 2, 4, 6 and 8 parts, extrapolated to parts of no length.
func solveByExtrapolation(m value.Machine, name string, c odeControls, y, t, times value.Value, rate func(t, y value.Value) value.Value) value.Value {
	var states []value.Cell
	size := math.Inf(1)
	for i := range times.Cells {
		end := times.At(i)
		for tries, arrived := 0.0, false; !arrived; tries++ {
			if tries >= c.maxSteps || size < 0x1p-50*math.Abs(m.Number(t.Cells[0])) || size == 0 {
				value.Reject("%s: the solver did not reach time %v within its limit of steps", name, m.Number(end.Cells[0]))
			}
			h := m.Apply(value.Sub, end, t)
			last := m.Number(h.Cells[0]) <= size
			if !last {
				h = value.Scalar(size)
			}
			next, rougher := extrapolatedStep(m, t, y, h, rate)
			excess := c.excess(numbersOf(m, next).Cells, numbersOf(m, rougher).Cells)
			if excess <= 1 {
				y, t, arrived = next, m.Apply(value.Add, t, h), last
			}
			if !arrived {
				size = math.Abs(m.Number(h.Cells[0])) * min(max(0.8*math.Pow(excess, -1.0/7), 0.1), 4)
			}
		}
		t = end
		states = append(states, y.Cells...)
	}
	return value.Value{Shape: []int{len(times.Cells), len(y.Cells)}, Cells: states}
}

// excess returns the largest difference of two estimates, in tolerances.
func (c odeControls) excess(a, b []float64) float64 {
	worst := 0.0
	for i := range a {
		worst = max(worst, math.Abs(a[i]-b[i])/(c.absolute+c.relative*math.Abs(a[i])))
	}
	if math.IsNaN(worst) {
		return math.Inf(1)
	}
	return worst
}

// extrapolatedStep returns estimates of orders 8 and 6.
func extrapolatedStep(m value.Machine, t, y, h value.Value, rate func(t, y value.Value) value.Value) (best, rougher value.Value) {
	moved := func(from, by, along value.Value) value.Value {
		return m.Apply(value.Add, from, m.Apply(value.Mul, by, along))
	}
	slope := rate(t, y)
	var row []value.Value // of Neville's table
	for level := 1; level <= 4; level++ {
		part := m.Apply(value.Div, h, intValue(2*level))
		double := m.Apply(value.Add, part, part)
		before, now := y, moved(y, part, slope)
		for k := 1; k < 2*level; k++ {
			before, now = now, moved(before, double, rate(moved(t, intValue(k), part), now))
		}
		for k, coarser := range row {
			ratio := float64(level) / float64(level-1-k)
			row[k] = now
			now = moved(now, value.Scalar(1/(ratio*ratio-1)), m.Apply(value.Sub, now, coarser))
		}
		row = append(row, now)
	}
	return row[3], row[2]
}
