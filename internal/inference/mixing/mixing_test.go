package mixing

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// walk returns a random walk whose values are of order 1.
func walk(n int) []float64 {
	r, x := rand.New(rand.NewPCG(1, 0)), make([]float64, n)
	for i := 1; i < n; i++ {
		x[i] = x[i-1] + r.NormFloat64()/math.Sqrt(float64(n))
	}
	return x
}

func TestFFTAgreesWithDotProducts(t *testing.T) {
	for _, n := range []int{4, 64, 65, 300} {
		s := NewSplit([]int{n, n})
		a := autocovariance{split: &s, series: walk(2 * n)}
		direct := make([]float64, s.Length)
		for lag := range direct {
			direct[lag] = a.at(lag)
		}
		require.Nil(t, a.all)
		for range 2 { // the second time with used buffers
			a.transform()
			assert.InDeltaSlice(t, direct, a.all, 1e-12)
		}
	}
}

func TestSorterAgreesWithTheStandardLibrary(t *testing.T) {
	var s Sorter
	rapid.Check(t, func(t *rapid.T) {
		// Clusters of every width, from exact ties to the whole range of float64.
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		var values []float64
		for range rapid.IntRange(1, 8).Draw(t, "clusters") {
			centre, width := rapid.Float64().Draw(t, "centre"), rapid.Float64().Draw(t, "width")
			for range rapid.IntRange(1, 300).Draw(t, "count") {
				values = append(values, centre/2+width/2*rng.Float64())
			}
		}
		var got, atPlaces []float64
		places := map[uint32]bool{}
		for _, e := range s.Sort(values) {
			got, atPlaces, places[e.Place] = append(got, e.Value), append(atPlaces, values[e.Place]), true
		}
		require.Equal(t, slices.Sorted(slices.Values(values)), got)
		require.Equal(t, got, atPlaces)
		require.Len(t, places, len(values))
	})
}

func TestDescribingAColumnAllocatesNothing(t *testing.T) {
	draws := walk(1002)
	a := NewAnalyser(NewPlan([]int{501, 501}))
	assert.Zero(t, testing.AllocsPerRun(3, func() { a.Describe(draws) }))
}

func TestDistantLagsComeFromTheFFT(t *testing.T) {
	const half = 2000
	s := NewSplit([]int{2 * half})
	x := walk(2 * half)
	a := autocovariance{split: &s, series: x}
	for _, lag := range []int{1, 1500, 1999} {
		want := 0.0
		for i := range half - lag {
			want += (x[i]*x[i+lag] + x[half+i]*x[half+i+lag]) / (2 * half)
		}
		assert.InDelta(t, want, a.at(lag), 1e-12)
		assert.Equal(t, lag > 1, a.all != nil)
	}
}

func TestSelectionFindsTheLowestInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, rng := rapid.IntRange(20, 3000).Draw(t, "draws"), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		offset, grain := rapid.Float64Range(-5, 5).Draw(t, "offset"), rapid.Float64Range(1, 1e3).Draw(t, "grain")
		values := make([]float64, n)
		for i := range values {
			if values[i] = math.Round(grain*rng.NormFloat64()) / grain; i%sampleStride == 0 {
				values[i] += offset // misleads the guess at the limit
			}
		}
		count := rapid.IntRange(1, n/5+1).Draw(t, "count")
		low := new(Sorter).Lowest(values, count)
		for i, want := range slices.Sorted(slices.Values(values))[:count] {
			require.Equal(t, want, values[low[i].Place])
		}
	})
}
