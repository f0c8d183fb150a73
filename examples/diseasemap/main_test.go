package main

import (
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestTheMapIsNearerTheTruthThanTheCountsAre(t *testing.T) {
	if testing.Short() {
		t.Skip("a whole fit takes minutes under an emulator")
	}
	var out strings.Builder
	picture := filepath.Join(t.TempDir(), "map.png")
	require.NoError(t, run(t.Context(), &out, picture))
	_, figures, _ := strings.Cut(out.String(), "RMS error of the risks: ")
	var raw, smoothed, covered, districts float64
	_, err := fmt.Sscanf(figures, "raw %f, BYM2 %f\n94%% intervals hold the truth in %f of %f", &raw, &smoothed, &covered, &districts)
	require.NoError(t, err)
	assert.Less(t, smoothed, raw/2)
	assert.Greater(t, distuv.Binomial{N: districts, P: 0.94}.CDF(covered), 0.001)

	file, err := os.Open(picture)
	require.NoError(t, err)
	defer file.Close()
	_, err = png.Decode(file)
	assert.NoError(t, err)
}
