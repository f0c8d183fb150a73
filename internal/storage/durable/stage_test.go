package durable_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
)

func TestTreeOfManyFilesIsAllSynced(t *testing.T) {
	parent, files := t.TempDir(), make([]durable.File, 70)
	for i := range files {
		files[i] = durable.File{Path: "a/b/" + strconv.Itoa(i), Content: []byte{byte(i)}}
	}
	files[40].Content = bytes.Repeat([]byte("large"), 1<<20)
	var syncs atomic.Int64
	count := func(step, _ string) error { //nolint:unparam // Intercept fixes its type.
		if step == "sync" {
			syncs.Add(1)
		}
		return nil
	}
	durable.Intercept.Store(&count)
	defer durable.Intercept.Store(nil)

	stage, err := durable.NewStage(parent, "stage-")
	require.NoError(t, err)
	tree := stage.NewTree(filepath.Join(parent, "tree"))
	require.NoError(t, tree.Write(files...))
	require.NoError(t, tree.Publish(false))
	assert.EqualValues(t, len(files)+4, syncs.Load(), "the files, three folders and their parent")
	for _, f := range files {
		content, err := os.ReadFile(filepath.Join(parent, "tree", f.Path))
		require.NoError(t, err)
		require.True(t, bytes.Equal(f.Content, content), f.Path)
	}
	assert.Error(t, stage.NewTree(filepath.Join(parent, "other")).Write(durable.File{Path: "../outside"}))
}

func TestRevokedStagePublishesNothing(t *testing.T) {
	parent := t.TempDir()
	path := filepath.Join(parent, "target")
	earlier, err := durable.TakeOver(parent, "writer-")
	require.NoError(t, err)
	pending, err := earlier.Prepare(durable.File{Path: path})
	require.NoError(t, err)
	_, err = durable.TakeOver(parent, "writer-")
	require.NoError(t, err)

	assert.ErrorIs(t, earlier.Install(pending...), durable.ErrRevoked)
	assert.ErrorIs(t, earlier.NewTree(path).Write(durable.File{Path: "a/b"}), durable.ErrRevoked)
	_, err = os.Stat(path)
	assert.ErrorIs(t, err, os.ErrNotExist)
}
