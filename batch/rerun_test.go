package batch_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/internal/app/jobs"
	"github.com/kurumi-mcmc/kurumi/internal/storage/drawstore"
	"github.com/kurumi-mcmc/kurumi/internal/storage/plain"
	"github.com/kurumi-mcmc/kurumi/internal/testing/batchtest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

func TestARerunSkipsWhatIsFinished(t *testing.T) {
	dir := t.TempDir()
	first, _ := succeed(t, 2, dir, batch.Options{})
	intercept(t, func(_, path string) error {
		assert.NotRegexp(t, `[01]\.(json|zarr)`, path)
		return nil
	})
	second, progress := succeed(t, 3, dir, batch.Options{})
	assert.Equal(t, batch.Progress{Total: 3, Done: 3, Skipped: 2}, progress)
	batchtest.RequireSame(t, first, second[:2])
}

func TestACancelledBatchGoesOn(t *testing.T) {
	const fits = 600 // more than can be waiting for the disk
	options := batch.Options{SummariesOnly: true, Sampler: mcmc.Options{Workers: 1}}
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	stopping := options
	stopping.Progress = func(p batch.Progress) {
		if p.Done > 0 {
			cancel()
		}
	}
	partial, err := batch.Run(ctx, line, batchtest.Sets(fits), dir, stopping)
	require.ErrorIs(t, err, context.Canceled)
	require.ErrorIs(t, partial[fits-1].Err, batch.ErrUnfinished)

	const compared = 30
	got, progress := succeed(t, compared, dir, options)
	assert.Positive(t, progress.Skipped)
	want, _ := succeed(t, compared, t.TempDir(), options)
	batchtest.RequireSame(t, want, got)
}

func TestChangesAreRefusedUntilAskedFor(t *testing.T) {
	dir := t.TempDir()
	first, _ := succeed(t, 3, dir, batch.Options{})
	before := snapshot(t, dir)
	changed := maps.Collect(batchtest.Sets(3))
	changed["1"] = batchtest.Points(8, 50)
	penalised := batchtest.Line()
	penalised.AddLogPrior("penalty", autodiff.Const(-1))

	_, err := batch.Run(t.Context(), line, maps.All(changed), dir, batch.Options{})
	require.ErrorIs(t, err, mcmc.ErrMismatch)
	assert.ErrorContains(t, err, "for 1 of the data sets")
	assert.ErrorContains(t, err, `1: the data "x" has changed`)
	_, err = batch.Run(t.Context(), batch.Rebind(penalised), batchtest.Sets(3), dir, summaries)
	assert.ErrorContains(t, err, `"penalty" is new`)
	_, err = batch.Run(t.Context(), line, batchtest.Sets(3), dir, batch.Options{Sampler: mcmc.Options{Seed: 1}})
	assert.ErrorContains(t, err, "0, 1, 2: the batch's seed has changed")
	assert.Equal(t, before, snapshot(t, dir))

	var progress batch.Progress
	got, err := batch.Run(t.Context(), line, maps.All(changed), dir, batch.Options{Overwrite: true, Progress: func(p batch.Progress) { progress = p }})
	require.NoError(t, err)
	assert.Equal(t, 2, progress.Skipped)
	want, err := batch.Run(t.Context(), line, maps.All(changed), t.TempDir(), batch.Options{})
	require.NoError(t, err)
	batchtest.RequireSame(t, want, got)
	assert.NotEqual(t, first[1].Summary.Rows, got[1].Summary.Rows)
}

func TestABadDataSetCostsNoEarlierResult(t *testing.T) {
	dir := t.TempDir()
	succeed(t, 1, dir, batch.Options{})
	before := snapshot(t, dir)
	bad := map[string]batch.Data{"0": {Values: map[string]any{"z": []int{1}}}}
	results, err := batch.Run(t.Context(), line, maps.All(bad), dir, batch.Options{Overwrite: true})
	require.ErrorIs(t, err, batch.ErrFailed)
	assert.Empty(t, results[0].Summary.Rows)
	_, progress := succeed(t, 1, dir, batch.Options{})
	assert.Equal(t, 1, progress.Skipped)
	assert.Equal(t, before, snapshot(t, dir))
}

