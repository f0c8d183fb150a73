package sparse

import (
	"cmp"
	"slices"
)

// order returns the indexes in order of elimination: by degree, with those marked last at the end.
func order(adjacent [][]int32, last []bool) []int32 {
	indexes := make([]int32, len(adjacent))
	for i := range indexes {
		indexes[i] = int32(i)
	}
	rank := func(i int32) int {
		if last != nil && last[i] {
			return len(adjacent) + len(adjacent[i])
		}
		return len(adjacent[i])
	}
	slices.SortStableFunc(indexes, func(a, b int32) int { return cmp.Compare(rank(a), rank(b)) })
	return indexes
}
