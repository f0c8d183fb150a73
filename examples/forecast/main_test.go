package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Four sds hold all of a few dozen calibrated forecasts with probability above 0.99.
func TestForecastsHoldWhatHappened(t *testing.T) {
	past, future := simulateSales()
	summary, intervals, err := forecast(t.Context(), past, future.promotion)
	require.NoError(t, err)
	for name, truth := range map[string]float64{"drift": trueDrift, "lift": trueLift} {
		row, err := summary.Row(name)
		require.NoError(t, err)
		assert.InDelta(t, truth, row.Mean, 4*row.SD, name)
	}
	require.Len(t, intervals, (len(openStores)+1)*futureWeeks)
	for i, v := range intervals {
		assert.InDelta(t, future.sold.At(i/futureWeeks, i%futureWeeks), v.Mean, 4*v.SD, v.Name)
	}
	first, last, unopened := intervals[0], intervals[futureWeeks-1], intervals[len(intervals)-futureWeeks]
	assert.Less(t, first.SD, last.SD, "uncertainty grows with the horizon")
	assert.Less(t, 2*first.SD/first.Mean, unopened.SD/unopened.Mean, "less is known of a new store")
}

func TestPrintsEveryStore(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	assert.Regexp(t, `\nsold\[Kyoto,0\] +0 +\d+ +\d+ to +\d+ +\d+\n`, out.String())
	assert.Contains(t, out.String(), "sold[Uji,3]")
}