func TestARerunAddsWhatIsLacking(t *testing.T) {
	dir, longer := t.TempDir(), batch.Options{Sampler: mcmc.Options{Draws: 1500}}
	want, _ := succeed(t, 2, t.TempDir(), longer)
	succeed(t, 2, dir, summaries)
	succeed(t, 2, dir, batch.Options{})
	got, _ := succeed(t, 2, dir, longer)
	batchtest.RequireSame(t, want, got)

	require.NoError(t, os.RemoveAll(got[0].Store))
	got, progress := succeed(t, 2, dir, longer)
	assert.Equal(t, 1, progress.Skipped)
	batchtest.RequireSame(t, want, got)
}

func TestADamagedResultIsNamed(t *testing.T) {
	dir := t.TempDir()
	want, _ := succeed(t, 2, dir, summaries)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "notes.json"), []byte(`[1]`), 0o666))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "._0.json"), []byte("\x00\x05\x16\x07"), 0o666)) // as macOS leaves on a shared disk
	require.NoError(t, os.Truncate(filepath.Join(dir, "1.json"), 100))
	_, err := batch.Read(dir)
	assert.ErrorIs(t, err, store.ErrCorrupt)
	_, err = batch.Run(t.Context(), line, batchtest.Sets(2), dir, summaries)
	assert.ErrorContains(t, err, "1.json")

	succeed(t, 2, dir, batch.Options{SummariesOnly: true, Overwrite: true})
	got, err := batch.Read(dir)
	require.NoError(t, err)
	batchtest.RequireSame(t, want, got)
}

func TestAFullDiskStopsTheBatchAndFailsNoFit(t *testing.T) {
	want, _ := succeed(t, 2, t.TempDir(), batch.Options{})
	for _, name := range []string{"1.json", "1.zarr"} {
		dir := t.TempDir()
		undo := intercept(t, func(_, path string) error {
			if strings.Contains(path, name) {
				return syscall.ENOSPC
			}
			return nil
		})
		results, err := batch.Run(t.Context(), line, batchtest.Sets(2), dir, batch.Options{})
		require.ErrorIs(t, err, syscall.ENOSPC)
		assert.ErrorIs(t, results[1].Err, batch.ErrUnfinished)
		undo()
		got, _ := succeed(t, 2, dir, batch.Options{})
		batchtest.RequireSame(t, want, got)
	}
}

func TestAnOlderRunThatWakesChangesNothing(t *testing.T) {
	for _, pauseAt := range []string{"0.json", "0.zarr", ".zmetadata"} {
		dir := t.TempDir()
		paused, wake := make(chan struct{}), make(chan struct{})
		var once sync.Once
		undo := intercept(t, func(step, path string) error {
			if step != "sync" && filepath.Base(path) == pauseAt {
				once.Do(func() { close(paused); <-wake })
			}
			return nil
		})
		older := make(chan error)
		go func() {
			_, err := batch.Run(t.Context(), line, maps.All(map[string]batch.Data{"0": batchtest.Points(9, 50)}), dir, batch.Options{LongFit: time.Hour})
			older <- err
		}()
		<-paused
		undo()
		succeed(t, 1, dir, batch.Options{Overwrite: true})
		before := snapshot(t, dir)
		close(wake)
		assert.ErrorIs(t, <-older, store.ErrTakenOver, pauseAt)
		assert.Equal(t, before, snapshot(t, dir), pauseAt)
	}
}

