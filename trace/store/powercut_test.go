package store_test

import (
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// steps holds the syncs and renames made so far. A power cut may undo any
// rename whose folder has not been synced since.
type steps struct {
	mu  sync.Mutex
	log []string
}

func watchSteps(t *testing.T) *steps {
	s := &steps{}
	intercept(t, func(step, path string) error {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.log = append(s.log, step+" "+path)
		return nil
	})
	return s
}

func (s *steps) before(t *testing.T, step string) []string {
	t.Helper()
	require.Contains(t, s.log, step)
	return s.log[:slices.Index(s.log, step)]
}

func TestFoldersAboveANewStoreAreSynced(t *testing.T) {
	top, seen := t.TempDir(), watchSteps(t)
	must.Get(store.Create(filepath.Join(top, "a", "b", "fit.zarr"), small(1), store.Options{}))
	assert.Subset(t, seen.log, []string{"sync " + top, "sync " + filepath.Join(top, "a"), "sync " + filepath.Join(top, "a", "b")})
}

// One writer stops between a rename and its sync, and the next shows what it left.
func TestMetadataFollowsWhatAnotherWriterLeftUnsynced(t *testing.T) {
	for _, unsynced := range []string{".kurumi/posterior", "posterior/draw"} {
		path, layout := newPath(t), small(1)
		s, folder := must.Get(store.Create(path, layout, store.Options{})), filepath.Join(path, unsynced)
		var renamed bool
		intercept(t, func(step, at string) error {
			if step == "rename" && filepath.Dir(at) == folder {
				renamed = true
			} else if step == "sync" && at == folder && renamed {
				return syscall.EIO
			}
			return nil
		})
		require.ErrorIs(t, commit(must.Get(s.Writer(0)), layout, 0, 600), syscall.EIO)

		seen := watchSteps(t)
		require.NoError(t, must.Get(s.Writer(0)).Close())
		assert.Equal(t, []int{1, 600}, zarrShape(t, path, "posterior/sigma"))
		assert.Contains(t, seen.before(t, "rename "+filepath.Join(path, ".zmetadata")), "sync "+folder)
	}
}

func TestRemovedGroupLosesItsRecordsBeforeItsChunks(t *testing.T) {
	tr := tracetest.Fill(t, small(1), 3)
	s := must.Get(store.Open(saved(t, tr)))
	require.NoError(t, s.SaveGroup(store.Prior, tr))
	seen := watchSteps(t)
	require.NoError(t, s.RemoveGroup(store.Prior))
	assert.Contains(t, seen.before(t, "rename "+filepath.Join(s.Path(), ".zmetadata")), "sync "+filepath.Join(s.Path(), ".kurumi"))
}
