//go:build unix

package cluster

import (
	"context"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/internal/testing/batchtest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/stan"
)

func marked(number int, mark string) batch.Data {
	data := batchtest.Points(number, 50)
	data.Values[mark] = []bool{true}
	return data
}

func locally(t *testing.T, sets map[string]batch.Data, options batch.Options) []batch.Result {
	results, _ := batch.Run(t.Context(), lines, maps.All(sets), t.TempDir(), options) // Each result has its error.
	require.Len(t, results, len(sets))
	return results
}

func TestTwoWorkersGiveTheLocalDraws(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.startWorkers(2, 2)
	r.release()
	sets := maps.Collect(batchtest.Sets(3))
	sets["bad"], sets["improper"] = batch.Data{Values: map[string]any{"x": []int{1, 2}, "y": []int{1, 2, 3}}}, marked(1, "flat")
	for name, options := range map[string]batch.Options{
		"in groups":              {LongFit: time.Hour},
		"a chain at a time":      {LongFit: time.Microsecond},
		"until an ESS, no draws": {LongFit: time.Microsecond, SummariesOnly: true, Sampler: mcmc.Options{Chains: 2, Draws: 200, TargetESS: 2000}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			var last batch.Progress
			watched := options
			watched.Progress = func(p batch.Progress) { last = p }
			got, err := r.Run(t.Context(), Named("lines"), maps.All(sets), dir, watched)
			require.ErrorIs(t, err, batch.ErrFailed)
			batchtest.RequireSame(t, locally(t, sets, batch.Options{Sampler: options.Sampler}), got)
			assert.ErrorContains(t, got[3].Err, `"y"`)
			assert.ErrorIs(t, got[4].Err, mcmc.ErrImproper)
			assert.Equal(t, batch.Progress{Total: 5, Done: 5, Failed: 2}, last)

			u := r.usage(dir)
			assert.Zero(t, u.retried, "bad data is not retried")
			if options.LongFit == time.Hour {
				assert.Zero(t, u.activities[chainActivity])
			} else {
				assert.Equal(t, 4, u.activities[finishActivity])
				assert.GreaterOrEqual(t, u.activities[chainActivity], 4*max(2, 4-options.Sampler.Chains))
			}
		})
	}
}

func TestReruns(t *testing.T) {
	t.Parallel()
	r, dir, options := newRig(t), t.TempDir(), batch.Options{SummariesOnly: true}
	_, err := r.Status(t.Context(), dir)
	require.ErrorIs(t, err, ErrNoBatch)
	_, err = batch.Run(t.Context(), lines, batchtest.Sets(3), dir, options)
	require.NoError(t, err)

	// With no worker a batch waits, and can still be cancelled.
	require.NoError(t, r.Start(t.Context(), Named("lines"), batchtest.Sets(5), dir, options))
	require.ErrorIs(t, r.Start(t.Context(), Named("lines"), batchtest.Sets(5), dir, options), ErrRunning)
	status, err := r.Status(t.Context(), dir)
	require.NoError(t, err)
	assert.Contains(t, status.String(), "waiting for a worker")
	require.NoError(t, r.Cancel(t.Context(), dir))
	_, err = r.wait(dir)
	require.ErrorIs(t, err, context.Canceled)

	r.startWorkers(1, 2)
	_, err = r.Run(t.Context(), Named("lines"), batchtest.Sets(5), dir, options)
	require.NoError(t, err)
	status, err = r.Status(t.Context(), dir)
	require.NoError(t, err)
	assert.Equal(t, "ended; 5 of 5 fits done, 3 of them earlier", status.String())
	copies, _ := filepath.Glob(filepath.Join(dir, ".kurumi-batch", "*", "data"))
	assert.Empty(t, copies)

	changed := map[string]batch.Data{"0": batchtest.Points(9, 50)}
	results, err := r.Run(t.Context(), Named("lines"), maps.All(changed), dir, options)
	require.ErrorIs(t, err, mcmc.ErrMismatch)
	assert.ErrorContains(t, err, `0: the data "x" has changed`)
	assert.Empty(t, results)
	status, err = r.Status(t.Context(), dir)
	require.NoError(t, err)
	assert.ErrorIs(t, status.Stopped, mcmc.ErrMismatch)
}

