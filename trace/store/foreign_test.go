package store_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// rewrite spaces the JSON of some files as Python does.
func rewrite(t *testing.T, path, suffix string) {
	for file, content := range filesIn(t, path) {
		if strings.HasSuffix(file, suffix) {
			var text bytes.Buffer
			require.NoError(t, json.Indent(&text, content, "", "  "))
			require.NoError(t, os.WriteFile(filepath.Join(path, file), text.Bytes(), 0o600))
		}
	}
}

func TestStoreWithoutItsRecordsIsRefused(t *testing.T) {
	tr := tracetest.Fill(t, small(2), 5, 5)
	for _, order := range [][2]string{{".zattrs", ".zarray"}, {".zarray", ".zattrs"}} {
		path := saved(t, tr)
		require.NoError(t, os.RemoveAll(filepath.Join(path, ".kurumi")))
		for _, suffix := range order {
			_, errLoad := store.Load(path)
			_, errOpen := store.Open(path)
			for _, err := range []error{errLoad, errOpen} {
				require.ErrorIs(t, err, store.ErrCorrupt)
				require.ErrorContains(t, err, filepath.Join(path, ".kurumi"))
			}
			rewrite(t, path, suffix)
		}
		// Now all of it is another program's, though the attributes still name Kurumi.
		assert.Equal(t, must.Get(tr.Draws("level")), must.Get(must.Get(store.Load(path)).Draws("level")))
	}
}

func TestAppendedGroupsStayInView(t *testing.T) {
	path, layout := newPath(t), small(1)
	s := must.Get(store.Create(path, layout, store.Options{}))
	appended := filepath.Join(path, store.Predictions)
	require.NoError(t, os.CopyFS(appended, os.DirFS("testdata/arviz-zlib.zarr/posterior")))
	require.NoError(t, os.Mkdir(filepath.Join(path, "plots"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(appended, "k", ".zarray"), []byte(`{"cut sh`), 0o600))

	w := must.Get(s.Writer(0))
	require.NoError(t, commit(w, layout, 0, 10))
	assert.Equal(t, []int{1, 10}, zarrShape(t, path, "posterior/sigma"))
	assert.Equal(t, []int{2, 5, 3, 2}, zarrShape(t, path, "predictions/effect"))
	assert.Nil(t, zarrShape(t, path, "predictions/k"))

	require.NoError(t, os.WriteFile(filepath.Join(appended, ".zattrs"), []byte(`{"loss": NaN}`), 0o600))
	require.NoError(t, commit(w, layout, 0, 20))
	assert.Contains(t, string(filesIn(t, path)[".zmetadata"]), `"predictions/.zattrs":{"loss": NaN}`)

	require.NoError(t, errors.Join(os.RemoveAll(appended), w.Close()))
	assert.NotRegexp(t, "predictions|plots", string(filesIn(t, path)[".zmetadata"]))
}
