package diagnostics

import (
	"encoding/json"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func TestRowsAreTheSameOnAnyNumberOfCores(t *testing.T) {
	v := vector("beta", 53)
	tr := run{variables: []trace.Variable{vector("empty", 0), v}, lengths: []int{1001, 1001}, coefficient: 0.98}.trace()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := Summarize(tr)
	runtime.GOMAXPROCS(3)
	assert.Equal(t, alone, Summarize(tr))
	for i, row := range alone.Rows {
		want := Describe(must.Get(tr.Chains(v.ElementName(i))))
		want.Name = v.ElementName(i)
		assert.Equal(t, want, row)
	}
}

func TestRowByName(t *testing.T) {
	level := trace.Variable{Name: "level", Dims: []trace.Dim{{Size: 2, Labels: []string{"Kyoto", "Osaka"}}}}
	s := Summarize(run{variables: []trace.Variable{{Name: "mu"}, level}}.trace())
	want := s.Rows[2]
	assert.Equal(t, want, must.Get(s.Row("level[Osaka]")))
	slices.Reverse(s.Rows)
	assert.Equal(t, want, must.Get(s.Row("level[1]")))

	_, err := s.Row("levl[Osaka]")
	assert.ErrorContains(t, err, `did you mean "level"?`)
	s.Rows = nil
	_, err = s.Row("mu")
	assert.ErrorContains(t, err, "removed")
}

func TestNilTrace(t *testing.T) {
	assert.Equal(t, []Kind{TooFewDraws}, kinds(Summarize(nil)))
	assert.Contains(t, Summarize(nil).String(), "0 chains")
	assert.ErrorIs(t, Check(nil), ErrTooFewDraws)
	assert.Zero(t, Divergences(nil))
	assert.NotContains(t, Summary{}.String(), "No problems")
}

func TestASummaryComesBackFromJSON(t *testing.T) {
	labelled := trace.Variable{Name: "level", Role: trace.Derived, Dims: []trace.Dim{{Name: "store", Size: 2, Labels: []string{"Kyoto", "Nara"}}}}
	constant := func(_, _ int, values []float64, _ *trace.Stats) { values[0] = 2 }
	s := Summarize(run{variables: []trace.Variable{{Name: "c"}, labelled}, spoil: constant}.trace())
	s.Sensitivities = []Sensitivity{{Name: "c", Prior: 1, Likelihood: 2, OwnPrior: 3, Contraction: 4}}
	var back Summary
	require.NoError(t, json.Unmarshal(must.Get(json.Marshal(s)), &back))
	assert.Equal(t, s.String(), back.String())
	assert.Equal(t, s.Chains, back.Chains)
	assert.Equal(t, s.Sensitivities, back.Sensitivities)
	assert.Equal(t, s.Rows[2], must.Get(back.Row("level[Nara]")))
	assert.ErrorIs(t, back.Rows[0].Undefined, ErrConstant)
	assert.True(t, math.IsNaN(back.Rows[0].RHat))
}

func TestJSONHasNullForUndefinedFigures(t *testing.T) {
	s := Summarize(must.Get(trace.FromChains(map[string][][]float64{"c": {{2, 2, 2, 2}}})))
	s.Findings = s.Findings[:1]
	s.Findings[0].Message = "words"
	assert.JSONEq(t, `{
		"parameters": [{
			"name": "c", "role": "parameter", "mean": 2, "sd": 0, "hdi_low": 2, "hdi_high": 2,
			"mcse_mean": null, "mcse_sd": null, "ess_bulk": null, "ess_tail": null, "r_hat": null,
			"undefined": "all draws are equal"
		}],
		"findings": [{"kind": "too_few_draws", "message": "words"}],
		"chains": [{
			"draws": 4, "divergences": 0, "max_depth_hits": 0, "e_bfmi": null,
			"undefined": "the draws have no sampler statistics"
		}],
		"incomplete": false,
		"variables": [{"name": "c", "role": "parameter"}]
	}`, string(must.Get(json.Marshal(s))))

	healthy := Summarize(run{variables: []trace.Variable{{Name: "mu"}}}.trace())
	assert.Contains(t, string(must.Get(json.Marshal(healthy))), `"findings":[]`)
	assert.NotContains(t, string(must.Get(json.Marshal(healthy))), "null")
}

func TestDigitsFollowTheScale(t *testing.T) {
	for _, c := range []struct {
		v, sd float64
		want  string
	}{
		{1.23456, 0.5, "1.235"},
		{1000000.00123456, 0.0003, "1000000.001235"},
		{-0.0012, 300, "0"},
		{-0.0012, 3, "0.00"},
		{25012.3, 1500, "25012"},
		{1.23456e-12, 2e-13, "1.235e-12"},
		{-4.56789e20, 3e20, "-4.57e+20"},
		{1e-15, 1e-9, "1e-15"},
		{0.1, 0, "0.1"},
		{math.NaN(), 1, "-"},
	} {
		assert.Equal(t, c.want, formatResolved(c.v, c.sd, 3))
	}
}

func TestTableLinesUp(t *testing.T) {
	names := []string{"切片", "e\u0301", "line\nbreak", "sigma"}
	var variables []trace.Variable
	for _, name := range names {
		variables = append(variables, trace.Variable{Name: name})
	}
	text := Summarize(run{
		variables: variables,
		spoil:     func(_, _ int, v []float64, _ *trace.Stats) { v[0], v[1], v[3] = v[0]*1e5, v[1]*1e-12, v[3]+1e7 },
	}.trace()).String()

	// Stand-ins that take as many bytes as the originals take columns.
	lines := strings.Split(strings.NewReplacer("切片", "wide", "e\u0301", "e").Replace(text), "\n")
	require.Len(t, lines, 9, text)
	for _, line := range lines[3:7] {
		assert.Len(t, line, len(lines[2]), text)
	}
	assert.Equal(t, strings.Index(lines[5], "."), strings.Index(lines[6], "."), text)
}

func BenchmarkSummarize(b *testing.B) {
	for _, c := range []struct {
		size        int
		coefficient float64
	}{{3, 0.3}, {100, 0.3}, {100, 0.995}, {10_000, 0.3}} {
		b.Run(fmt.Sprintf("parameters=%d/autocorrelation=%v", c.size, c.coefficient), func(b *testing.B) {
			tr := run{variables: []trace.Variable{vector("beta", c.size)}, coefficient: c.coefficient}.trace()
			for b.Loop() {
				Summarize(tr)
			}
		})
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, size := range []int{3, 100, 10_000} {
		b.Run(fmt.Sprintf("parameters=%d", size), func(b *testing.B) {
			tr := run{variables: []trace.Variable{vector("beta", size)}}.trace()
			for b.Loop() {
				require.NoError(b, Check(tr))
			}
		})
	}
}