func TestAnOlderRunThatWakesExtendsNoStore(t *testing.T) {
	dir := t.TempDir()
	var before map[string]string
	overtaken := batch.Func(func(data batch.Data) (*model.Model, error) {
		_, err := batch.Run(t.Context(), line, batchtest.Sets(1), dir, batch.Options{})
		assert.NoError(t, err)
		before = snapshot(t, dir)
		return batchtest.Line().With(model.Set("x", data.Values["x"]), model.Set("y", data.Values["y"])), nil
	})
	_, err := batch.Run(t.Context(), overtaken, batchtest.Sets(1), dir, batch.Options{Sampler: mcmc.Options{Draws: 1500}})
	assert.ErrorIs(t, err, store.ErrTakenOver)
	assert.True(t, maps.Equal(before, snapshot(t, dir)))
}

func TestRunsThatBeginTogetherAreToldOfEachOther(t *testing.T) {
	for range 10 {
		dir := filepath.Join(t.TempDir(), "fits")
		var runs sync.WaitGroup
		for range 4 {
			runs.Go(func() {
				if _, err := jobs.Submit(t.Context(), line, batchtest.Sets(1), dir, summaries); err != nil {
					assert.ErrorIs(t, err, store.ErrTakenOver)
					assert.ErrorContains(t, err, "a newer run")
				}
			})
		}
		runs.Wait()
	}
}

func TestEveryStepOfAJobMayBeRepeated(t *testing.T) {
	options := batch.Options{Sampler: mcmc.Options{Draws: 20_000, Chains: 2}, LongFit: time.Microsecond, SummariesOnly: true}
	submitted, err := jobs.Submit(t.Context(), batch.Model{}, batchtest.Sets(1), t.TempDir(), options)
	require.NoError(t, err)
	j, err := jobs.Open(submitted.Path(), line)
	require.NoError(t, err)
	for range 2 {
		planned, err := j.Plan(t.Context())
		require.NoError(t, err)
		require.Equal(t, batch.Progress{Total: 1}, planned)
		pass, err := j.Fit(t.Context(), 0, 1, time.Hour)
		require.NoError(t, err)
		require.Equal(t, jobs.Pass{Next: 1, Long: []int{0}}, pass)
	}
	advance := func(chain int) jobs.Turn {
		turn, err := j.Advance(t.Context(), 0, chain)
		require.NoError(t, err)
		return turn
	}
	assert.Equal(t, []jobs.Turn{jobs.ChainWaits, jobs.ChainWaits, jobs.ChainWaits}, []jobs.Turn{advance(0), advance(0), advance(1)})
	// The chains meet again to review their draws.
	assert.Equal(t, []jobs.Turn{jobs.ChainWaits, jobs.ChainWaits, jobs.ChainWaits}, []jobs.Turn{advance(1), advance(1), advance(0)})
	assert.Equal(t, []jobs.Turn{jobs.ChainDone, jobs.ChainDone, jobs.ChainDone}, []jobs.Turn{advance(1), advance(0), advance(1)})
	for range 2 {
		count, err := j.Finish(t.Context(), 0)
		require.NoError(t, err)
		assert.Equal(t, batch.Progress{Done: 1}, count)
	}
	assert.Equal(t, jobs.FitOver, advance(0))
	pass, err := j.Fit(t.Context(), 0, 1, 0)
	require.NoError(t, err)
	assert.Equal(t, jobs.Pass{Next: 1, Stored: batch.Progress{Done: 1}}, pass)

	got, err := submitted.Results()
	require.NoError(t, errors.Join(err, submitted.Close()))
	want, _ := succeed(t, 1, t.TempDir(), batch.Options{Sampler: options.Sampler, SummariesOnly: true})
	batchtest.RequireSame(t, want, got)
}

func TestASummaryStaysUntilItIsReplaced(t *testing.T) {
	dir, longer := t.TempDir(), batch.Options{SummariesOnly: true, Sampler: mcmc.Options{Draws: 1500}}
	want, _ := succeed(t, 2, dir, summaries)
	for _, options := range []batch.Options{longer, {}} {
		j, err := jobs.Submit(t.Context(), line, batchtest.Sets(2), dir, options)
		require.NoError(t, err)
		_, err = j.Plan(t.Context())
		require.NoError(t, err)
		results, _ := j.Results()
		assert.ErrorIs(t, results[0].Err, batch.ErrUnfinished, "it is not what this job asks for")

		got, progress := succeed(t, 2, dir, summaries)
		assert.Equal(t, 2, progress.Skipped)
		batchtest.RequireSame(t, want, got)
	}
	got, _ := succeed(t, 2, dir, longer)
	assert.Equal(t, 1500, got[0].Summary.Chains[0].Draws)
}

