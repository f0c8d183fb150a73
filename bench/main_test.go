package main

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/bench/suite"
)

func TestJSONHasThePeersKeys(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, run(t.Context(), []string{"-json", "linreg"}, &out, io.Discard))
	var line map[string]any
	require.NoError(t, json.Unmarshal(out.Bytes(), &line))
	assert.Equal(t, []string{"case", "core_seconds", "engine", "ess_per_core_second", "leapfrogs_per_draw", "max_rhat", "min_ess"},
		slices.Sorted(maps.Keys(line)))
	assert.Equal(t, "kurumi", line["engine"])
}

func TestAWrongPosteriorGetsNoSpeed(t *testing.T) {
	c := suite.Core()[0]
	data, err := c.Load("")
	require.NoError(t, err)
	data["y"].([]float64)[0] += 20
	_, err = measure(t.Context(), c, data)
	assert.ErrorContains(t, err, "the posterior is wrong")
}

func TestBadArguments(t *testing.T) {
	assert.ErrorContains(t, run(t.Context(), []string{"nothing"}, io.Discard, io.Discard), `no case "nothing"`)
	assert.ErrorIs(t, run(t.Context(), []string{"wells"}, io.Discard, io.Discard), suite.ErrNeedsPosteriorDB)
	assert.ErrorContains(t, run(t.Context(), []string{"-posteriordb", t.TempDir(), "wells"}, io.Discard, io.Discard), "wells_data.json.zip")
}
