package batch_test

import (
	"context"
	"errors"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/batchtest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

func TestEachFitMatchesItsClosedForm(t *testing.T) {
	m := model.New()
	m.Observe("y", dist.Normal(m.Param("mu", dist.Normal(0, 1)), 1), []float64{0})
	sets := map[string]batch.Data{}
	for _, ys := range []string{"a", "bb", "cccc", "dddddddd"} {
		y := make([]float64, len(ys))
		y[0] = 10
		sets[ys] = batch.Data{Values: map[string]any{"y": y}}
	}
	results, err := batch.Run(t.Context(), batch.Rebind(m), maps.All(sets), t.TempDir(), summaries)
	require.NoError(t, err)
	require.Len(t, results, 4)
	var family mctest.Family
	for _, r := range results {
		precision := float64(1 + len(r.Key))
		family.Row(r.Summary.Rows[0], mctest.Reference{Mean: 10 / precision, SD: 1 / math.Sqrt(precision)})
	}
	assert.NoError(t, family.Err())
}

func TestAFitIsWhatSampleGivesWithItsSeed(t *testing.T) {
	results, _ := succeed(t, 2, t.TempDir(), batch.Options{Sampler: mcmc.Options{Seed: 5}})
	r, data := results[1], batchtest.Points(1, 50).Values
	assert.Equal(t, uint64(12679026757406513520), r.Seed) // Python's hashlib gives this.
	tr, err := mcmc.Sample(t.Context(), batchtest.Line().With(model.Set("x", data["x"]), model.Set("y", data["y"])), mcmc.Options{Seed: r.Seed})
	require.NoError(t, err)
	assert.Equal(t, batchtest.Bits(t, tr), batchtest.Stored(t, r))
	assert.Equal(t, diagnostics.Summarize(tr).Rows, r.Summary.Rows)
}

func TestResultsDoNotDependOnHowTheyAreMade(t *testing.T) {
	for name, sampler := range map[string]mcmc.Options{"fixed": {Draws: 8000}, "until an ESS": {Draws: 200, TargetESS: 5000}} {
		t.Run(name, func(t *testing.T) {
			want, _ := succeed(t, 3, t.TempDir(), batch.Options{Sampler: sampler})
			oneCore := sampler
			oneCore.Workers = 1
			for _, options := range []batch.Options{
				{Sampler: sampler, SummariesOnly: true},
				{Sampler: sampler, LongFit: time.Microsecond},
				{Sampler: oneCore, LongFit: time.Microsecond, SummariesOnly: true},
			} {
				dir := t.TempDir()
				got, _ := succeed(t, 2, dir, options)
				batchtest.RequireSame(t, want[:2], got)
				left, _ := filepath.Glob(filepath.Join(dir, ".kurumi-batch", "*.zarr"))
				assert.Empty(t, left, "checkpoints")
				left, _ = filepath.Glob(filepath.Join(dir, ".kurumi-batch", "*", "data"))
				assert.Empty(t, left, "the copy of the data")
			}
		})
	}
}

func TestABadDataSetFailsOnlyItsOwnFit(t *testing.T) {
	sets := maps.Collect(batchtest.Sets(2))
	reasons := map[string]string{}
	for key, c := range map[string]struct {
		values map[string]any
		reason string
	}{
		"not finite": {map[string]any{"x": []float64{1, math.Inf(1)}, "y": []float64{1, 2}}, `"x"`},
		"lengths":    {map[string]any{"x": []float64{1, 2, 3}, "y": []float64{1, 2}}, `"y"`},
		"misspelt":   {map[string]any{"z": []float64{1}}, `"z"`},
		"type":       {map[string]any{"x": []float32{1}}, `"x" is a []float32`},
		"nil matrix": {map[string]any{"x": (*mat.Dense)(nil)}, "nil pointer"},
		"empty":      {nil, "no Values"},
	} {
		sets[key], reasons[key] = batch.Data{Values: c.values}, c.reason
	}
	dir := t.TempDir()
	results, err := batch.Run(t.Context(), line, maps.All(sets), dir, summaries)
	require.ErrorIs(t, err, batch.ErrFailed)
	assert.ErrorContains(t, err, "6 of 8 fits failed:\n  empty: the data set has no Values")
	for _, r := range results {
		if want, bad := reasons[r.Key]; bad {
			assert.ErrorContains(t, r.Err, want, r.Key)
		} else {
			assert.NoError(t, r.Err)
			assert.Len(t, r.Summary.Rows, 3)
		}
	}
	again, err := batch.Read(dir)
	assert.ErrorIs(t, err, batch.ErrFailed)
	batchtest.RequireSame(t, results, again)
}

func TestFailuresKeepTheirKinds(t *testing.T) {
	sets := map[string]batch.Data{"improper": {Values: map[string]any{"kind": []int{0}}}, "panics": {}}
	m := batch.Func(func(data batch.Data) (*model.Model, error) {
		m := model.New()
		m.Param("a", dist.Flat(), model.Size(1+data.Values["kind"].([]int)[0]))
		return m, nil
	})
	for _, options := range []batch.Options{summaries, {}} {
		results, err := batch.Run(t.Context(), m, maps.All(sets), t.TempDir(), options)
		assert.ErrorIs(t, err, mcmc.ErrImproper)
		assert.ErrorIs(t, results[0].Err, mcmc.ErrImproper)
		assert.ErrorContains(t, results[1].Err, "interface conversion")
	}

	results, err := batch.Run(t.Context(), line, batchtest.Sets(1), t.TempDir(), batch.Options{Sampler: mcmc.Options{Draws: 5}})
	assert.ErrorIs(t, err, batch.ErrFailed)
	assert.ErrorIs(t, results[0].Err, mcmc.ErrUnreliable)
	assert.Len(t, results[0].Summary.Rows, 3)
}

func TestValuesArriveAsTheyWereGiven(t *testing.T) {
	given := map[string]any{
		"floats": []float64{math.Copysign(0, -1), math.Inf(1)}, "ints": []int{-1}, "bools": []bool{true, false},
		"labels": []string{"京都", ""}, "none": []int{}, "matrix": mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6}).T(),
	}
	var got map[string]any
	refusal := errors.New("enough")
	_, err := batch.Run(t.Context(), batch.Func(func(data batch.Data) (*model.Model, error) {
		got = data.Values
		return nil, refusal
	}), maps.All(map[string]batch.Data{"a": {Values: given}}), t.TempDir(), summaries)
	assert.ErrorContains(t, err, "a: enough")
	given["matrix"] = mat.NewDense(3, 2, []float64{1, 4, 2, 5, 3, 6})
	assert.Equal(t, given, got)
}

