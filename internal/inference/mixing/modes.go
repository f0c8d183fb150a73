package mixing

import (
	"cmp"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// camp is where one chain has settled, for one element.
type camp struct {
	chain    int
	mean, sd float64
}

// separation returns the chains on the low and the high side of a gap that tells
// of two modes: each chain is steady, its halves agreeing, and two neighbours are
// far apart for their widths. Chains that drift along a ridge are not steady.
// It overwrites the draws.
func (s *Split) separation(draws []float64) (low, high []int) {
	Deviations(draws, draws, LargestMagnitude(draws))
	means := make([]float64, len(s.Starts))
	for k := range means {
		means[k] = vec.Sum(s.half(draws, k)) / float64(s.Length)
	}
	s.centre(draws)
	camps := make([]camp, len(s.Chains))
	for k, c := range s.Chains {
		first, second := s.half(draws, 2*k), s.half(draws, 2*k+1)
		sd := math.Sqrt((vec.Dot(first, first) + vec.Dot(second, second)) / float64(2*s.Length))
		if !(math.Abs(means[2*k]-means[2*k+1]) < sd/2) {
			return nil, nil
		}
		camps[k] = camp{c, (means[2*k] + means[2*k+1]) / 2, sd}
	}
	slices.SortFunc(camps, func(a, b camp) int { return cmp.Compare(a.mean, b.mean) })
	split, widest := 0, 2.0
	for k := 1; k < len(camps); k++ {
		if gap := (camps[k].mean - camps[k-1].mean) / (camps[k].sd + camps[k-1].sd); gap > widest {
			split, widest = k, gap
		}
	}
	if split == 0 {
		return nil, nil
	}
	chains := make([]int, len(camps))
	for k, c := range camps {
		chains[k] = c.chain
	}
	return slices.Sorted(slices.Values(chains[:split])), slices.Sorted(slices.Values(chains[split:]))
}
