package conjugate

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

var errOverflow = errors.New("conjugate: the fit overflows; rescale the data")

// A factor is the upper triangle [R c; 0 e] of the QR decomposition of [X y]. The least-squares
// solution is R^-1 c, its covariance per unit of noise is (R'R)^-1, and |e| is the residuals' norm.
type factor struct {
	size int       // coefficients
	data []float64 // size+1 rows of size+1
}

func newFactor(size int) factor { return factor{size, make([]float64, (size+1)*(size+1))} }

func (f factor) clone() factor { return factor{f.size, slices.Clone(f.data)} }

func (f factor) row(i int) []float64 { return f.data[i*(f.size+1) : (i+1)*(f.size+1)] }

// add rotates a row of [X y] into the factor, and overwrites the row.
func (f factor) add(row []float64) {
	for i := range row {
		if row[i] == 0 {
			continue
		}
		top := f.row(i)[i:]
		length := math.Hypot(top[0], row[i])
		blas64.Implementation().Drot(len(top), top, 1, row[i:], 1, top[0]/length, row[i]/length)
	}
}

// triangle returns R.
func (f factor) triangle() blas64.Triangular {
	return blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, N: f.size, Stride: f.size + 1, Data: f.data}
}

// solve overwrites v with R^-1 v.
func (f factor) solve(v []float64) { blas64.Trsv(blas.NoTrans, f.triangle(), vector(v)) }

// solution returns R^-1 c.
func (f factor) solution() ([]float64, error) {
	w := make([]float64, f.size)
	for i := range w {
		w[i] = f.row(i)[f.size]
	}
	f.solve(w)
	if !vec.AllFinite(w) || !vec.AllFinite(f.data) {
		return nil, errOverflow
	}
	return w, nil
}

// spread returns sqrt(v' (R'R)^-1 v), and overwrites v.
func (f factor) spread(v []float64) float64 {
	blas64.Trsv(blas.Trans, f.triangle(), vector(v))
	return floats.Norm(v, 2)
}

// root returns the transpose of R^-1. The outer products of its rows sum to the covariance.
func (f factor) root() *mat.Dense {
	root := mat.NewDense(f.size, f.size, nil)
	for i := range f.size {
		root.Set(i, i, 1)
	}
	blas64.Trsm(blas.Left, blas.Trans, 1, f.triangle(), root.RawMatrix())
	return root
}

func columnNorms(m *mat.Dense) []float64 {
	_, columns := m.Dims()
	norms := make([]float64, columns)
	for j := range norms {
		norms[j] = mat.Norm(m.ColView(j), 2)
	}
	return norms
}

func vector(v []float64) blas64.Vector { return blas64.Vector{N: len(v), Inc: 1, Data: v} }
