package diagnostics

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// entry is a draw and its place among the pooled draws.
type entry struct {
	value float64
	place uint32
	key   uint32 // the value, coarsely, while sorting
}

const (
	maxDigitBits   = 11
	insertionLimit = 32
	// maxRefinements bounds the passes over values that span many orders of
	// magnitude, before a comparison sort takes over.
	maxRefinements = 3
)

// sorter sorts finite draws in about linear time. It cuts their range into many
// more cells than there are draws, radix-sorts by cell in two passes, and then
// sorts each cell that holds several draws.
type sorter struct {
	entries, spare []entry
	counts         [2][1 << maxDigitBits]uint32
}

// sort returns the values in increasing order. The result is valid until the
// next call.
func (s *sorter) sort(values []float64) []entry {
	if len(s.entries) != len(values) {
		s.entries, s.spare = make([]entry, len(values)), make([]entry, len(values))
	}
	for i, v := range values {
		s.entries[i] = entry{value: v, place: uint32(i)}
	}
	s.refine(s.entries, maxRefinements)
	return s.entries
}

func (s *sorter) refine(entries []entry, passesLeft int) {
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
		slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.value, b.value) })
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

func (s *sorter) sortByCell(entries []entry, origin, cellsPerUnit float64, digitBits uint) {
	const bound = 1<<maxDigitBits - 1 // masking by it spares bounds checks
	digitBits &= 31
	mask := (uint32(1)<<digitBits - 1) & bound
	low, high := &s.counts[0], &s.counts[1]
	clear(low[:mask+1])
	clear(high[:mask+1])
	for i := range entries {
		key := uint32(int32((entries[i].value - origin) * cellsPerUnit))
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
func valueRange(entries []entry) (low, high float64) {
	low, high = entries[0].value, entries[0].value
	for _, e := range entries {
		if e.value < low {
			low = e.value
		} else if e.value > high {
			high = e.value
		}
	}
	return low, high
}

func insertionSort(entries []entry) {
	for i, e := range entries {
		for ; i > 0 && entries[i-1].value > e.value; i-- {
			entries[i] = entries[i-1]
		}
		entries[i] = e
	}
}
