package stream_test

import (
	"fmt"
	"slices"
	"sort"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
)

func Example() {
	first, again, other := stream.New(1, 0), stream.New(1, 0), stream.New(1, 1)
	x := first.Float64()
	fmt.Println(x == again.Float64(), x == other.Float64())
	// Output: true false
}

func TestNeighbouringStreamsShareNoValue(t *testing.T) {
	seen := map[uint64]bool{}
	for seed := range uint64(10) {
		for index := range 10 {
			s := stream.New(seed, index)
			for range 100 {
				seen[s.Uint64()] = true
			}
		}
	}
	assert.Len(t, seen, 10*10*100)
}

func TestRestoredStreamContinues(t *testing.T) {
	s := stream.New(7, 3)
	s.NormFloat64()
	state, err := s.MarshalBinary()
	require.NoError(t, err)

	var restored stream.Stream
	require.NoError(t, restored.UnmarshalBinary(state))
	for range 10 {
		assert.Equal(t, s.NormFloat64(), restored.NormFloat64())
	}
	assert.ErrorContains(t, restored.UnmarshalBinary(state[1:]), "15 bytes")
}

// Equal bins test the bulk, and ever finer ones the two tails.
func TestNormalsAndUniformsHaveTheirLaws(t *testing.T) {
	const n = 4_000_000
	edges := []float64{0, 1e-5, 3e-5, 1e-4, 3e-4, 1e-3}
	for i := 1; i < 100; i++ {
		edges = append(edges, float64(i)/200)
	}
	for _, edge := range slices.Backward(slices.Clone(edges)) {
		edges = append(edges, 1-edge)
	}
	s, normals, uniforms := stream.New(1, 0), make([]float64, n), make([]float64, n/10)
	assert.InEpsilon(t, s.Normals(normals), floats.Dot(normals, normals), 1e-10)
	for i, x := range normals {
		normals[i] = distuv.UnitNormal.CDF(x)
	}
	for i := range uniforms {
		uniforms[i] = s.Uniform()
	}
	for _, levels := range [][]float64{normals, uniforms} {
		got, want := make([]float64, len(edges)-1), make([]float64, len(edges)-1)
		for _, level := range levels {
			got[sort.SearchFloat64s(edges, level)-1]++
		}
		for i := range want {
			want[i] = float64(len(levels)) * (edges[i+1] - edges[i])
		}
		assert.Less(t, stat.ChiSquare(got, want), distuv.ChiSquared{K: float64(len(want) - 1)}.Quantile(0.9995))
	}
}

func BenchmarkNormals(b *testing.B) {
	s, dst := stream.New(1, 0), make([]float64, 1000)
	for b.Loop() {
		s.Normals(dst)
	}
}
