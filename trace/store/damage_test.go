package store_test

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// readAll reads everything that a store holds.
func readAll(path string) error {
	s, err := store.Open(path)
	if err != nil {
		return err
	}
	_, errObserved := s.Observed()
	_, errConstant := s.Constant()
	_, errLoad := s.Load()
	_, errSummary := diagnostics.SummarizeStore(s)
	names, err := s.Groups()
	for _, name := range names {
		g, errOpen := s.OpenGroup(name)
		if errOpen == nil {
			errOpen = g.Verify()
		}
		err = errors.Join(err, errOpen)
	}
	return errors.Join(err, errObserved, errConstant, errLoad, errSummary)
}

// isRead tells the files that Kurumi reads from those only for other programs.
func isRead(file string) bool {
	folder, name := filepath.Split(file)
	return name[0] != '.' && !slices.Contains([]string{"chain", "draw", "city"}, filepath.Base(folder))
}

func TestEveryDamagedFileIsNamed(t *testing.T) {
	path := copyOf(t, fixture)
	require.NoError(t, readAll(path))
	another := must.Get(os.ReadFile(filepath.Join(path, ".kurumi", "posterior", "chain-1")))
	for file, content := range filesIn(t, path) {
		if bytes.Equal(content, another) || !isRead(file) {
			continue
		}
		full, flipped := filepath.Join(path, file), bytes.Clone(content)
		flipped[0] ^= 1
		for _, spoilt := range [][]byte{content[:len(content)/2], flipped, another, nil} {
			if spoilt == nil {
				require.NoError(t, os.Remove(full))
			} else {
				require.NoError(t, os.WriteFile(full, spoilt, 0o600))
			}
			err := readAll(path)
			require.ErrorIs(t, err, store.ErrCorrupt, file)
			require.ErrorContains(t, err, full)
		}
		require.NoError(t, os.WriteFile(full, content, 0o600))
	}
}

func TestDamageAfterOpeningGivesNoNumbers(t *testing.T) {
	path := saved(t, tracetest.Fill(t, small(2), 64, 64))
	s := must.Get(store.Open(path))
	require.NoError(t, s.Verify())
	folder := filepath.Join(path, "posterior", "level")
	require.NoError(t, os.WriteFile(filepath.Join(folder, "1.0.0"), must.Get(os.ReadFile(filepath.Join(folder, "0.0.0"))), 0o600))

	values, err := s.Values("level[Kyoto]")
	assert.Nil(t, values)
	assert.ErrorContains(t, err, "1.0.0 has been altered")
	_, err = diagnostics.CheckStore(s)
	assert.ErrorIs(t, err, store.ErrCorrupt)
	assert.Len(t, must.Get(s.Values("sigma")), 128)
}

func TestDamagedCheckpointIsRefused(t *testing.T) {
	path := newPath(t)
	s := must.Get(store.Create(path, small(1), store.Options{}))
	require.NoError(t, commit(must.Get(s.Writer(0)), small(1), 0, 5))
	manifest := filepath.Join(path, ".kurumi", "posterior", "chain-0")
	require.NoError(t, os.WriteFile(manifest, bytes.Replace(must.Get(os.ReadFile(manifest)), []byte("after 5"), []byte("after 6"), 1), 0o600))
	_, err := s.Writer(0)
	assert.ErrorIs(t, err, store.ErrCorrupt)
	requireDraws(t, path, small(1), 5)
}

func TestNewerVersionIsRefusedByNumber(t *testing.T) {
	path := copyOf(t, fixture)
	require.NoError(t, os.WriteFile(filepath.Join(path, ".kurumi", "store.json"), []byte(`{"version":7,"crc32c":"of another kind"}`), 0o600))
	_, err := store.Open(path)
	assert.ErrorContains(t, err, "format version 7, and this Kurumi reads up to version 2")
}

func TestHugeClaimsAreRefusedAtOnce(t *testing.T) {
	for _, c := range []struct{ file, old, huge, want string }{
		{"posterior/layout.json", `"size":2`, `"size":50000000`, "the limit is 16777216"},
		{"posterior/layout.json", `"size":2`, `"size":4611686018427387904`, "more than 2147483647 elements"},
		{"posterior/layout.json", `"size":2`, `"size":-2`, "negative size"},
		{"posterior/layout.json", `"block_draws":64`, `"block_draws":1000000000000`, "a chunk has 1000000000000 draws"},
		{"posterior/layout.json", `"chains":2`, `"chains":1000000000`, "1000000000 chains"},
		{"posterior/layout.json", `"chains":2`, `"chains":1000000`, "chain-2 is missing"},
		{"posterior/chain-0", `"draws":70`, `"draws":9223372036854775807`, "claims 9223372036854775807 draws"},
		{"store.json", `"size":4`, `"size":2000000000`, "should have 16000000000"},
	} {
		path := copyOf(t, fixture)
		file := filepath.Join(path, ".kurumi", c.file)
		forge(t, file, []byte(strings.Replace(string(recordIn(must.Get(os.ReadFile(file)))), c.old, c.huge, 1)))
		assert.ErrorContains(t, readAll(path), c.want)
	}
}

// fuzzFiles replaces one file of a folder at a time, and reads the result.
func fuzzFiles(f *testing.F, folder string, include func(file string) bool, read func(t *testing.T, path, file string, content []byte)) {
	path, files := copyOf(f, folder), filesIn(f, folder)
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(file string) bool { return !include(file) })
	for i, name := range names {
		f.Add(uint8(i), files[name])
	}
	f.Fuzz(func(t *testing.T, which uint8, content []byte) {
		name := names[int(which)%len(names)]
		file := filepath.Join(path, name)
		overwrite(t, file, content)
		read(t, path, file, content)
		overwrite(t, file, files[name])
	})
}

// Whatever a file holds, the draws are either right or refused.
func FuzzFile(f *testing.F) {
	want := must.Get(store.Load(fixture))
	fuzzFiles(f, fixture, isRead, func(t *testing.T, path, _ string, _ []byte) {
		if got, err := store.Load(path); err == nil {
			for c := range min(want.NumChains(), got.NumChains()) {
				require.Equal(t, tracetest.Bits(t, want, c), tracetest.Bits(t, got, c))
			}
		}
	})
}

// A record with a good checksum may still say anything.
func FuzzRecord(f *testing.F) {
	isRecord := func(file string) bool { return strings.HasPrefix(file, ".kurumi/") }
	fuzzFiles(f, fixture, isRecord, func(t *testing.T, path, file string, content []byte) {
		_, record, _ := bytes.Cut(content, []byte(`"record":`))
		forge(t, file, bytes.TrimSuffix(record, []byte("}\n")))
		require.NotPanics(t, func() { _ = readAll(path) })
	})
}

func FuzzForeign(f *testing.F) {
	fuzzFiles(f, "testdata/arviz-zlib.zarr", func(string) bool { return true }, func(t *testing.T, path, _ string, _ []byte) {
		tr, err := store.Load(path)
		require.NotEqual(t, tr == nil, err == nil)
	})
}
