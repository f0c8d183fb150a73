package mixing

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Entry is a draw and its place among the pooled draws.
type Entry struct {
	Value float64
	Place uint32
	key   uint32 // the value, coarsely, while sorting
}

const (
	maxDigitBits   = 11
	insertionLimit = 32
	// maxRefinements bounds the passes over values that span many orders of
	// magnitude, before a comparison sort takes over.
	maxRefinements = 3
	// sampleStride spaces the draws from which the edge of the tail is guessed.
	sampleStride = 16
)

// Sorter sorts finite draws in about linear time. It cuts their range into many
// more cells than there are draws, radix-sorts by cell in two passes, and then
// sorts each cell that holds several draws.
type Sorter struct {
	entries, spare []Entry
	counts         [2][1 << maxDigitBits]uint32
}

func (s *Sorter) resize(n int) {
	if len(s.entries) != n {
		s.entries = make([]Entry, n)
		s.spare = make([]Entry, n)
	}
}

// Sort returns the values in increasing order. The result is valid until the
// next call.
func (s *Sorter) Sort(values []float64) []Entry {
	s.resize(len(values))
	for i, v := range values {
		s.entries[i] = Entry{Value: v, Place: uint32(i)}
	}
	s.refine(s.entries, maxRefinements)
	return s.entries
}

func (s *Sorter) refine(entries []Entry, passesLeft int) {
	if len(entries) <= insertionLimit {
		insertionSort(entries)
		return
	}
	low, high := valueRange(entries)
	if low == high {
		return
	}
	digitBits := min(bits.Len(uint(len(entries)))-2, maxDigitBits)
	cellsPerUnit := float64(int(1)<<(2*digitBits)-1) / (high - low)
	if passesLeft == 0 || cellsPerUnit == 0 || !vec.Finite(cellsPerUnit) {
		slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Value, b.Value) })
		return
	}
	s.sortByCell(entries, low, cellsPerUnit, uint(digitBits))
	for i := 1; i < len(entries); i++ {
		if entries[i].key != entries[i-1].key {
			continue
		}
		first := i - 1
		for i < len(entries) && entries[i].key == entries[first].key {
			i++
		}
		s.refine(entries[first:i], passesLeft-1)
	}
}

func (s *Sorter) sortByCell(entries []Entry, origin, cellsPerUnit float64, digitBits uint) {
	const bound = 1<<maxDigitBits - 1 // masking by it spares bounds checks
	digitBits &= 31
	mask := (uint32(1)<<digitBits - 1) & bound
	low, high := &s.counts[0], &s.counts[1]
	clear(low[:mask+1])
	clear(high[:mask+1])
	for i := range entries {
		key := uint32(int32((entries[i].Value - origin) * cellsPerUnit))
		entries[i].key = key
		low[key&mask]++
		high[key>>digitBits&bound]++
	}
	var lowStart, highStart uint32
	for d := range mask + 1 {
		low[d], lowStart = lowStart, lowStart+low[d]
		high[d], highStart = highStart, highStart+high[d]
	}
	spare := s.spare[:len(entries)]
	for _, e := range entries {
		next := &low[e.key&mask]
		spare[*next] = e
		*next++
	}
	for _, e := range spare {
		next := &high[e.key>>digitBits&bound]
		entries[*next] = e
		*next++
	}
}

// valueRange uses plain comparisons: they are well predicted, and much cheaper
// than min and max, which must handle NaN.
func valueRange(entries []Entry) (low, high float64) {
	low, high = entries[0].Value, entries[0].Value
	for _, e := range entries {
		if e.Value < low {
			low = e.Value
		} else if e.Value > high {
			high = e.Value
		}
	}
	return low, high
}

func insertionSort(entries []Entry) {
	for i, e := range entries {
		for ; i > 0 && entries[i-1].Value > e.Value; i-- {
			entries[i] = entries[i-1]
		}
		entries[i] = e
	}
}

// Lowest returns at least count of the lowest values, in order. It sorts only
// those under a limit, guessed from a sample with about three sds to spare.
func (s *Sorter) Lowest(values []float64, count int) []Entry {
	s.resize(len(values))
	entries := s.entries
	sample := entries[:len(values)/sampleStride]
	for i := range sample {
		sample[i].Value = values[i*sampleStride]
	}
	s.refine(sample, maxRefinements)
	limit, expected := math.Inf(1), float64(count)/sampleStride
	if rank := int(expected + 3*math.Sqrt(expected)); rank < len(sample) {
		limit = sample[rank].Value
	}
	for ; ; limit = math.Inf(1) {
		kept := 0
		for i, v := range values {
			entries[kept].Value, entries[kept].Place = v, uint32(i)
			if v <= limit {
				kept++
			}
		}
		if kept >= count {
			s.refine(entries[:kept], maxRefinements)
			return entries[:kept]
		}
	}
}
