package hmc

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
)

func TestEigenvaluesMatchGonum(t *testing.T) {
	var d decomposer
	rapid.Check(t, func(t *rapid.T) {
		random := stream.New(rapid.Uint64().Draw(t, "seed"), 0)
		n := rapid.IntRange(1, 50).Draw(t, "n")
		rank := rapid.IntRange(0, 2*n).Draw(t, "rank")
		grading := rapid.SampledFrom([]float64{0, 5, 40}).Draw(t, "grading")
		size := rapid.SampledFrom([]float64{1e-200, 1, 1e200}).Draw(t, "size")

		// Low ranks repeat an eigenvalue, and zeros split the matrix into blocks.
		a := mat.NewSymDense(n, nil)
		for range rank {
			v := mat.NewVecDense(n, nil)
			for i := range n {
				v.SetVec(i, float64(random.IntN(2))*random.NormFloat64()*math.Exp(-grading*float64(i*7%n)/float64(n)))
			}
			a.SymRankOne(a, 1, v)
		}
		var m, vectors matrix
		m.reset(n, n)
		for j := range n {
			a.SetSym(j, j, a.At(j, j)+1e-9)
			for i := range n {
				m.column(j)[i] = size * a.At(i, j)
			}
		}
		values := make([]float64, n)
		require.True(t, d.decompose(&vectors, values, &m))

		var want mat.EigenSym
		require.True(t, want.Factorize(a, false))
		tolerance := 1e-13 * want.Values(nil)[n-1]
		rebuilt := mat.NewSymDense(n, nil)
		for j, value := range want.Values(nil) {
			require.InDelta(t, value, values[j]/size, tolerance)
			v := mat.NewVecDense(n, vectors.column(j)[:n])
			require.InDelta(t, 1, mat.Dot(v, v), 1e-13)
			rebuilt.SymRankOne(rebuilt, value, v)
		}
		rebuilt.ScaleSym(-1, rebuilt)
		rebuilt.AddSym(rebuilt, a)
		require.Less(t, mat.Norm(rebuilt, 2), 2*tolerance)
	})
}
