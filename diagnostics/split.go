package diagnostics

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// minChainDraws is the least that gives each half of a chain a variance.
const minChainDraws = 4

// split locates equally long half-chains in a slice of pooled draws.
type split struct {
	total  int   // pooled draws, including those in no half
	length int   // draws in a half
	starts []int // where each half begins; a chain's two halves are adjacent
	chains []int // the chains that take part
}

// newSplit takes from the end of each chain as many draws as the shortest has,
// and drops the middle one if they are odd. A chain that is tiny beside the
// longest would discard most of the evidence, and is left out.
func newSplit(lengths []int) split {
	var s split
	longest := 0
	for _, n := range lengths {
		longest = max(longest, n)
	}
	enough, common := max(minChainDraws, longest/10), longest
	for c, n := range lengths {
		if n >= enough {
			s.chains = append(s.chains, c)
			common = min(common, n)
		}
	}
	s.length = common / 2
	for _, n := range lengths {
		s.total += n
		if n >= enough {
			s.starts = append(s.starts, s.total-common, s.total-s.length)
		}
	}
	return s
}

// size is the number of draws in all halves together.
func (s *split) size() int { return s.length * len(s.starts) }

func (s *split) half(pooled []float64, k int) []float64 {
	return pooled[s.starts[k]:][:s.length]
}

// chain returns the draws that the k-th chain taking part contributes.
func (s *split) chain(pooled []float64, k int) []float64 {
	return pooled[s.starts[2*k] : s.starts[2*k+1]+s.length]
}

// whyUndefined says why finite draws have no R-hat or ESS, or returns nil.
func (s *split) whyUndefined(pooled []float64) error {
	if len(s.starts) == 0 {
		return ErrTooFewDraws
	}
	reason := ErrConstant
	for k, start := range s.starts {
		if !vec.AllEqual(s.half(pooled, k)) {
			return nil
		}
		if pooled[start] != pooled[s.starts[0]] {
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
func (s *split) centre(pooled []float64) spread {
	n := float64(s.length)
	var squares, grandMean, between float64
	for k := range s.starts {
		half := s.half(pooled, k)
		mean := vec.Sum(half) / n
		vec.Affine(half, 1, half, -mean)
		squares += vec.Dot(half, half)

		step := mean - grandMean // Welford's update
		grandMean += step / float64(k+1)
		between += step * (mean - grandMean)
	}
	return spread{within: squares / float64(s.size()), between: between / float64(len(s.starts)-1), length: n}
}

// unbiasedWithin is W, the mean of the halves' variances with divisor n-1.
func (v spread) unbiasedWithin() float64 { return v.within * v.length / (v.length - 1) }

// pooled estimates the posterior variance: (n-1)/n·W + B/n.
func (v spread) pooled() float64 { return v.within + v.between }

func (v spread) rHat() float64 { return math.Sqrt(v.pooled() / v.unbiasedWithin()) }

// deviations sets dst to (x - mean)/unit, where unit is a power of two near the
// largest |x|. So the fourth powers of the result neither overflow nor vanish.
// x must be finite and not empty.
func deviations(dst, x []float64, largest float64) (mean, unit float64) {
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

func largestMagnitude(x []float64) float64 {
	return max(-slices.Min(x), slices.Max(x))
}
