package store_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/internal/storage/zarr"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

func intercept(t *testing.T, f func(step, path string) error) {
	durable.Intercept.Store(&f)
	t.Cleanup(func() { durable.Intercept.Store(nil) })
}

func TestOnlyCommittedDrawsCount(t *testing.T) {
	path, layout := newPath(t), small(2)
	s := must.Get(store.Create(path, layout, store.Options{}))
	first, second := must.Get(s.Writer(0)), must.Get(s.Writer(1))
	require.NoError(t, commit(first, layout, 0, 70))
	require.NoError(t, commit(second, layout, 1, 20))
	early := must.Get(store.Open(path))
	require.NoError(t, extend(second, layout, 1, 200))
	require.NoError(t, second.Close())
	requireDraws(t, path, layout, 70, 20)
	assert.Equal(t, []int{2, 20, 3}, zarrShape(t, path, "posterior/level"))

	second = must.Get(s.Writer(1))
	assert.Equal(t, "after 20", string(inner(second).Resumed().State))
	require.NoError(t, commit(second, layout, 1, 128))
	requireDraws(t, path, layout, 70, 128)
	assert.Equal(t, []int{2, 70, 3}, zarrShape(t, path, "posterior/level"))
	assert.NoError(t, early.Verify(), "an earlier view stays readable")
	assert.ErrorContains(t, first.Append(nil, nil, tracetest.Draw(layout, 0, 0).Stats), "want 4 and 0")
}

func TestReadingWhileChainsWrite(t *testing.T) {
	const draws = 300
	path, layout := newPath(t), small(3)
	s := must.Get(store.Create(path, layout, store.Options{}))
	var wg sync.WaitGroup
	var running atomic.Int64
	running.Store(3)
	for c := range layout.Chains {
		wg.Go(func() {
			defer running.Add(-1)
			w := must.Get(s.Writer(c))
			for n := 10; n <= draws; n += 10 {
				assert.NoError(t, commit(w, layout, c, n))
			}
			assert.NoError(t, w.Close())
		})
	}
	for running.Load() > 0 {
		shown := zarrShape(t, path, "posterior/sigma")[1]
		now := must.Get(store.Open(path))
		assert.LessOrEqual(t, shown, slices.Min(now.Lengths()))
		assert.Equal(t, must.Get(tracetest.Fill(t, layout, now.Lengths()...).Values("level[2]")), must.Get(now.Values("level[2]")))
	}
	wg.Wait()
	assert.Equal(t, []int{3, draws}, zarrShape(t, path, "posterior/sigma"))
	assert.Contains(t, string(filesIn(t, path)["posterior/sigma/.zarray"]), `"shape":[3,300]`)
}

// The old writer is paused before each rename of a commit in turn, and wakes
// after another has gone further.
func TestEarlierWriterCanChangeNothing(t *testing.T) {
	layout := small(1)
	for pauseAt := int64(1); ; pauseAt++ {
		path := newPath(t)
		s := must.Get(store.Create(path, layout, store.Options{}))
		old := must.Get(s.Writer(0))
		require.NoError(t, commit(old, layout, 0, 10))

		var renames atomic.Int64
		var before map[string][]byte
		intercept(t, func(step, _ string) error {
			if step == "rename" && renames.Add(1) == pauseAt {
				w := must.Get(s.Writer(0))
				must.Get(0, errors.Join(commit(w, layout, 0, 100), w.Close()))
				before = filesIn(t, path)
			}
			return nil
		})
		err := commit(old, layout, 0, 20)
		durable.Intercept.Store(nil)
		if before == nil {
			require.Greater(t, pauseAt, int64(4), "two chunks, the manifest and Zarr's metadata")
			return
		}
		require.ErrorIs(t, err, store.ErrTakenOver)
		require.ErrorIs(t, commit(old, layout, 0, 200), store.ErrTakenOver)
		require.ErrorIs(t, old.Close(), store.ErrTakenOver)
		require.Equal(t, before, filesIn(t, path))
		requireDraws(t, path, layout, 100)
	}
}

func TestEveryFailedStepLeavesACommit(t *testing.T) {
	layout := small(1)
	for failAt := int64(1); ; failAt++ {
		path := newPath(t)
		s := must.Get(store.Create(path, layout, store.Options{}))
		w := must.Get(s.Writer(0))
		require.NoError(t, commit(w, layout, 0, 10))

		var steps atomic.Int64
		intercept(t, func(string, string) error {
			if steps.Add(1) >= failAt {
				return syscall.ENOSPC
			}
			return nil
		})
		_ = commit(w, layout, 0, 70) // Close gives the error again.
		err := w.Close()
		durable.Intercept.Store(nil)
		if steps.Load() < failAt {
			require.NoError(t, err)
			require.Greater(t, failAt, int64(20))
			return
		}
		require.ErrorIs(t, err, syscall.ENOSPC)
		require.ErrorContains(t, err, path)

		w = must.Get(s.Writer(0))
		require.Contains(t, []int{10, 70}, w.Len())
		require.Equal(t, fmt.Sprint("after ", w.Len()), string(inner(w).Resumed().State))
		requireDraws(t, path, layout, w.Len())
		require.NoError(t, errors.Join(commit(w, layout, 0, 80), w.Close()))
		requireDraws(t, path, layout, 80)
		require.Equal(t, []int{1, 80}, zarrShape(t, path, "posterior/sigma"))
	}
}

