package integrate

import (
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
)

// Di Marzo's Rodas5: a Rosenbrock pair of orders 5 and 4, L-stable and stiffly accurate.
// Stage i solves
//
//	(1/(γh) − J)·kᵢ = f(t + timeᵢ·h, y + Σ aᵢⱼ·kⱼ) + Σ cᵢⱼ·kⱼ/h + dᵢ·h·∂f/∂t.
//
// The solution is the last stage's point plus its k, which is therefore the estimate of the error.
const rodasGamma = 0.19

var (
	rodasTimes = []float64{0, 0.38, 0.3878509998321533, 0.4839718937873840, 0.4570477008819580, 1, 1, 1}
	rodasD     = []float64{rodasGamma, -0.1823079225333714636, -0.319231832186874912, 0.3449828624725343, -0.377417564392089818, 0, 0, 0}
	// The later stages each add the last k to the last point.
	rodasA = [][]float64{
		{},
		{2},
		{3.040894194418781, 1.041747909077569},
		{2.576417536461461, 1.622083060776640, -0.9089668560264532},
		{2.760842080225597, 1.446624659844071, -0.3036980084553738, 0.2877498600325443},
		{-14.09640773051259, 6.925207756232704, -41.47510893210728, 2.343771018586405, 24.13215229196062},
	}
	rodasC = [][]float64{
		{},
		{-10.31323885133993},
		{-21.04823117650003, -7.234992135176716},
		{32.22751541853323, -4.943732386540191, 19.44922031041879},
		{-20.69865579590063, -8.816374604402768, 1.260436877740897, -0.7495647613787146},
		{-46.22004352711257, -17.49534862857472, -289.6389582892057, 93.60855400400906, 318.3822534212147},
		{34.20013733472935, -14.15535402717690, 57.82335640988400, 25.83362985412365, 1.408950972071624, -6.551835421242162},
		{42.57076742291101, -13.80770672017997, 93.98938432427124, 18.77919633714503, -31.58359187223370, -6.685968952921985, -5.810979938412932},
	}
)

// That estimate is 0 for any y' = g(t), however rough g is. So the defect f(t, u) − u' of the
// method's interpolant u, of order 4, is measured too, a quarter of the way through the step.
const rodasProbeTime = 0.25

var (
	rodasProbe = []float64{
		3.1595188175815547, 0.4328254847645154, 1.9695988731733625, -0.3077097277658214,
		-1.2281150189833863, 0.022098422173234544, 0.016038330999492534, 0.031576723398508366,
	} // u − y, in the stages
	rodasProbeSlope = []float64{
		-7.877987479325133, -3.462603878116276, -12.483804228989982, 1.3650065812574113,
		12.163117210181852, -0.3306698681091911, -0.316691151182265, -0.3389741089319436,
	} // −h·u'
)

// rosenbrock returns the states after one step, and three estimates of their errors. The Jacobian of
// states and sensitivities together is block triangular with J all down its diagonal, so one
// factorisation serves every column.
func (s *system) rosenbrock(absolute float64) (next []vector, estimates [][]vector, err error) {
	slopes := make([][]vector, len(s.z)) // of each column's rates: by the time, then by each state
	for c, rate := range s.rate {
		slopes[c], err = s.byEach(rate, slices.Concat(vector{s.t}, s.z[0]))
		if err != nil {
			return nil, nil, fmt.Errorf("the stiff solver needs the rate's second derivatives, and %w", err)
		}
		s.dropInfinite(slopes[c])
	}
	perStep := s.Div(s.Scalar(1), s.h)
	shift := s.Scale(1/rodasGamma, perStep)
	lu := s.factorise(shift, slopes[0][1:])
	var k [][]vector
	var residual vector // the right-hand side of the latest stage, for the states
	stageAt := func(share float64, z []vector, weights []float64, d float64) []vector {
		rate, carried := s.rateAt(share, z), s.combine(nil, weights, k)
		stage := s.each(func(c, i int) *graph.Node {
			drift := s.Scale(d, s.Mul(s.h, slopes[c][0][i]))
			return s.Add(s.Add(rate[c][i], s.Mul(perStep, carried[c][i])), drift)
		})
		residual = slices.Clone(stage[0])
		for c := range stage {
			if c > 0 {
				stage[c] = s.addProduct(stage[c], slopes[c][1:], stage[0], graph.Mul)
			}
			s.solve(lu, stage[c])
		}
		return stage
	}
	for i := range rodasC {
		if i < len(rodasA) {
			next = s.combine(s.z, rodasA[i], k)
		}
		k = append(k, stageAt(rodasTimes[i], next, rodasC[i], rodasD[i]))
		if i+1 >= len(rodasA) {
			next = s.combine(next, []float64{1}, k[i:])
		}
	}
	again := s.each(func(int, int) *graph.Node { return s.Scalar(0) })
	again[0] = s.solveAtEnd(shift, slopes[0][1:], next, residual, absolute)
	for i, stage := range k[len(k)-1][0] {
		again[0][i] = s.Sub(again[0][i], stage)
	}
	probe := stageAt(rodasProbeTime, s.combine(s.z, rodasProbe, k), rodasProbeSlope, 0)
	defect := s.each(func(c, i int) *graph.Node { return s.Mul(shift, probe[c][i]) })
	for _, column := range defect {
		s.solve(lu, column) // which damps the stiff directions, where u has a lower order than the step
	}
	return next, [][]vector{k[len(k)-1], defect, again}, nil
}

