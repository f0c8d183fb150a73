package gp

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/model"
)

const (
	hilbertSpace = "HilbertSpace"
	mostSines    = 1 << 16
)

// Side is the extent of an approximate process along one column of the points.
type Side struct {
	// The process is held at its mean at Lower and Upper. Leave two length scales between them
	// and every point, fitted or predicted.
	Lower, Upper float64
	// Size is the number of sines. Take 3 for each length scale between Lower and Upper, or
	// 1.5 for a [SquaredExponential].
	Size int
}

// HilbertSpace approximates the process inside a box by a weighted sum of sines (Solin and
// Särkkä 2020), so that a gradient takes time linear in the points. Give one Side for each column.
// It declares a standard normal parameter with the given name, with an element for each combination
// of the sides' sines, and returns the process as a function of any points in the box.
//
// The kernel must be a [SquaredExponential], a Matérn, or sums and scalings of those.
func (p Process) HilbertSpace(m *model.Model, name string, sides ...Side) func(x Expr) Expr {
	sides = slices.Clone(sides)
	weights, spectrum := Expr{}, p.Kernel.checked().logSpectrum
	frequencies, err := eigenfrequencies(sides)
	switch {
	case m == nil:
		err = errNoModel
	case spectrum == nil:
		err = errors.New("the kernel has no spectral density; use sums of SquaredExponential and Matérn kernels, and basis.Fourier for a season")
	}
	if err != nil {
		weights = refuse(hilbertSpace, err)
	} else {
		z := m.Param(name, dist.Normal(0, 1), model.Size(frequencies.Shape()[0]))
		weights = spectrum(frequencies).Exp().Sqrt().Mul(z) // the root of a variance marks z as non-centred
	}
	return func(x Expr) Expr {
		if weights.Err() != nil {
			return weights
		}
		return p.mean(x).Add(eigenfunctions(inBox(x, sides), sides, frequencies).MatMul(weights))
	}
}

// eigenfrequencies returns π·j/width for each side, with a row for each combination of j from 1.
func eigenfrequencies(sides []Side) (Expr, error) {
	if len(sides) == 0 {
		return Expr{}, errors.New("needs a Side for each column of the points")
	}
	count := 1
	for _, s := range sides {
		switch {
		case !(s.Lower < s.Upper) || !vec.Finite(s.Upper-s.Lower):
			return Expr{}, fmt.Errorf("a side goes from %v to %v; it must be finite and increase", s.Lower, s.Upper)
		case s.Size < 1 || s.Size > mostSines/count:
			return Expr{}, fmt.Errorf("each Size must be at least 1, and their product at most %d", mostSines)
		}
		count *= s.Size
	}
	frequencies := make([]float64, count*len(sides))
	for row := range count {
		rest := row
		for c, s := range slices.Backward(sides) {
			frequencies[row*len(sides)+c] = math.Pi * float64(rest%s.Size+1) / (s.Upper - s.Lower)
			rest /= s.Size
		}
	}
	return autodiff.ConstArray(frequencies, count, len(sides)), nil
}

// eigenfunctions returns those of the box's Laplacian: Π √(2/width)·sin(ω·(x − lower)).
func eigenfunctions(x Expr, sides []Side, frequencies Expr) Expr {
	product := autodiff.Const(1)
	for c, s := range sides {
		sines := x.Col(c).Shift(-s.Lower).Outer(frequencies.Col(c)).Sin()
		product = product.Mul(sines.Scale(math.Sqrt(2 / (s.Upper - s.Lower))))
	}
	return product
}

// inBox refuses data outside the box, where the sines would give a mirror image of the process.
func inBox(x Expr, sides []Side) Expr {
	return autodiff.Compose(hilbertSpace, func(args ...Expr) (Expr, error) {
		x := args[0]
		if columns := x.Shape()[1]; columns != len(sides) {
			return x, fmt.Errorf("needs a Side for each column of the points, which have %d, and has %d", columns, len(sides))
		}
		for c, s := range sides {
			if at, v := x.Col(c).Find(func(v float64) bool { return v < s.Lower || v > s.Upper }); at >= 0 {
				return x, fmt.Errorf("row %d has %v, outside the side from %v to %v; fit with a wider one", at, v, s.Lower, s.Upper)
			}
		}
		return x, nil
	}, points(x))
}

// withSpectrum gives a stationary kernel the spectral density of a Matérn of smoothness ν, whose
// limit at ν = ∞ is the squared exponential. In D columns, with s = ‖length·ω‖², it is
//
//	amplitude² · Π length · (4π)^(D/2) · Γ(ν + D/2)/Γ(ν) · (2ν)^ν / (2ν + s)^(ν + D/2)
func (k Kernel) withSpectrum(nu float64, amplitude, length Expr) Kernel {
	k.logSpectrum = func(frequencies Expr) Expr {
		if checked := k.variance(frequencies); checked.Err() != nil {
			return checked
		}
		lengths := length.Expand(frequencies.At(0))
		s, half := frequencies.Square().MatMul(lengths.Square()), float64(frequencies.Shape()[1])/2
		logScale := amplitude.Square().Log().Add(lengths.Log().Sum()).Shift(half * math.Log(2*math.Pi))
		if math.IsInf(nu, 1) {
			return logScale.Sub(s.Scale(0.5))
		}
		logRatio := math.Log(math.Gamma(nu+half)/math.Gamma(nu)) - half*math.Log(nu)
		return logScale.Shift(logRatio).Sub(s.Scale(0.5 / nu).Log1p().Scale(nu + half))
	}
	return k
}