func TestAnyKeyStaysInsideTheFolder(t *testing.T) {
	long := strings.Repeat("京", 100)
	keys := []string{"-1.5", "2", "10", "..", "../up", ".kurumi-batch", "a/b", "CON", "x.json", long + "a", long + "b"}
	sets := map[string]batch.Data{}
	for i, key := range keys {
		sets[key] = batchtest.Points(i, 20)
	}
	parent := t.TempDir()
	results, err := batch.Run(t.Context(), line, maps.All(sets), filepath.Join(parent, "fits"), summaries)
	require.NoError(t, err)
	assert.Equal(t, keys, keysOf(results))
	entries, _ := os.ReadDir(parent)
	assert.Len(t, entries, 1)
	again, err := batch.Read(filepath.Join(parent, "fits"))
	require.NoError(t, err)
	assert.Equal(t, keys, keysOf(again))
}

func TestMistakesInTheCallAreRefused(t *testing.T) {
	keyed := func(keys ...string) func(func(string, batch.Data) bool) {
		return func(yield func(string, batch.Data) bool) {
			for i, key := range keys {
				if !yield(key, batchtest.Points(i, 5)) {
					return
				}
			}
		}
	}
	run := func(m batch.Model, sets func(func(string, batch.Data) bool), dir string, options batch.Options) error {
		results, err := batch.Run(t.Context(), m, sets, dir, options)
		assert.Empty(t, results)
		return err
	}
	occupied := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(occupied, "a.json"), []byte("{}"), 0o666))
	for want, err := range map[string]error{
		`two data sets have the key "a"`: run(line, keyed("a", "b", "a"), t.TempDir(), summaries),
		`the key of data set 1 is ""`:    run(line, keyed("a", ""), t.TempDir(), summaries),
		"there are no data sets":         run(line, keyed(), t.TempDir(), summaries),
		"data sets are nil":              run(line, nil, t.TempDir(), summaries),
		"no more rows":                   run(line, func(func(string, batch.Data) bool) { panic("no more rows") }, t.TempDir(), summaries),
		"there is no model":              run(batch.Model{}, keyed("a"), t.TempDir(), summaries),
		"path is empty":                  run(line, keyed("a"), "", summaries),
		"has other files":                run(line, keyed("a"), occupied, batch.Options{Overwrite: true}),
		"Chains is -1":                   run(line, keyed("a"), t.TempDir(), batch.Options{Sampler: mcmc.Options{Chains: -1}}),
		"no time budget":                 run(line, keyed("a"), t.TempDir(), batch.Options{Sampler: mcmc.Options{TimeBudget: time.Hour}}),
	} {
		assert.ErrorContains(t, err, want)
	}
}

func TestAFailingCallbackStopsTheBatch(t *testing.T) {
	for want, fail := range map[string]func(){"no terminal": func() { panic("no terminal") }, "ended its goroutine": runtime.Goexit} {
		_, err := batch.Run(t.Context(), line, batchtest.Sets(3), t.TempDir(), batch.Options{Progress: func(batch.Progress) { fail() }})
		assert.ErrorContains(t, err, want)
		assert.NotErrorIs(t, err, context.Canceled)
	}
}
