package root_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/root"
)

func of(f func(y float64) float64) root.System {
	return root.System{Residual: func(y []float64) []float64 { return []float64{f(y[0])} }}
}

func Example() {
	y, _ := of(func(y float64) float64 { return y*y - 2 }).Find([]float64{1}, 1e-10, 100)
	fmt.Printf("%.12f\n", y[0])
	// Output: 1.414213562373
}

func TestRosenbrocksValley(t *testing.T) {
	system := root.System{Residual: func(y []float64) []float64 { return []float64{10 * (y[1] - y[0]*y[0]), 1 - y[0]} }}
	y, inverse := system.Find([]float64{-1.2, 1}, 1e-12, 100)
	assert.InDeltaSlice(t, []float64{1, 1}, y, 1e-14)
	assert.InDeltaSlice(t, []float64{0, -1, 0.1, -2}, inverse, 1e-9)
}

func TestStartsFromWhichNewtonsMethodFails(t *testing.T) {
	y, _ := of(math.Atan).Find([]float64{10}, 1e-12, 100)
	assert.InDeltaSlice(t, []float64{0}, y, 1e-12, "overshooting")
	y, _ = of(math.Log).Find([]float64{30}, 1e-12, 100)
	assert.InDeltaSlice(t, []float64{1}, y, 1e-12, "leaving the domain")
}

func TestNoRootIsNil(t *testing.T) {
	for _, f := range []func(float64) float64{math.Cosh, func(float64) float64 { return math.NaN() }} {
		y, _ := of(f).Find([]float64{1}, 1e-6, 100)
		assert.Nil(t, y)
	}
}
