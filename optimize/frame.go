package optimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const (
	// maxDenseDim is the most coordinates for which a search measures the whole Hessian.
	maxDenseDim = 150
	// A coordinate whose scale reaches its cap has next to no effect on the density.
	maxBoundedScale, maxFreeScale = 1e3, 1e60
)

// A frame is a linear change of coordinates: a step z in it moves the position by diag(scale) mix z.
type frame struct {
	scale []float64
	mix   *mat.Dense // nil for the identity
	// weakest is the step of one standard deviation along which the density curves least, as a
	// move of the position, and stretch is its length in units of scale. They come with mix.
	weakest []float64
	stretch float64
}

// Move sets dst to the change of position that a step in the frame makes.
func (f frame) Move(dst, step []float64) {
	if f.mix == nil {
		floats.MulTo(dst, f.scale, step)
		return
	}
	for i := range dst {
		dst[i] = f.scale[i] * vec.Dot(f.mix.RawRowView(i), step)
	}
}

// Slope sets dst to a gradient as seen in the frame.
func (f frame) Slope(dst, gradient []float64) {
	if f.mix == nil {
		floats.MulTo(dst, f.scale, gradient)
		return
	}
	clear(dst)
	for i := range dst {
		vec.Axpy(dst, f.scale[i]*gradient[i], f.mix.RawRowView(i), dst)
	}
}

// extend changes the frame so that a step z in it does what the step change·z did before.
func (f *frame) extend(change mat.Matrix) {
	if f.mix == nil {
		f.mix = mat.DenseCopyOf(change)
		return
	}
	var mix mat.Dense
	mix.Mul(f.mix, change)
	f.mix = &mix
}

// grain returns the spacing of floating-point numbers around the position, in standard deviations.
func (s *search) grain() float64 {
	grain := 0.0
	for i, scale := range s.frame.scale {
		if scale > 0 {
			grain = max(grain, 0x1p-52*math.Abs(s.At.Position[i])/scale)
		}
	}
	return grain
}

// differenceStep returns the step for a finite difference, in standard deviations.
func (s *search) differenceStep() float64 { return min(max(1e-4, 1e3*s.grain()), 1) }

// bend sets dst to minus the Hessian times direction, by a central difference of gradients.
// It returns the step that it used, at most the one given, or 0 if the density is undefined nearby.
func (s *search) bend(dst, direction []float64, step float64) float64 {
	// Where the density is nearly level, a standard deviation is too long to be local.
	for i, d := range direction {
		step = min(step, max(1e-10, 1e-3*max(1, math.Abs(s.At.Position[i]))/math.Abs(d)))
	}
	for range 8 {
		if s.difference(dst, direction, step) {
			return step
		}
		step /= 10
	}
	return 0
}

// difference is bend with exactly the given step. It reports whether the density is defined there.
func (s *search) difference(dst, direction []float64, step float64) bool {
	if !s.Try(-step, direction) {
		return false
	}
	copy(dst, s.Trial.Gradient)
	if !s.Try(step, direction) {
		return false
	}
	floats.Sub(dst, s.Trial.Gradient)
	floats.Scale(0.5/step, dst)
	return true
}

