package vec

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAllFiniteIsNotMisledByItsSum(t *testing.T) {
	assert.True(t, AllFinite(nil))
	assert.True(t, AllFinite([]float64{math.MaxFloat64, math.MaxFloat64}))
	assert.False(t, AllFinite([]float64{math.Inf(1), math.Inf(-1)}))
	assert.False(t, AllFinite([]float64{1, math.NaN()}))
}

func TestAllEqual(t *testing.T) {
	assert.True(t, AllEqual(nil))
	assert.True(t, AllEqual([]float64{2, 2}))
	assert.False(t, AllEqual([]float64{2, 2, 3}))
}
