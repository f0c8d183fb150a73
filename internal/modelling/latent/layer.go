package latent

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/tape"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/sparse"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A layer whitens one set of effects given all other coordinates. It is read-only.
type layer struct {
	pattern *sparse.Plan
	// effects has the coordinate of each, in the order of elimination. The first are integrated, and the rest whitened.
	effects, whitened selection
	integrated        int
	coupled           bool // H is not diagonal
	reach             reach

	elements        *function // of the atoms; nil if H and b are constant
	atoms           atomTable
	precision, pull assembly // H and b
	blocks          []*block // the rest of H
	// The coefficients are fixed, plus linear once warm-up has fitted the pairs' weights, plus the pairs.
	fixed, linear []float64
	pairs         []pair

	// The frozen factors are on the rows of the cuts, and then on the coordinates of the ridge.
	cutRows              int
	mixed                bool // some cut goes on into a product or a recurrence
	ridge                []int32
	cutValues, cutSlopes *tape.Program

	cost float64
}

// Rounding strains a factor whose least Lᵢᵢ²/Hᵢᵢ is below strainedPivot, and leaves no meaning in one below leastPivot.
const strainedPivot, leastPivot = 1e-12, 1e-14

// A stage is the memory for applying a layer.
type stage struct {
	*layer
	call             call
	blockCalls       []blockCall
	factor           *sparse.Factor
	coefficients     []float64
	values, adjoints []float64 // of the atoms
	// In the order of elimination: the effects, u = L⁻¹·b, and two adjoints.
	x, u, v, w  []float64
	left, right [][]float64
	// pivot is the least Lᵢᵢ²/Hᵢᵢ of the last H, and failed says that it had no factor.
	pivot, halfLogDet float64
	failed            bool
}

func (l *layer) newStage() *stage {
	n := len(l.effects.places)
	s := &stage{
		layer: l, call: l.elements.newCall(), factor: l.pattern.NewFactor(), coefficients: l.fixed,
		values: vec.Aligned(l.atoms.size), adjoints: vec.Aligned(l.atoms.size),
		x: vec.Aligned(n), u: vec.Aligned(n), v: vec.Aligned(n), w: vec.Aligned(n),
	}
	s.values[one] = 1
	for _, b := range l.blocks {
		s.blockCalls = append(s.blockCalls, b.newCall())
	}
	if len(l.ridge) > 0 {
		s.coefficients = vec.Aligned(len(l.fixed))
		s.left, s.right = [][]float64{s.x, s.w}, [][]float64{s.v, s.u}
	}
	return s
}

// factorise finds L and u for the θ of a point, and reports whether it could.
func (s *stage) factorise(point []float64) bool {
	copy(s.values[1:], s.call.run(point))
	s.atoms.multiply(s.values)
	h := s.factor.Matrix()
	s.precision.apply(h, s.values, s.coefficients)
	for k := range s.blockCalls {
		s.blockCalls[k].add(h, s.values)
	}
	s.halfLogDet, s.pivot = s.factor.Factorise()
	s.failed = s.pivot < leastPivot
	if s.failed {
		return false
	}
	s.pull.apply(s.u, s.values, s.coefficients)
	s.factor.SolveLower(s.u)
	return true
}

// strained reports whether rounding has spoilt the last factor, or has moved the mean by
// over a thousandth of an sd. That error is about ε·|u|/√pivot.
func (s *stage) strained() bool {
	const epsilon, tolerance = 0x1p-53, 1e-3
	return s.pivot < strainedPivot || !(epsilon*math.Sqrt(vec.Dot(s.u, s.u)/s.pivot) < tolerance)
}

// forward replaces each z in a point by its effect, and returns the log of the Jacobian. That is NaN where H
// has no factor, so a trajectory diverges there. A jump to another map would turn it back unseen.
func (s *stage) forward(point []float64) (logJacobian float64) {
	if !s.factorise(point) {
		return math.NaN()
	}
	copy(s.x, s.u[:s.integrated])
	z := s.x[s.integrated:]
	s.whitened.read(z, point)
	vec.Add(z, z, s.u[s.integrated:])
	s.factor.SolveUpper(s.x)
	s.effects.write(point, s.x)
	return -s.halfLogDet
}

// backward turns the gradient by the effects into that by z, and adds what passes through H and b.
// With v = L⁻¹·x̄ and w = L⁻ᵀ·v,
//
//	z̄ = v,   b̄ = w,   −L̄ = x·v' + w·u' + diag(1/Lᵢᵢ)
//
// If all are integrated, x is a maximum, so x̄, v and w are 0.
func (s *stage) backward(gradient []float64) {
	if s.failed {
		return
	}
	if len(s.ridge) > 0 {
		s.effects.read(s.v, gradient)
		s.factor.SolveLower(s.v)
		s.whitened.write(gradient, s.v[s.integrated:])
	}
	if s.elements == nil {
		return
	}
	clear(s.adjoints) // They are negated until they reach the gradient.
	if len(s.ridge) > 0 {
		copy(s.w, s.v)
		s.factor.SolveUpper(s.w)
	}
	byH := s.factor.Pullback(1, s.left, s.right)
	s.precision.pullBack(s.adjoints, byH, s.coefficients)
	for k := range s.blockCalls {
		s.blockCalls[k].pullBack(s.adjoints, byH)
	}
	if len(s.ridge) > 0 {
		vec.Scale(s.w, -1, s.w)
		s.pull.pullBack(s.adjoints, s.w, s.coefficients)
	}
	s.atoms.pullBack(s.adjoints, s.values)
	s.call.pullBack(gradient, -1, s.adjoints[1:][:s.atoms.elements])
}

// inverse replaces each effect in a point by its z.
func (s *stage) inverse(point []float64) {
	if len(s.ridge) == 0 || !s.factorise(point) {
		return
	}
	s.effects.read(s.x, point)
	s.factor.MulUpper(s.x)
	vec.Sub(s.x, s.x, s.u)
	s.effects.write(point, s.x)
}

// disperse moves the integrated effects of the last forward's point from their
// mean to a draw. It returns |z|².
func (s *stage) disperse(point []float64, random *stream.Stream) (squares float64) {
	clear(s.v[s.integrated:])
	squares = random.Normals(s.v[:s.integrated])
	s.factor.SolveUpper(s.v)
	vec.Add(s.v, s.v, s.x)
	s.effects.write(point, s.v)
	return squares
}
