package formula

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWarnings(t *testing.T) {
	data := newTable(t, numbers("y", 1, 3, 2, 7, 5, 9), numbers("year", 2020, 2021, 2022, 2020, 2021, 2022),
		words("store", "Kyoto", "Kyoto", "Kyoto", "Nara", "Nara", "Nara"))
	for formula, count := range map[string]int{
		"y ~ (year | store)": 1, "y ~ (year || store)": 1, "y ~ (1 | store) + (0 + year | store)": 1,
		"y ~ (center(year) | store)": 0, "y ~ (0 + year | store)": 0, "y ~ year + (1 | store)": 0,
	} {
		assert.Len(t, build(t, data, formula, "").Warnings, count, formula)
	}

	design := build(t, data, "y ~ (1 | store) + (0 + year | store)", "").Design
	next, err := design.ForPrediction(data, false)
	require.NoError(t, err)
	assert.Empty(t, next.Warnings)
	next, err = design.ForPrediction(newTable(t, numbers("year", 2020, 2020), words("store", "Nara", "kyoto")), false)
	require.NoError(t, err)
	require.Len(t, next.Warnings, 1)
	assert.Contains(t, next.Warnings[0], `store "kyoto" (did you mean "Kyoto"?)`)
}
