package store_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/storage/drawstore"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	_ "github.com/kurumi-mcmc/kurumi/internal/testing/seeded"
	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

func newPath(t testing.TB) string { return filepath.Join(t.TempDir(), "fit.zarr") }

func saved(t testing.TB, source trace.Source) string {
	path := newPath(t)
	require.NoError(t, store.Save(path, source, store.Options{}))
	return path
}

// small has few files, and blocks of 64 draws.
func small(chains int) trace.Layout {
	return trace.Layout{Variables: tracetest.Variables()[:2], Chains: chains}
}

// extend appends draws until the chain has so many.
func extend(w *store.Writer, layout trace.Layout, chain, draws int) error {
	for w.Len() < draws {
		d := tracetest.Draw(layout, chain, w.Len())
		if err := w.Append(d.Values, d.LogPriors, d.Stats); err != nil {
			return err
		}
	}
	return nil
}

// inner gives the methods that only a sampler uses.
func inner(w *store.Writer) *drawstore.Writer { return (*drawstore.Writer)(w) }

func commit(w *store.Writer, layout trace.Layout, chain, draws int) error {
	if err := extend(w, layout, chain, draws); err != nil {
		return err
	}
	if err := inner(w).Commit(drawstore.Checkpoint{State: fmt.Append(nil, "after ", draws)}); err != nil {
		return err
	}
	return w.Wait()
}

// requireDraws checks that a store opens with exactly the right draws.
func requireDraws(t testing.TB, path string, layout trace.Layout, lengths ...int) {
	t.Helper()
	s, err := store.Open(path)
	require.NoError(t, err)
	require.Equal(t, lengths, s.Lengths())
	want := tracetest.Fill(t, layout, lengths...)
	for c := range lengths {
		require.Equal(t, tracetest.Bits(t, want, c), tracetest.Bits(t, s, c))
	}
}

// filesIn returns the content of every file under a folder.
func filesIn(t testing.TB, folder string) map[string][]byte {
	files := map[string][]byte{}
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path], err = os.ReadFile(filepath.Join(folder, path))
		}
		return err
	}))
	return files
}

func copyOf(t testing.TB, folder string) string {
	path := newPath(t)
	require.NoError(t, os.CopyFS(path, os.DirFS(folder)))
	return path
}

// recordIn returns the record of one of the store's own files.
func recordIn(content []byte) []byte {
	var envelope struct{ Record json.RawMessage }
	must.Get(0, json.NewDecoder(bytes.NewReader(content)).Decode(&envelope))
	return envelope.Record
}

// forge writes a record with a checksum that suits it.
func forge(t testing.TB, path string, record []byte) {
	sum := crc32.Checksum(record, crc32.MakeTable(crc32.Castagnoli))
	line := fmt.Appendf(nil, `{"version":1,"file":%q,"crc32c":%d,"record":%s}`+"\n", filepath.Base(path), sum, record)
	overwrite(t, path, line)
}

// overwrite does not empty the file first, which makes some file systems wait for the disk.
func overwrite(t testing.TB, path string, content []byte) {
	f := must.Get(os.OpenFile(path, os.O_WRONLY, 0))
	_, err := f.Write(content)
	require.NoError(t, errors.Join(err, f.Truncate(int64(len(content))), f.Close()))
}

// zarrShape returns an array's shape as Zarr readers find it.
func zarrShape(t testing.TB, path, array string) []int {
	var all struct {
		Metadata map[string]struct{ Shape []int }
	}
	require.NoError(t, json.Unmarshal(must.Get(os.ReadFile(filepath.Join(path, ".zmetadata"))), &all))
	return all.Metadata[array+"/.zarray"].Shape
}
