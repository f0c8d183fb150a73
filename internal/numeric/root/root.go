// Package root solves a system of nonlinear equations by Powell's dogleg method.
//
// It takes Newton's step while that lowers the residual as the Jacobian predicts.
// Otherwise it stays within a trust region, where the step bends towards steepest descent.
package root

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// System is n equations in n unknowns.
type System struct {
	// Residual returns the values that are 0 at a root, in a slice that the next call may overwrite.
	Residual func(y []float64) []float64
	// Jacobian returns their derivatives, row by row. If it is nil they are found by differences.
	Jacobian func(y []float64) []float64
}

// Find returns a point where the norm of the residual is within a tolerance, and the inverse of the
// Jacobian there, row by row. It goes on to the limit of rounding if the steps allow. Both results
// are nil if there is no such point within so many steps, and the inverse is if there is none.
func (s System) Find(guess []float64, tolerance float64, maxSteps int) (y, inverse []float64) {
	y = slices.Clone(guess)
	residual := slices.Clone(s.Residual(y))
	jacobian := s.jacobianAt(y)
	radius := 100 * max(norm(y), 1)
	trial := make([]float64, len(y))
	for range maxSteps {
		step := dogleg(jacobian, residual, radius)
		if !(norm(step) > 0x1p-52*norm(y)) {
			break
		}
		predicted := times(jacobian, step)
		floats.Add(predicted, residual)
		next := s.Residual(floats.AddTo(trial, y, step))
		gain := norm(residual) - norm(next)
		if gain > 0.25*(norm(residual)-norm(predicted)) {
			radius = max(radius, 2*norm(step))
		} else {
			radius = norm(step) / 4
		}
		if gain > 0 {
			copy(y, trial)
			copy(residual, next)
			jacobian = s.jacobianAt(y)
		}
	}
	if !(norm(residual) <= tolerance) {
		return nil, nil
	}
	var inverted mat.Dense
	if singular(inverted.Inverse(jacobian)) {
		return y, nil
	}
	return y, inverted.RawMatrix().Data
}

func norm(x []float64) float64 { return floats.Norm(x, 2) }

// singular tells a matrix without an inverse from one that is only badly scaled.
func singular(err error) bool {
	return err != nil && (err == mat.ErrSingular || err == mat.Condition(math.Inf(1))) //nolint:errorlint // gonum wraps neither
}

func times(a mat.Matrix, x []float64) []float64 {
	var product mat.VecDense
	product.MulVec(a, mat.NewVecDense(len(x), x))
	return product.RawVector().Data
}

func (s System) jacobianAt(y []float64) *mat.Dense {
	n := len(y)
	if s.Jacobian != nil {
		return mat.NewDense(n, n, slices.Clone(s.Jacobian(y)))
	}
	jacobian := mat.NewDense(n, n, nil)
	moved := slices.Clone(y)
	for j, at := range y {
		step := 6e-6 * max(math.Abs(at), 1e-2) // the cube root of rounding suits a central difference
		moved[j] = at + step
		column := slices.Clone(s.Residual(moved))
		moved[j] = at - step
		floats.Sub(column, s.Residual(moved))
		floats.Scale(0.5/step, column)
		jacobian.SetCol(j, column)
		moved[j] = at
	}
	return jacobian
}

// dogleg follows the path to the least residual along the gradient, and on to Newton's step, for at most a radius.
func dogleg(jacobian *mat.Dense, residual []float64, radius float64) []float64 {
	var solved mat.VecDense
	var newton []float64
	if !singular(solved.SolveVec(jacobian, mat.NewVecDense(len(residual), residual))) {
		newton = solved.RawVector().Data
		floats.Scale(-1, newton)
		if norm(newton) <= radius {
			return newton
		}
	}
	step := times(jacobian.T(), residual)
	ratio := norm(step) / norm(times(jacobian, step))
	limit := radius / norm(step)
	floats.Scale(-min(ratio*ratio, limit), step)
	if newton == nil || ratio*ratio >= limit {
		return step
	}
	floats.Sub(newton, step)
	a, b, c := floats.Dot(newton, newton), floats.Dot(step, newton), radius*radius-floats.Dot(step, step)
	floats.AddScaled(step, c/(b+math.Sqrt(b*b+a*c)), newton)
	return step
}
