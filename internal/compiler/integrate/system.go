package integrate

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
)

// A vector has a formula for each state.
type vector = []*graph.Node

// An entry is the derivative of a state by what a column of the sensitivities stands for.
type entry struct{ state, column int }

// A system is y' = f(t, y, θ) with its forward sensitivities, s' = ∂f/∂y·s + ∂f/∂θ, on the
// inputs of a graph of its own. Those are the time, the step size, the parameters, the
// states, the entries of the sensitivities that are not always 0, and any selectors.
type system struct {
	*graph.Graph
	layout
	inputs int
	t, h   *graph.Node
	// z holds the states and then each column of the sensitivities, and rate their rates.
	z, rate  []vector
	jacobian []vector // by columns
	entries  []entry
	by       []*graph.Node // what each column of z is a derivative by, if that is a parameter, or else 0
}

// The inputs before the parameters.
const (
	timeInput = iota
	stepInput
	parameterInput
)

func newSystem(f graph.Formulas, seeded, moving []int, l layout) (*system, error) {
	s := &system{Graph: graph.New(), layout: l}
	s.t = s.input()
	s.h = s.input()
	parameters := s.inputVector(len(f.Parameters))
	y := s.inputVector(len(f.Results))
	rate := s.Substitute(f.Results, slices.Concat(f.Variables, f.Parameters), slices.Concat(vector{s.t}, y, parameters))
	s.z, s.rate = []vector{y}, []vector{rate}

	var err error
	s.jacobian, err = s.byEach(rate, y)
	if err != nil {
		return nil, err
	}
	times := graph.Mul
	if s.Steep(rate) { // what cannot move has no slope
		times = graph.MulZero
	}
	by := make(vector, len(moving))
	for k, parameter := range moving {
		by[k] = parameters[parameter]
	}
	forcings, err := s.byEach(rate, by)
	if err != nil {
		return nil, err
	}
	s.by = vector{s.Scalar(0)}
	if s.width > 1 {
		s.addSharedColumn(seeded, forcings, by, times)
		return s, nil
	}
	for _, state := range seeded {
		s.addColumn(s.reached([]int{state}), s.zeros(), s.Scalar(0), times)
	}
	for k, forcing := range forcings {
		s.addColumn(s.reached(nil, forcing), forcing, by[k], times)
	}
	return s, nil
}

// addSharedColumn adds one column that is another in each lane. A parameter's selector is
// 1 in the lane of its column, and 0 in the others.
func (s *system) addSharedColumn(seeded []int, forcings []vector, parameters vector, times *graph.Function) {
	column := s.reached(seeded, forcings...)
	selectors, by := s.inputVector(len(parameters)), s.Scalar(0)
	for k, selector := range selectors {
		by = s.Add(by, s.Mul(selector, parameters[k]))
	}
	s.addColumn(column, s.addProduct(s.zeros(), forcings, selectors, times), by, times)
}

func (s *system) input() *graph.Node {
	s.inputs++
	return s.Input((s.inputs-1)*s.lanes, s.lanes)
}

func (s *system) inputVector(length int) vector {
	v := make(vector, length)
	for i := range v {
		v[i] = s.input()
	}
	return v
}

func (s *system) zeros() vector { return slices.Repeat(vector{s.Scalar(0)}, len(s.z[0])) }

// byEach returns the derivatives of v by each leaf.
func (s *system) byEach(v, leaves vector) ([]vector, error) {
	columns := make([]vector, len(leaves))
	for j, leaf := range leaves {
		var err error
		columns[j], err = s.Derivatives(v, leaf)
		if err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// reached returns a new column of sensitivities, with an input for each state that a seed or a
// forcing can move. The others keep a constant 0.
func (s *system) reached(seeds []int, forcings ...vector) vector {
	column := s.zeros()
	var reach func(state int)
	reach = func(state int) {
		if !column[state].IsZero() {
			return
		}
		column[state] = s.input()
		s.entries = append(s.entries, entry{state, len(s.z) - 1})
		for i, slope := range s.jacobian[state] {
			if !slope.IsZero() {
				reach(i)
			}
		}
	}
	for state := range column {
		forced := slices.ContainsFunc(forcings, func(forcing vector) bool { return !forcing[state].IsZero() })
		if forced || slices.Contains(seeds, state) {
			reach(state)
		}
	}
	return column
}

func (s *system) addColumn(column, forcing vector, by *graph.Node, times *graph.Function) {
	s.by = append(s.by, by)
	s.z = append(s.z, column)
	s.rate = append(s.rate, s.addProduct(forcing, s.jacobian, column, times))
}

// addProduct returns v + A·x, for a matrix given by columns.
func (s *system) addProduct(v vector, a []vector, x vector, times *graph.Function) vector {
	v = slices.Clone(v)
	for j, column := range a {
		for i, element := range column {
			if !element.IsZero() && !x[j].IsZero() {
				v[i] = s.Add(v[i], s.Apply(times, x[j], element))
			}
		}
	}
	return v
}

// rateAt returns the rates a share of the step ahead, at other states and sensitivities.
func (s *system) rateAt(share float64, z []vector) []vector { return s.at(s.rate, share, z) }

// at does the same for any formulas.
func (s *system) at(formulas []vector, share float64, z []vector) []vector {
	var old, replacements vector
	for c, column := range s.z {
		for i, n := range column {
			if !n.IsZero() {
				old, replacements = append(old, n), append(replacements, z[c][i])
			}
		}
	}
	old, replacements = append(old, s.t), append(replacements, s.Add(s.t, s.Scale(share, s.h)))
	return slices.Collect(slices.Chunk(s.Substitute(slices.Concat(formulas...), old, replacements), len(z[0])))
}

// each returns a formula for each state and sensitivity.
func (s *system) each(formula func(column, state int) *graph.Node) []vector {
	z := make([]vector, len(s.z))
	for c := range z {
		z[c] = make(vector, len(s.z[0]))
		for i := range z[c] {
			z[c][i] = formula(c, i)
		}
	}
	return z
}

// combine returns base + Σ weights[j]·stages[j]. A nil base is 0.
func (s *system) combine(base []vector, weights []float64, stages [][]vector) []vector {
	return s.each(func(c, i int) *graph.Node {
		sum := s.Scalar(0)
		if base != nil {
			sum = base[c][i]
		}
		for j, weight := range weights {
			sum = s.Add(sum, s.Scale(weight, stages[j][c][i]))
		}
		return sum
	})
}

// packed lists the states and the entries of the sensitivities, as the inputs do.
func (s *system) packed(z []vector) vector {
	v := slices.Clone(z[0])
	for _, e := range s.entries {
		v = append(v, z[1+e.column][e.state])
	}
	return v
}