func TestFailedCreationLeavesNothing(t *testing.T) {
	for _, failing := range []string{"write", "sync", "rename"} {
		intercept(t, func(step, _ string) error {
			if step == failing {
				return syscall.EIO
			}
			return nil
		})
		path := newPath(t)
		require.ErrorIs(t, store.Save(path, tracetest.Fill(t, small(1), 3), store.Options{}), syscall.EIO)
		require.Empty(t, must.Get(os.ReadDir(filepath.Dir(path))))
	}
}

func TestManifestFollowsSyncedChunks(t *testing.T) {
	layout := small(1)
	w := must.Get(must.Get(store.Create(newPath(t), layout, store.Options{})).Writer(0))
	var mu sync.Mutex
	var log []string
	intercept(t, func(step, path string) error {
		mu.Lock()
		defer mu.Unlock()
		if name := filepath.Base(path); step == "rename" || step == "sync" && !strings.Contains(path, ".writing-") {
			log = append(log, step+" "+name)
		} else if step == "sync" {
			log = append(log, "sync staged")
		}
		return nil
	})
	require.NoError(t, commit(w, layout, 0, 3))
	slices.Sort(log[5:7])
	assert.Equal(t, []string{
		"sync staged", "sync staged", "sync staged", "rename 0.0", "rename 0.0.0", "sync level", "sync sigma",
		"rename chain-0", "sync posterior",
	}, log[:9])
}

func TestLastWriterToCloseShowsFinalCommits(t *testing.T) {
	path, layout := newPath(t), small(2)
	s := must.Get(store.Create(path, layout, store.Options{}))
	writers := []*store.Writer{must.Get(s.Writer(0)), must.Get(s.Writer(1))}
	for c, w := range writers {
		require.NoError(t, errors.Join(extend(w, layout, c, 600), w.Commit(store.Checkpoint{Final: true}), w.Wait()))
	}
	require.NoError(t, inner(writers[0]).Release())
	requireDraws(t, path, layout, 600, 600)
	require.NoError(t, writers[1].Close())
	assert.Equal(t, []int{2, 600}, zarrShape(t, path, "posterior/sigma"))
	assert.Equal(t, 599.0, must.Get(must.Get(zarr.Open(filepath.Join(path, "posterior", "draw"))).Numbers())[599])
}

// A block's memory is used again, for other draws and other chains.
func TestChunkHoldsNothingButItsDraws(t *testing.T) {
	path, layout := newPath(t), small(1)
	require.NoError(t, commit(must.Get(must.Get(store.Create(path, layout, store.Options{})).Writer(0)), layout, 0, 3*64+1))
	assert.Equal(t, make([]byte, 8*63), filesIn(t, path)["posterior/sigma/0.3"][8:])
}

func TestGroupIsSavedWholeOrNotAtAll(t *testing.T) {
	tr := tracetest.Fill(t, small(2), 70, 70)
	s := must.Get(store.Open(saved(t, tr)))
	for failAt := int64(1); ; failAt += 3 {
		var steps atomic.Int64
		intercept(t, func(string, string) error {
			if steps.Add(1) >= failAt {
				return syscall.ENOSPC
			}
			return nil
		})
		err := s.SaveGroup(store.Prior, tr)
		durable.Intercept.Store(nil)
		if g, errOpen := s.OpenGroup(store.Prior); errOpen == nil {
			tracetest.RequireSame(t, tr, g)
			require.Greater(t, failAt, int64(50))
			return
		}
		require.ErrorIs(t, err, syscall.ENOSPC)
		require.Equal(t, []string{store.Posterior}, must.Get(s.Groups()))
		require.Nil(t, zarrShape(t, s.Path(), "prior/sigma"))
	}
}

func TestGroupWhoseSourceFailsLeavesNothing(t *testing.T) {
	tr := tracetest.Fill(t, small(2), 70, 70)
	path, source := saved(t, tr), must.Get(store.Open(saved(t, tr)))
	require.NoError(t, os.Remove(filepath.Join(source.Path(), "posterior", "sigma", "1.0")))
	before := filesIn(t, path)
	require.ErrorIs(t, must.Get(store.Open(path)).SaveGroup(store.Prior, source), store.ErrCorrupt)
	assert.Equal(t, before, filesIn(t, path))
}

func TestCommitQueuesBehindAFullBlock(t *testing.T) {
	for _, failure := range []error{nil, syscall.ENOSPC} {
		path, layout, disk := newPath(t), small(1), make(chan struct{})
		w := must.Get(must.Get(store.Create(path, layout, store.Options{})).Writer(0))
		var first sync.Once
		intercept(t, func(string, string) (err error) {
			first.Do(func() {
				<-disk
				err = failure
			})
			return err
		})
		require.NoError(t, extend(w, layout, 0, 64))
		require.False(t, inner(w).Busy())
		require.NoError(t, w.Commit(store.Checkpoint{}))
		require.True(t, inner(w).Busy(), "a second commit would wait")
		require.NoError(t, extend(w, layout, 0, 70))
		close(disk)
		if err := w.Close(); failure == nil {
			require.NoError(t, err)
			requireDraws(t, path, layout, 64)
		} else {
			require.ErrorIs(t, err, failure)
			requireDraws(t, path, layout, 0)
		}
	}
}
