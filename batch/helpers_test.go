package batch_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/internal/testing/batchtest"
)

var (
	line      = batch.Rebind(batchtest.Line())
	summaries = batch.Options{SummariesOnly: true}
)

func succeed(t *testing.T, sets int, dir string, options batch.Options) (results []batch.Result, last batch.Progress) {
	t.Helper()
	options.Progress = func(p batch.Progress) { last = p }
	results, err := batch.Run(t.Context(), line, batchtest.Sets(sets), dir, options)
	require.NoError(t, err)
	return results, last
}

func keysOf(results []batch.Result) (keys []string) {
	for _, r := range results {
		keys = append(keys, r.Key)
	}
	return keys
}

// snapshot returns every file of a batch's results.
func snapshot(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.Contains(path, ".kurumi-batch") {
			return err
		}
		content, err := os.ReadFile(path)
		files[path] = string(content)
		return err
	}))
	return files
}

func intercept(t *testing.T, f func(step, path string) error) (undo func()) {
	durable.Intercept.Store(&f)
	undo = func() { durable.Intercept.Store(nil) }
	t.Cleanup(undo)
	return undo
}
