//go:build unix

package batch_test

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/internal/testing/batchtest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// A power cut loses each file and folder that has changed since it was synced. None of
// a store may be such when it appears, nor its name when its result does.
func TestNothingAppearsBeforeItIsOnDisk(t *testing.T) {
	const fits = 5
	for _, syncfs := range []error{nil, syscall.EIO} {
		dir := t.TempDir()
		var lastResult string // where it is staged
		var mu sync.Mutex
		unsynced, staged, stores := map[string]bool{}, []string{}, 0
		var once sync.Once
		drafted := make(chan struct{})
		intercept(t, func(step, path string) error {
			if step == "rename" && filepath.Ext(path) == ".zarr" {
				once.Do(func() { <-drafted }) // so that the others go together
			}
			mu.Lock()
			defer mu.Unlock()
			switch {
			case step == "write":
				for at := path; strings.Contains(filepath.Dir(at), "stage-"); at = filepath.Dir(at) {
					unsynced[at] = true
				}
				if strings.HasPrefix(filepath.Base(filepath.Dir(path)), "stage-") {
					lastResult = path
				}
				if filepath.Base(path) == ".zmetadata" { // the last of a store's files
					if staged = append(staged, filepath.Dir(path)); len(staged) == fits {
						close(drafted)
					}
				}
			case step == "sync":
				delete(unsynced, path)
			case step == "syncfs" && syncfs == nil:
				clear(unsynced)
			case step == "syncfs":
				return syncfs
			case step == "rename" && filepath.Ext(path) == ".zarr":
				for file := range unsynced {
					assert.False(t, strings.HasPrefix(file+"/", staged[stores]+"/"), file)
				}
				unsynced[dir] = true
				stores++
			case step == "rename" && filepath.Dir(path) == dir:
				assert.DirExists(t, strings.TrimSuffix(path, ".json")+".zarr")
				assert.False(t, unsynced[dir])
				assert.NotEmpty(t, lastResult)
				assert.False(t, unsynced[lastResult])
			}
			return nil
		})
		succeed(t, fits, dir, batch.Options{Sampler: mcmc.Options{Workers: 1, Store: mcmc.StoreOptions{CheckpointEvery: time.Hour}}, LongFit: time.Hour})
		assert.Equal(t, fits, stores)
	}
}

// However far a fit has got in memory when its first checkpoint is due, it ends as in a store.
func TestAFitGoesOnFromMemoryInItsStore(t *testing.T) {
	sampler := mcmc.Options{Chains: 2, Draws: 1200, KeepWarmup: true}
	var want []batch.Result
	for _, every := range []time.Duration{time.Hour, time.Nanosecond, 300 * time.Microsecond, 2 * time.Millisecond} {
		sampler.Store.CheckpointEvery = every
		got, _ := succeed(t, 1, t.TempDir(), batch.Options{Sampler: sampler})
		if want == nil {
			want = got
		}
		batchtest.RequireSame(t, want, got)
		warmup := func(r []batch.Result) []uint64 {
			return batchtest.Bits(t, must.Get(must.Get(store.Open(r[0].Store)).OpenGroup(store.Warmup)))
		}
		require.True(t, slices.Equal(warmup(want), warmup(got)))
	}
}