// solveAtEnd solves a stage again, with the Jacobian at the step's end. A large J damps every
// stage and estimate, so without this the states would freeze in a step during which stiffness ends.
// They are moved from 0 by the absolute tolerance, since a rate may saturate within it.
func (s *system) solveAtEnd(shift *graph.Node, jacobian, next []vector, residual vector, absolute float64) vector {
	end := slices.Clone(next)
	end[0] = nil
	for _, y := range next[0] {
		away := s.Apply(graph.Select, s.Apply(graph.Less, y, s.Scalar(0)), s.Scalar(-absolute), s.Scalar(absolute))
		end[0] = append(end[0], s.Add(y, away))
	}
	solution := slices.Clone(residual)
	s.solve(s.factorise(shift, s.at(jacobian, 1, end)), solution)
	return solution
}

// dropInfinite takes a slope as 0 where it is not finite, as that of √y is at 0. The step
// from such a point has a lower order, and error control shortens it.
func (s *system) dropInfinite(columns []vector) {
	if !s.Steep(s.rate[0]) {
		return
	}
	for _, column := range columns {
		for i, slope := range column {
			finite := s.Apply(graph.Less, s.Apply(graph.Abs, slope), s.Scalar(math.MaxFloat64))
			column[i] = s.Apply(graph.Select, finite, slope, s.Scalar(0))
		}
	}
}

// factorise returns the LU factors of shift·I − J by columns, with the reciprocals of the pivots
// on the diagonal. It exchanges no rows: a poor pivot spoils the step, which is then tried
// shorter, and that makes the diagonal dominant.
func (s *system) factorise(shift *graph.Node, jacobian []vector) []vector {
	lu := make([]vector, len(jacobian))
	for j, column := range jacobian {
		for _, slope := range column {
			lu[j] = append(lu[j], s.Scale(-1, slope))
		}
		lu[j][j] = s.Add(shift, lu[j][j])
		for k := range j {
			s.eliminate(lu[j][k+1:], lu[k][k+1:], lu[j][k])
		}
		lu[j][j] = s.Div(s.Scalar(1), lu[j][j])
		for i := j + 1; i < len(lu); i++ {
			lu[j][i] = s.Mul(lu[j][i], lu[j][j])
		}
	}
	return lu
}

// solve replaces b by (LU)⁻¹·b.
func (s *system) solve(lu []vector, b vector) {
	for k := range b {
		s.eliminate(b[k+1:], lu[k][k+1:], b[k])
	}
	for k := range slices.Backward(b) {
		b[k] = s.Mul(b[k], lu[k][k])
		s.eliminate(b[:k], lu[k][:k], b[k])
	}
}

// eliminate subtracts factor·column from v.
func (s *system) eliminate(v, column vector, factor *graph.Node) {
	if factor.IsZero() {
		return
	}
	for i, element := range column {
		if !element.IsZero() {
			v[i] = s.Sub(v[i], s.Mul(element, factor))
		}
	}
}
