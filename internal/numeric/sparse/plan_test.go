package sparse

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnalyseGivesUpOnlyPastTheBudget(t *testing.T) {
	for _, s := range smallShapes() {
		cost := s.analyse().Cost()
		require.NotNil(t, Analyse(s.n, s.rows, s.cols, nil, cost), s.name)
		require.Nil(t, Analyse(s.n, s.rows, s.cols, nil, 0.99*cost), s.name)
	}
}

func TestEmptyMatrixHasDeterminantOne(t *testing.T) {
	f := Analyse(0, nil, nil, nil, math.Inf(1)).NewFactor()
	halfLogDet, pivot := f.Factorise()
	require.Zero(t, halfLogDet)
	require.Equal(t, 1.0, pivot)
}

func TestStorageAndWorkAreLinearInGroupsAndSteps(t *testing.T) {
	for name, build := range map[string]func(n int) *pattern{
		"slopes":   func(n int) *pattern { return blocks(n, 2).bordered(3) },
		"nested":   func(n int) *pattern { return nested(n, n/20).bordered(3) },
		"walk":     func(n int) *pattern { return band(n, 1).bordered(2) },
		"seasonal": func(n int) *pattern { return coupled(n, 11).bordered(2) },
	} {
		small, large := build(1000).analyse(), build(10_000).analyse()
		require.Less(t, large.Size(), 11*small.Size(), name)
		require.Less(t, large.Cost()-memoryCost(large.Size()), 11*(small.Cost()-memoryCost(small.Size())), name)
	}
}

// A caller can then fill the slots of all groups with one vector operation.
func TestConsecutiveGroupsHaveConsecutiveSlots(t *testing.T) {
	const groups = 50
	plan := blocks(groups, 2).bordered(3).analyse()
	for g := range groups {
		for k := range 2 {
			require.Equal(t, plan.Place(k)+g, plan.Place(2*g+k))
			require.Equal(t, plan.Slot(k, 2*groups)+g, plan.Slot(2*g+k, 2*groups))
		}
		require.Equal(t, plan.Slot(0, 1)+g, plan.Slot(2*g, 2*g+1))
	}
}