// equilibrate starts a new frame, with scales that give every row of the Hessian about unit length.
// Products with random vectors estimate the lengths, at a cost that does not grow with the dimension.
// It reports whether the old scales were still good.
func (s *search) equilibrate() bool {
	const probes, maxPasses = 6, 20
	scale := s.frame.scale
	s.frame = frame{scale: scale}
	for i := range scale {
		if scale[i] == 0 {
			scale[i] = maxBoundedScale
		}
	}
	dim := len(scale)
	direction, product := make([]float64, dim), make([]float64, dim)
	put, got := make([]float64, dim), make([]float64, dim)
	for pass := range maxPasses {
		clear(put)
		clear(got)
		step := s.differenceStep()
		for range probes {
			for i := range direction {
				z := s.random.Float64()*2 - 1
				z += math.Copysign(0.5, z)
				direction[i], put[i] = scale[i]*z, put[i]+z*z
			}
			if s.bend(product, direction, step) == 0 {
				return false
			}
			for i, p := range product {
				got[i] += (scale[i] * p) * (scale[i] * p)
			}
		}
		change := 1.0
		for i, old := range scale {
			// On a straight slope there is no curvature to go by, but the scale must stay finite.
			size := max(1, math.Abs(s.At.Position[i]))
			longest := max(math.Sqrt(1e3*size/math.Abs(s.At.Gradient[i])), 1e-6*size)
			curvature := math.Sqrt(got[i] / put[i])
			scale[i] = min(old/math.Sqrt(min(max(curvature, 1e-12), 1e12)), longest, s.maxScale(i))
			change = max(change, scale[i]/old, old/scale[i])
		}
		if change < 4 { // the estimates are too rough to do better
			return pass == 0
		}
	}
	return false
}

func (s *search) maxScale(i int) float64 {
	if s.bounded[i] {
		return maxBoundedScale
	}
	return maxFreeScale
}

// hessian returns minus the Hessian in the frame, or nil if the density is undefined nearby.
// A coordinate held at an edge gets a row of the identity.
func (s *search) hessian(step float64) *mat.SymDense {
	dim := len(s.edge)
	rows, steps := mat.NewDense(dim, dim, nil), make([]float64, dim)
	direction, product := make([]float64, dim), make([]float64, dim)
	for i := range dim {
		row := rows.RawRowView(i)
		if row[i], steps[i] = 1, step; s.edge[i] != 0 {
			continue
		}
		s.frame.Move(direction, row)
		if steps[i] = s.bend(product, direction, step); steps[i] == 0 {
			return nil
		}
		if s.frame.Slope(row, product); !vec.Finite(floats.Sum(row)) {
			return nil
		}
	}
	hessian := mat.NewSymDense(dim, nil)
	for i := range dim {
		for j := range i + 1 {
			// Each entry was measured twice. The longer step has less rounding error.
			a, b := steps[i]*steps[i], steps[j]*steps[j]
			hessian.SetSym(i, j, (a*rows.At(i, j)+b*rows.At(j, i))/(a+b))
		}
	}
	return hessian
}

// whiten adds to the frame the mixing that makes the Hessian the identity, up to signs.
// One measurement resolves only so wide a range of curvatures, so it may take a second.
func (s *search) whiten() {
	const resolution = 1e-7
	dim := len(s.edge)
	for pass := 0; pass < 2 && dim <= maxDenseDim; pass++ {
		var eigen mat.EigenSym
		if hessian := s.hessian(s.differenceStep()); hessian == nil || !eigen.Factorize(hessian, true) {
			return
		}
		var vectors, change mat.Dense
		eigen.VectorsTo(&vectors)
		values, stretched := eigen.Values(nil), mat.NewDense(dim, dim, nil)
		stretched.Apply(func(_, j int, v float64) float64 {
			return v / math.Sqrt(max(math.Abs(values[j]), resolution))
		}, &vectors)
		change.Mul(stretched, vectors.T())
		s.frame.extend(&change)

		// The eigenvalues ascend. After the first pass all but the unresolved ones are near 1.
		if pass == 0 || values[0] < 0.5 {
			s.frame.setWeakest(mat.Col(nil, 0, &vectors))
		}
		if !slices.ContainsFunc(values, func(v float64) bool { return math.Abs(v) < 100*resolution }) {
			return
		}
	}
}

func (f *frame) setWeakest(step []float64) {
	var mixed mat.VecDense
	mixed.MulVec(f.mix, mat.NewVecDense(len(step), step))
	f.stretch = mixed.Norm(2)
	f.weakest = floats.MulTo(step, f.scale, mixed.RawVector().Data)
}
