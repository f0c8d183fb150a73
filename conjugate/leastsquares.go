package conjugate

import (
	"errors"
	"fmt"
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// ErrRankDeficient is matched by the error from LeastSquares when the data do not determine every
// coefficient. Fit has no such limit.
var ErrRankDeficient = errors.New("conjugate: the design is rank-deficient")

// LeastSquaresOptions adjust LeastSquares.
type LeastSquaresOptions struct {
	// NoIntercept leaves the intercept out.
	NoIntercept bool
}

// A LeastSquaresFit is the result of LeastSquares. With only as many rows as coefficients the
// noise cannot be estimated, and ResidualSD and StandardErrors are NaN.
type LeastSquaresFit struct {
	Coefficients         []float64
	StandardErrors       []float64
	ResidualSumOfSquares float64
	ResidualSD           float64 // with divisor rows - coefficients
}

// LeastSquares returns the coefficients with the smallest sum of squared residuals.
func LeastSquares(x mat.Matrix, y []float64, options LeastSquaresOptions) (*LeastSquaresFit, error) {
	columns, err := checkData(x, y)
	if err != nil {
		return nil, err
	}
	d, err := newDesign(columns, options.NoIntercept)
	if err != nil {
		return nil, err
	}
	size := d.size()
	if len(y) < size {
		return nil, fmt.Errorf("%w: %d rows cannot determine %d coefficients", ErrRankDeficient, len(y), size)
	}
	f := newFactor(size)
	d.feed(f, x, y, 1)
	if j := firstDependent(f); j < size {
		return nil, fmt.Errorf("%w: column %d of x is a linear combination of earlier columns and any intercept",
			ErrRankDeficient, j-d.intercepts)
	}
	residual := f.row(size)[size]
	fit := &LeastSquaresFit{ResidualSumOfSquares: residual * residual, ResidualSD: math.NaN()}
	if fit.Coefficients, err = f.solution(); err != nil {
		return nil, err
	}
	if len(y) > size {
		fit.ResidualSD = residual / math.Sqrt(float64(len(y)-size))
	}
	fit.StandardErrors = columnNorms(f.root())
	floats.Scale(fit.ResidualSD, fit.StandardErrors)
	return fit, nil
}

// firstDependent returns the first column of X that rounding cannot tell from a combination of
// those before it, or the number of columns if there is none. Units play no part.
func firstDependent(f factor) int {
	const smallestInverseCondition = 1e-12
	scaled := f.clone()
	for j, norm := range columnNorms(mat.NewDense(f.size+1, f.size+1, f.data)) {
		for i := 0; i <= j && norm > 0; i++ {
			scaled.row(i)[j] /= norm
		}
	}
	work, indices := make([]float64, 3*f.size), make([]int, f.size)
	return sort.Search(f.size, func(j int) bool {
		leading := scaled.triangle()
		leading.N = j + 1
		return lapack64.Trcon(lapack.MaxColumnSum, leading, work, indices) < smallestInverseCondition
	})
}
