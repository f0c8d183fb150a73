package main

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/bench/suite"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

func TestJSONHasThePeersKeys(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, run(t.Context(), []string{"-json", "-seeds", "2", "linreg"}, &out, io.Discard))
	var line map[string]any
	require.NoError(t, json.Unmarshal(out.Bytes(), &line))
	assert.Equal(t, []string{
		"case", "core_seconds", "divergences", "engine", "ess_per_core_second", "gradients",
		"leapfrogs_per_draw", "max_rhat", "min_ess", "seeds", "verdict",
	}, slices.Sorted(maps.Keys(line)))
	assert.Equal(t, "kurumi", line["engine"])
	assert.Equal(t, "right", line["verdict"])
	assert.Equal(t, 2.0, line["seeds"])
	assert.Greater(t, line["gradients"], 4000*line["leapfrogs_per_draw"].(float64), "warm-up counts")
}

func TestFitsThatCannotBeCheckedAreMeasuredAndMarked(t *testing.T) {
	for want, prior := range map[verdict]dist.Distribution{
		unchecked:  dist.Normal(0, 1),
		unreliable: dist.Mixture([]float64{0.5, 0.5}, dist.Normal(-1, 0.01), dist.Normal(1, 0.01)),
	} {
		build := func(suite.Data) *model.Model {
			m := model.New()
			m.Param("x", prior, model.Size(10))
			return m
		}
		r, err := measure(t.Context(), suite.Case{Name: "new", Build: build}, nil, 1)
		require.NoError(t, err)
		assert.Equal(t, want, r.verdict)
		assert.Positive(t, r.speed)
	}
}

func TestMediansOfOddAndEvenCounts(t *testing.T) {
	assert.Equal(t, figures{speed: 2}, medians([]figures{{speed: 9}, {speed: 1}, {speed: 2}}))
	assert.Equal(t, figures{speed: 5}, medians([]figures{{speed: 9}, {speed: 1}}))
}

func TestUndefinedFiguresAreNullInJSON(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, newJSONLines(&out, false)(result{figures: figures{maxRHat: math.NaN()}}))
	assert.Contains(t, out.String(), `"max_rhat":null`)
}

func TestAWrongPosteriorGetsNoSpeed(t *testing.T) {
	c := suite.Core()[0]
	data, err := c.Load("")
	require.NoError(t, err)
	data["y"].([]float64)[0] += 20
	_, err = measure(t.Context(), c, data, 1)
	assert.ErrorContains(t, err, "the posterior is wrong")
}

func TestBadArguments(t *testing.T) {
	assert.ErrorContains(t, run(t.Context(), []string{"nothing"}, io.Discard, io.Discard), `no case "nothing"`)
	assert.ErrorContains(t, run(t.Context(), []string{"-seeds", "0"}, io.Discard, io.Discard), "at least 1")
	assert.ErrorIs(t, run(t.Context(), []string{"unseen"}, io.Discard, io.Discard), suite.ErrNeedsPosteriorDB)
	assert.ErrorIs(t, run(t.Context(), []string{"wells"}, io.Discard, io.Discard), suite.ErrNeedsPosteriorDB)
	assert.ErrorContains(t, run(t.Context(), []string{"-posteriordb", t.TempDir(), "wells"}, io.Discard, io.Discard), "wells_data.json.zip")
}
