package mixing

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// MinChainDraws is the least that gives each half of a chain a variance.
const MinChainDraws = 4

// Split locates equally long half-chains in a slice of pooled draws.
type Split struct {
	Total  int   // pooled draws, including those in no half
	Length int   // draws in a half
	Starts []int // where each half begins; a chain's two halves are adjacent
	Chains []int // the chains that take part
}

// NewSplit takes from the end of each chain as many draws as the shortest has,
// and drops the middle one if they are odd. A chain that is tiny beside the
// longest would discard most of the evidence, and is left out.
func NewSplit(lengths []int) Split {
	var s Split
	longest := 0
	for _, n := range lengths {
		longest = max(longest, n)
	}
	enough, common := max(MinChainDraws, longest/10), longest
	for c, n := range lengths {
		if n >= enough {
			s.Chains = append(s.Chains, c)
			common = min(common, n)
		}
	}
	s.Length = common / 2
	for _, n := range lengths {
		s.Total += n
		if n >= enough {
			s.Starts = append(s.Starts, s.Total-common, s.Total-s.Length)
		}
	}
	return s
}

// Size is the number of draws in all halves together.
func (s *Split) Size() int { return s.Length * len(s.Starts) }

func (s *Split) half(pooled []float64, k int) []float64 {
	return pooled[s.Starts[k]:][:s.Length]
}

// chain returns the draws that the k-th chain taking part contributes.
func (s *Split) chain(pooled []float64, k int) []float64 {
	return pooled[s.Starts[2*k] : s.Starts[2*k+1]+s.Length]
}

// WhyUndefined says why finite draws have no R-hat or ESS, or returns nil.
func (s *Split) WhyUndefined(pooled []float64) error {
	if len(s.Starts) == 0 {
		return ErrTooFewDraws
	}
	reason := ErrConstant
	for k, start := range s.Starts {
		if !vec.AllEqual(s.half(pooled, k)) {
			return nil
		}
		if pooled[start] != pooled[s.Starts[0]] {
			reason = ErrFrozen
		}
	}
	return reason
}

// spread is the variation of a series within and between half-chains.
type spread struct {
	within  float64 // mean of the halves' variances, with divisor n
	between float64 // variance of the halves' means, with divisor m-1
	length  float64 // n
}

// centre subtracts from each half its own mean, in place.
func (s *Split) centre(pooled []float64) spread {
	n := float64(s.Length)
	var squares, grandMean, between float64
	for k := range s.Starts {
		half := s.half(pooled, k)
		mean := vec.Sum(half) / n
		vec.Affine(half, 1, half, -mean)
		squares += vec.Dot(half, half)

		step := mean - grandMean // Welford's update
		grandMean += step / float64(k+1)
		between += step * (mean - grandMean)
	}
	return spread{within: squares / float64(s.Size()), between: between / float64(len(s.Starts)-1), length: n}
}

// unbiasedWithin is W, the mean of the halves' variances with divisor n-1.
func (v spread) unbiasedWithin() float64 { return v.within * v.length / (v.length - 1) }

// pooled estimates the posterior variance: (n-1)/n·W + B/n.
func (v spread) pooled() float64 { return v.within + v.between }

func (v spread) rHat() float64 { return math.Sqrt(v.pooled() / v.unbiasedWithin()) }

// Deviations sets dst to (x - mean)/unit, where unit is a power of two near the
// largest |x|. So the fourth powers of the result neither overflow nor vanish.
// x must be finite and not empty.
func Deviations(dst, x []float64, largest float64) (mean, unit float64) {
	_, exponent := math.Frexp(largest)
	unit = math.Ldexp(1, min(max(exponent, -1000), 1000))
	// Measuring from the first draw keeps the digits of a spread that is tiny
	// beside the mean, and makes the mean of a constant exact.
	origin := x[0] / unit
	vec.Affine(dst, 1/unit, x, -origin)
	offset := vec.Sum(dst) / float64(len(x))
	vec.Affine(dst, 1, dst, -offset)
	return (origin + offset) * unit, unit
}

// LargestMagnitude returns the largest |x|.
func LargestMagnitude(x []float64) float64 {
	return max(-slices.Min(x), slices.Max(x))
}
