package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheForecastHoldsWhatHappened(t *testing.T) {
	if testing.Short() {
		t.Skip("a whole fit takes minutes under an emulator")
	}
	var out strings.Builder
	picture := filepath.Join(t.TempDir(), "structural.svg")
	require.NoError(t, run(t.Context(), &out, picture))
	assert.FileExists(t, picture)
	_, table, _ := strings.Cut(out.String(), "actual\n")
	require.Equal(t, 12, strings.Count(table, "\n"))
	for line := range strings.Lines(table) {
		var quarter, mean, low, high, actual float64
		_, err := fmt.Sscanf(line, "%f %f %f to %f %f", &quarter, &mean, &low, &high, &actual)
		require.NoError(t, err)
		assert.InDelta(t, mean, actual, high-low, "a 94% interval is 3.8 sd wide")
	}
}
