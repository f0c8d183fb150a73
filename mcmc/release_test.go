package mcmc_test

import (
	"archive/zip"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// The archive has two runs of schoolsAsWritten by the first release, whose sampler kept
// another state: one of 64 draws a chain, and one that was cancelled in warm-up.
func TestRunsOfTheFirstReleaseGoOn(t *testing.T) {
	archive, err := zip.OpenReader("testdata/first_release.zip")
	require.NoError(t, err)
	defer archive.Close()
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, archive))

	var family mctest.Family
	for _, name := range []string{"finished", "warming"} {
		path := filepath.Join(folder, name)
		old, err := store.Open(path)
		require.NoError(t, err)
		before, err := old.Load()
		require.NoError(t, err)
		require.NoError(t, old.Verify())
		options, err := mcmc.OptionsOf(old)
		require.NoError(t, err)

		options.Store.MixKernels = true
		for _, options.Draws = range []int{0, 1000, 2000} {
			_, err = mcmc.Resume(t.Context(), schoolsAsWritten(), path, options)
			require.NoError(t, err, name)
		}
		after, err := store.Load(path)
		require.NoError(t, err)
		assert.Equal(t, []int{2000, 2000}, after.Lengths())
		for chain, kept := range drawsOf(t, before, "tau") {
			assert.Equal(t, kept, drawsOf(t, after, "tau")[chain][:len(kept)])
			assert.Greater(t, after.Work()[chain].WarmupIterations, before.Work()[chain].WarmupIterations)
		}
		family.Trace(after, "tau", mctest.Reference{Mean: 3.598, SD: 3.220}) // by quadrature
	}
	assert.NoError(t, family.Err())
}