func TestAFolderIsOneBatchUnderAnyPathAndThroughLinks(t *testing.T) {
	t.Parallel()
	r, home, options := newRig(t), t.TempDir(), batch.Options{SummariesOnly: true, LongFit: time.Microsecond}
	deep := filepath.Join(home, strings.Repeat(strings.Repeat("Köln 京都 ", 10)+"/", 5)) // within macOS's 1,024 bytes
	if runtime.GOOS == "linux" {
		deep = filepath.Join(deep, strings.Repeat("x", 250), strings.Repeat("x", 250), "K\xf6ln\n100%")
	}
	require.NoError(t, os.MkdirAll(deep, 0o777))
	require.NoError(t, os.Symlink(deep, filepath.Join(home, "link")))
	direct, linked := filepath.Join(deep, "new", "fits"), filepath.Join(home, "link", "new", "fits")

	require.NoError(t, r.Start(t.Context(), Named("lines"), batchtest.Sets(1), linked, options))
	require.ErrorIs(t, r.Start(t.Context(), Named("lines"), batchtest.Sets(1), direct, options), ErrRunning)
	require.NoError(t, r.Cancel(t.Context(), direct))

	require.NoError(t, r.Start(t.Context(), Named("lines"), batchtest.Sets(1), direct, options))
	r.startWorkers(1, 2)
	got, err := r.wait(linked)
	require.NoError(t, err)
	batchtest.RequireSame(t, locally(t, maps.Collect(batchtest.Sets(1)), batch.Options{SummariesOnly: true}), got)
	_, err = r.Status(t.Context(), direct+"2")
	assert.ErrorIs(t, err, ErrNoBatch)
}

func TestAFolderThatIsOutOfReachIsReportedAndRetried(t *testing.T) {
	t.Parallel()
	r, dir := newRig(t), filepath.Join(t.TempDir(), "fits")
	require.NoError(t, r.Start(t.Context(), Named("lines"), batchtest.Sets(1), dir, batch.Options{SummariesOnly: true}))
	require.NoError(t, os.Rename(dir, dir+" unmounted"))
	r.startWorkers(1, 1)
	var status Status
	r.until("the failure shows", func() bool {
		status, _ = r.Status(t.Context(), dir)
		return status.Retrying != ""
	})
	assert.Contains(t, status.String(), "every process must have the folder at that path")
	require.NoError(t, os.Rename(dir+" unmounted", dir))
	_, err := r.wait(dir)
	assert.NoError(t, err)
}

func TestAFullHistoryContinuesAsNew(t *testing.T) {
	t.Parallel()
	r, dir := newRig(t), t.TempDir()
	r.startWorkers(1, 2)
	sets := maps.Collect(batchtest.Sets(3))
	options := batch.Options{LongFit: time.Microsecond, SummariesOnly: true, Sampler: mcmc.Options{Chains: 2}}
	const mostEvents = 10
	require.NoError(t, r.start(t.Context(), Named("lines"), maps.All(sets), dir, options, mostEvents))
	got, err := r.wait(dir)
	require.NoError(t, err)
	batchtest.RequireSame(t, locally(t, sets, batch.Options{Sampler: options.Sampler, SummariesOnly: true}), got)
	assert.Greater(t, r.usage(dir).runs, 1)
}

var manyFits = flag.Int("fits", 500, "the size of the batch that must keep within Temporal's limits")

func TestManyFitsKeepWithinTemporalsLimits(t *testing.T) {
	t.Parallel()
	r, dir := newRig(t), t.TempDir()
	r.startWorkers(2, 1)
	results, err := r.Run(t.Context(), Named("lines"), batchtest.Sets(*manyFits), dir, batch.Options{SummariesOnly: true})
	require.NoError(t, err)
	require.Len(t, results, *manyFits)
	batchtest.RequireSame(t, locally(t, maps.Collect(batchtest.Sets(100)), batch.Options{SummariesOnly: true}), results[:100])
	u := r.usage(dir)
	t.Logf("%+v", u)
	assert.Less(t, u.events, 51_200)
	assert.Less(t, u.pending, 2000)
	assert.Less(t, u.eventBytes, 2<<10, "only references go through Temporal")
}

func TestAStanProgramGoesWithItsJob(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	serving, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- r.ServeFormulas(serving) }()
	defer func() {
		stop()
		<-served
	}()
	program, err := stan.Parse("mean", `data { int N; vector[N] y; } parameters { real mu; }
		model { y ~ normal(mu, 1); } generated quantities { real next = normal_rng(mu, 1); }`)
	require.NoError(t, err)
	sets := maps.All(map[string]batch.Data{"a": {Values: map[string]any{"N": 2, "y": []float64{1, 2}}}})
	want, err := batch.Run(t.Context(), batch.Stan(program), sets, t.TempDir(), batch.Options{})
	require.NoError(t, err)
	got, err := r.Run(t.Context(), Stan(program), sets, t.TempDir(), batch.Options{LongFit: time.Microsecond})
	require.NoError(t, err)
	batchtest.RequireSame(t, want, got)
}
