package gp

import (
	"errors"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// Expr is an expression of package autodiff.
type Expr = autodiff.Expr

// Arg is what a kernel takes as an argument: an Expr, a number or a slice.
type Arg = autodiff.Operand

// Kernel is a covariance function k(x, y). The zero Kernel is a mistake.
type Kernel struct {
	// Both take matrices with a row for each point. same says that x and y are
	// one set of points, which matters only to white noise.
	between  func(x, y Expr, same bool) Expr
	variance func(x Expr) Expr
	// logSpectrum is the log spectral density at each row of frequencies, or nil if there is none.
	logSpectrum func(frequencies Expr) Expr
}

// Covariance returns the matrix of covariances among the points x.
func (k Kernel) Covariance(x Expr) Expr {
	x = points(x)
	return k.checked().between(x, x, true)
}

// Cross returns the covariances between two sets of points, with a row for each
// of x and a column for each of y.
func (k Kernel) Cross(x, y Expr) Expr {
	x = points(x)
	return k.checked().between(x, pointsLike(y, x), false)
}

// Variance returns the diagonal of [Kernel.Covariance], without computing the rest.
func (k Kernel) Variance(x Expr) Expr { return k.checked().variance(points(x)) }

// Add returns k + other, the kernel of the sum of two independent processes.
func (k Kernel) Add(other Kernel) Kernel {
	k, other = k.checked(), other.checked()
	sum := combine(Expr.Add, k, other)
	if k.logSpectrum != nil && other.logSpectrum != nil {
		sum.logSpectrum = func(w Expr) Expr { return k.logSpectrum(w).LogAddExp(other.logSpectrum(w)) }
	}
	return sum
}

// Mul returns k·other.
func (k Kernel) Mul(other Kernel) Kernel { return combine(Expr.Mul, k.checked(), other.checked()) }

// Scale returns amplitude²·k, the kernel of the process times amplitude.
func (k Kernel) Scale(amplitude Expr) Kernel { return k.checked().scaled("Scale", amplitude) }

// Columns returns the kernel that sees only the given columns of the points.
func (k Kernel) Columns(columns ...int) Kernel {
	if len(columns) == 0 {
		return failedKernel("Columns", errors.New("needs at least one column"))
	}
	k, columns = k.checked(), slices.Clone(columns)
	pick := func(x Expr) Expr {
		picked := make([]Expr, len(columns))
		for i, j := range columns {
			picked[i] = x.Col(j)
		}
		return autodiff.StackCols(picked...)
	}
	return Kernel{
		between:  func(x, y Expr, same bool) Expr { return k.between(pick(x), pick(y), same) },
		variance: func(x Expr) Expr { return k.variance(pick(x)) },
	}
}

func combine(op func(a, b Expr) Expr, a, b Kernel) Kernel {
	return Kernel{
		between:  func(x, y Expr, same bool) Expr { return op(a.between(x, y, same), b.between(x, y, same)) },
		variance: func(x Expr) Expr { return op(a.variance(x), b.variance(x)) },
	}
}

func (k Kernel) scaled(name string, amplitude Expr) Kernel {
	factor := argument{name: "the amplitude", mayBeZero: true}.check(name, amplitude).Square()
	scaled := Kernel{
		between:  func(x, y Expr, same bool) Expr { return k.between(x, y, same).Mul(factor) },
		variance: func(x Expr) Expr { return k.variance(x).Mul(factor) },
	}
	if k.logSpectrum != nil {
		scaled.logSpectrum = func(w Expr) Expr { return k.logSpectrum(w).Add(factor.Log()) }
	}
	return scaled
}

func (k Kernel) checked() Kernel {
	if k.between == nil {
		return failedKernel("gp", errors.New("a kernel was used before it was given a value"))
	}
	return k
}

func failedKernel(name string, err error) Kernel {
	mistake := refuse(name, err)
	return Kernel{
		between:     func(Expr, Expr, bool) Expr { return mistake },
		variance:    func(Expr) Expr { return mistake },
		logSpectrum: func(Expr) Expr { return mistake },
	}
}
