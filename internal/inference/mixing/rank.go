package mixing

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/mathext"
)

// normalScores tabulates invPhi((r - 3/8) / (n + 1/4)) for r = 1, 1.5, ..., n.
// Ties share their mean rank, so sorted draws i to j have the score at i+j.
type normalScores []float64

func newNormalScores(n int) normalScores {
	scores := make(normalScores, max(0, 2*n-1))
	for i := range n - 1 {
		z := mathext.NormalQuantile((float64(i)/2 + 1 - 0.375) / (float64(n) + 0.25))
		scores[i], scores[len(scores)-1-i] = z, -z
	}
	return scores
}

// assign writes each draw's score to its place in dst.
func (scores normalScores) assign(dst []float64, sorted []Entry) {
	for i := 0; i < len(sorted); i++ {
		first := i
		for i+1 < len(sorted) && sorted[i+1].Value == sorted[first].Value {
			i++
		}
		z := scores[first+i]
		dst[sorted[i].Place] = z
		for k := first; k < i; k++ {
			dst[sorted[k].Place] = z
		}
	}
}

// fold fills dst with the distances from their median of an even number of
// sorted draws, in increasing order. The distances fall and then rise, so this
// is a merge from both ends, not another sort.
func fold(dst, sorted []Entry) {
	n := len(sorted)
	median := sorted[n/2-1].Value/2 + sorted[n/2].Value/2
	left, right := 0, n-1
	for i := n - 1; i >= 0; i-- {
		// Magnitudes order as their bits do, which lets the choice, a coin
		// toss, be made without a branch.
		const magnitude = 1<<63 - 1
		below := math.Float64bits(sorted[left].Value-median) & magnitude
		above := math.Float64bits(sorted[right].Value-median) & magnitude
		takeLeft := int((above - below) >> 63)
		from := right + (left-right)&-takeLeft
		dst[i] = Entry{Value: math.Float64frombits(max(below, above)), Place: sorted[from].Place}
		left += takeLeft
		right -= 1 - takeLeft
	}
}

// quantile interpolates linearly among two or more sorted draws (R's type 7).
// Among ties the last bit decides which draws lie below it, so it rounds as
// SciPy does: the conversions forbid fused multiply-adds.
func quantile(sorted []Entry, p float64) float64 {
	position := float64(float64(len(sorted))*p) + (1 - p)
	k := min(max(int(position), 1), len(sorted)-1)
	weight := position - float64(k)
	return float64((1-weight)*sorted[k-1].Value) + float64(weight*sorted[k].Value)
}

// Narrowest returns the first shortest interval from a sorted draw to the one
// floor(mass·n) places after it.
func Narrowest(sorted []Entry, mass float64) (low, high float64) {
	span := min(int(mass*float64(len(sorted))), len(sorted)-1)
	low, high = sorted[0].Value, sorted[span].Value
	for i, e := range sorted[span:] {
		if e.Value-sorted[i].Value < high-low {
			low, high = sorted[i].Value, e.Value
		}
	}
	return low, high
}

// CountUpTo returns how many of the sorted draws are at most limit.
func CountUpTo(sorted []Entry, limit float64) int {
	return sort.Search(len(sorted), func(i int) bool { return sorted[i].Value > limit })
}
