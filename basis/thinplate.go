package basis

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// ThinPlate is the thin plate regression spline of Wood (2003) in one variable, which is the
// default smooth of mgcv and brms. Unlike the other bases it is learnt from data, so it is plain
// data itself, to store with a fit.
type ThinPlate struct {
	Knots []float64 `json:"knots"`
	// Curves holds each column's values at the knots. It is the natural cubic spline through them.
	Curves [][]float64 `json:"curves"`
}

// mostThinPlateColumns keeps the dense factorisations quick.
const mostThinPlateColumns = 200

// NewThinPlate returns the size smoothest curves for the values x, or fewer if x has under size + 2
// distinct values. Independent Normal(0, tau) weights penalise the integral of the squared second
// derivative, and give a curve whose root mean square over x is tau.
//
// The curves have no mean and no trend over x, so add an intercept and a slope.
func NewThinPlate(x []float64, size int) (ThinPlate, error) {
	if err := checkRange("the size", size, 1, mostThinPlateColumns); err != nil {
		return ThinPlate{}, fmt.Errorf("ThinPlate: %w", err)
	}
	if len(x) > 0 && (!vec.AllFinite(x) || !vec.Finite(floats.Max(x)-floats.Min(x))) {
		return ThinPlate{}, errors.New("ThinPlate: the values and their range must be finite")
	}
	s := ThinPlate{Knots: spreadKnots(x, max(120, 2*size))}
	if len(s.Knots) < 3 {
		return ThinPlate{}, errors.New("a curve needs at least three distinct values")
	}
	s.Curves = bendingModes(s.inUnits(s.Knots), min(size+2, len(s.Knots)))
	columns, err := s.Columns(x)
	if err != nil {
		return ThinPlate{}, err
	}
	u, knots := s.inUnits(x), s.inUnits(s.Knots)
	sumOfSquares := 0.0
	for j, column := range columns {
		level, slope := stat.LinearRegression(u, column, nil, false)
		for i, knot := range knots {
			s.Curves[j][i] -= level + slope*knot
		}
		for row, value := range column {
			left := value - level - slope*u[row]
			sumOfSquares += left * left
		}
	}
	for _, curve := range s.Curves {
		floats.Scale(math.Sqrt(float64(len(x))/sumOfSquares), curve)
	}
	return s, nil
}

// Columns returns each curve's values at x. Beyond the knots a curve goes on straight.
func (s ThinPlate) Columns(x []float64) ([][]float64, error) {
	isMisshapen := func(curve []float64) bool { return len(curve) != len(s.Knots) }
	if checkKnots(s.Knots) != nil || len(s.Knots) < 3 || len(s.Curves) == 0 || slices.ContainsFunc(s.Curves, isMisshapen) {
		return nil, errors.New("ThinPlate: it needs increasing knots, and curves with a value for each")
	}
	u, knots := s.inUnits(x), s.inUnits(s.Knots)
	if err := checkKnots(knots); err != nil {
		return nil, fmt.Errorf("ThinPlate: %w", err)
	}
	columns := make([][]float64, len(s.Curves))
	for j, curve := range s.Curves {
		var spline interp.NaturalCubic
		if err := spline.Fit(knots, curve); err != nil {
			return nil, fmt.Errorf("ThinPlate: %w", err)
		}
		columns[j] = make([]float64, len(u))
		for row, at := range u {
			inside := min(max(at, 0), 1)
			columns[j][row] = spline.Predict(inside)
			if at != inside {
				columns[j][row] += (at - inside) * spline.PredictDerivative(inside)
			}
		}
	}
	return columns, nil
}

// inUnits puts the first knot at 0 and the last at 1.
func (s ThinPlate) inUnits(x []float64) []float64 {
	lower, width := s.Knots[0], s.Knots[len(s.Knots)-1]-s.Knots[0]
	u := make([]float64, len(x))
	for i, v := range x {
		u[i] = (v - lower) / width
	}
	return u
}

// spreadKnots returns the distinct values of x or, if they are too many, the middles of equal
// shares of them and both ends. Values that all but coincide count as one.
func spreadKnots(x []float64, most int) []float64 {
	const leastGap = 1e-7 // of the range
	distinct := slices.Compact(slices.Sorted(slices.Values(x)))
	if len(distinct) == 0 {
		return nil
	}
	if len(distinct) > most {
		chosen := []float64{distinct[0]}
		for i := range most {
			chosen = append(chosen, distinct[(2*i+1)*len(distinct)/(2*most)])
		}
		distinct = append(chosen, distinct[len(distinct)-1])
	}
	knots, gap := distinct[:1], leastGap*(distinct[len(distinct)-1]-distinct[0])
	for _, v := range distinct[1:] {
		if v-knots[len(knots)-1] > gap {
			knots = append(knots, v)
		}
	}
	return knots
}

// bendingModes returns, at the knots u, rank − 2 curves of equal bending energy, the smoothest first.
//
// A natural spline is E·δ plus a line, where E[i][j] = |u[i] − u[j]|³ and δ is orthogonal to lines.
// Its energy is proportional to δ'·E·δ. Here δ = A·w, where A spans what is orthogonal to lines among
// the leading eigenvectors of E. With A'·E·A = V·Λ·V', the curves are E·A·V/√Λ.
func bendingModes(u []float64, rank int) (curves [][]float64) {
	count := len(u)
	e, lines := mat.NewSymDense(count, nil), mat.NewDense(count, 2, nil)
	for i, at := range u {
		lines.SetRow(i, []float64{1, at})
		for j := range i {
			gap := at - u[j]
			e.SetSym(i, j, gap*gap*gap)
		}
	}
	_, vectors := eigenByMagnitude(e)
	leading := vectors.Slice(0, count, 0, rank)

	var overlap, q, a, ea, energy, modes mat.Dense
	var qr mat.QR
	overlap.Mul(leading.T(), lines)
	qr.Factorize(&overlap)
	qr.QTo(&q)
	a.Mul(leading, q.Slice(0, rank, 2, rank))
	ea.Mul(e, &a)
	energy.Mul(a.T(), &ea)
	values, v := eigenByMagnitude(mat.NewSymDense(rank-2, energy.RawMatrix().Data))
	modes.Mul(&ea, v)

	const rounding = 1e-13 // under this share of the first, a mode's energy has no digits left
	for j, value := range values {
		if value > rounding*values[0] {
			curve := mat.Col(nil, j, &modes)
			floats.Scale(math.Copysign(1/math.Sqrt(value), curve[0]), curve)
			curves = append(curves, curve)
		}
	}
	return curves
}

// eigenByMagnitude returns the eigenvalues from the largest in magnitude down, with their vectors as columns.
func eigenByMagnitude(m *mat.SymDense) ([]float64, *mat.Dense) {
	var eigen mat.EigenSym
	var vectors mat.Dense
	eigen.Factorize(m, true) // it converges on any finite matrix
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil)
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(math.Abs(values[j]), math.Abs(values[i])) })
	sortedValues, sortedVectors := make([]float64, len(values)), mat.NewDense(len(values), len(values), nil)
	for to, from := range order {
		sortedValues[to] = values[from]
		sortedVectors.SetCol(to, mat.Col(nil, from, &vectors))
	}
	return sortedValues, sortedVectors
}
