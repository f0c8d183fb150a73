package cone_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/cone"
)

func Example() {
	p := cone.New([]float64{2, -1})
	p.Narrow([]float64{0, 1})
	fmt.Println(p.Point())
	p.Narrow([]float64{-1, 0})
	fmt.Println(p.Point() == nil)
	// Output:
	// [2 0]
	// true
}

// Dykstra's alternating projections reach the same point, slowly.
func TestProjectionMatchesDykstra(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	vector := func(size int, mean float64) []float64 {
		x := make([]float64, size)
		for i := range x {
			x[i] = mean + r.NormFloat64()
		}
		return x
	}
	for range 50 {
		size := 2 + r.IntN(6)
		want := vector(size, 0)
		p := cone.New(slices.Clone(want))
		var constraints [][]float64
		for range 1 + r.IntN(20) {
			constraints = append(constraints, vector(size, 0.7))
		}
		p.Narrow(constraints[:len(constraints)/2]...)
		p.Narrow(constraints[len(constraints)/2:]...)
		weights := make([]float64, len(constraints))
		for range 20_000 {
			for k, a := range constraints {
				change := max(-weights[k], -floats.Dot(a, want))
				weights[k] += change
				floats.AddScaled(want, change, a)
			}
		}
		got := make([]float64, size)
		copy(got, p.Point())
		require.InDeltaSlice(t, want, got, 1e-6)
	}
}