func TestASummaryOutlivesItsStore(t *testing.T) {
	dir := t.TempDir()
	want, _ := succeed(t, 1, dir, batch.Options{})
	require.NoError(t, os.RemoveAll(want[0].Store))
	got, progress := succeed(t, 1, dir, summaries)
	assert.Equal(t, 1, progress.Skipped)
	assert.Empty(t, got[0].Store)
	batchtest.RequireSame(t, want, got)
}

func TestADamagedStoreIsRefusedUntilAskedFor(t *testing.T) {
	dir, longer := t.TempDir(), batch.Options{Sampler: mcmc.Options{Draws: 1500}}
	first, _ := succeed(t, 2, dir, batch.Options{})
	require.NoError(t, os.Truncate(filepath.Join(first[0].Store, "posterior", "sigma", "0.0"), 100))
	_, err := batch.Run(t.Context(), line, batchtest.Sets(2), dir, longer)
	require.ErrorIs(t, err, mcmc.ErrMismatch)
	assert.ErrorIs(t, err, store.ErrCorrupt)

	longer.Overwrite = true
	got, _ := succeed(t, 2, dir, longer)
	want, _ := succeed(t, 2, t.TempDir(), longer)
	batchtest.RequireSame(t, want, got)
}

func TestCheckpointsOfAnotherVersionAreContinued(t *testing.T) {
	dir, longer := t.TempDir(), batch.Options{Sampler: mcmc.Options{Draws: 1500}}
	first, _ := succeed(t, 1, dir, batch.Options{})
	s, err := store.Open(first[0].Store)
	require.NoError(t, err)
	w, err := (*drawstore.Group)(&s.Group).Writer(0)
	require.NoError(t, err)
	state, err := plain.Marshal(&struct{ Other int }{})
	require.NoError(t, errors.Join(err, w.Commit(drawstore.Checkpoint{Wanted: 1000, State: state}), w.Close()))
	before, err := s.Values("slope")
	require.NoError(t, err)
	succeed(t, 1, dir, longer)
	tr, err := store.Load(first[0].Store)
	require.NoError(t, err)
	after, err := tr.Chains("slope")
	require.NoError(t, err)
	assert.Len(t, after[0], 1500)
	assert.Equal(t, before[:1000], after[0][:1000])
}

// Other rows can give the same model, though not the same predictions.
func TestOtherRowsAreAnotherFit(t *testing.T) {
	run := func(dir, rows string, options batch.Options) error {
		data, err := table.Read(strings.NewReader("x,y\n"+rows), table.Options{})
		require.NoError(t, err)
		m := batch.Formula("y ~ scale(x)", formula.Options{Family: "bernoulli", DropMissing: true})
		_, err = batch.Run(t.Context(), m, maps.All(map[string]batch.Data{"a": {Table: data}}), dir, options)
		return err
	}
	const rows = "1,no\n2,yes\n3,no\n4,yes\n"
	dir := t.TempDir()
	require.NoError(t, run(dir, rows, batch.Options{}))
	for _, lacking := range []string{"nothing", "a.json"} {
		require.NoError(t, os.RemoveAll(filepath.Join(dir, lacking)))
		for _, other := range []string{"2,no\n4,yes\n6,no\n8,yes\n", "1,lost\n2,won\n3,lost\n4,won\n", rows + "5,\n"} {
			assert.ErrorContains(t, run(dir, other, batch.Options{}), "a: its rows have changed", other)
		}
		assert.NoError(t, run(dir, "\n"+rows, batch.Options{}), "the same rows, on other lines")
	}
}
