package lbfgs_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"
)

// The step comes from the two-loop recursion, which shares nothing with the product form.
func TestTheRootFactorsTheInverseHessian(t *testing.T) {
	_, a := start(normal, 1, 1, 1, 1)
	for range 5 { // more than it remembers
		a.Step()
		root, step := a.Root()
		transposed := mat.NewDense(4, 4, nil)
		for j := range 4 {
			unit := make([]float64, 4)
			unit[j] = 1
			root.Mul(transposed.RawRowView(j), unit)
		}
		var product mat.Dense
		product.Product(transposed.T(), transposed, mat.NewVecDense(4, a.Slope))
		assert.InDeltaSlice(t, step, product.RawMatrix().Data, 1e-10)
		assert.InDelta(t, math.Log(mat.Det(transposed)), root.LogDet, 1e-10)
	}
}
