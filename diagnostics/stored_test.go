package diagnostics

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

func TestStoreIsJudgedAsMemoryIs(t *testing.T) {
	matrix := trace.Variable{Name: "m", Dims: []trace.Dim{{Size: 3}, {Size: 4}}}
	for name, tr := range map[string]*trace.Trace{
		"healthy":     run{variables: []trace.Variable{matrix, {Name: "s"}}}.trace(),
		"with priors": tracetest.Fill(t, tracetest.Layout(2, 50), 50, 41),
		"empty":       tracetest.Fill(t, tracetest.Layout(2, 50), 0, 0),
		"faulty": run{variables: []trace.Variable{matrix}, spoil: func(chain, _ int, values []float64, stats *trace.Stats) {
			values[5], values[7], stats.Divergent = values[5]+float64(chain), math.NaN(), values[2] > 1.5
		}}.trace(),
	} {
		path := filepath.Join(t.TempDir(), "fit.zarr")
		require.NoError(t, store.Save(path, tr, store.Options{}))
		s := must.Get(store.Open(path))
		assert.Equal(t, string(must.Get(json.Marshal(Summarize(tr)))), string(must.Get(json.Marshal(must.Get(SummarizeStore(s))))), name)
		assert.Equal(t, Check(tr), must.Get(CheckStore(s)), name)
		assert.Equal(t, Check(tr), Check(s), name)
		assert.Equal(t, Summarize(tr).String(), Summarize(s).String(), name)
	}
	_, err := SummarizeStore((*store.Store)(nil))
	assert.Error(t, err)
}

func TestDamagedStoreGivesNoFigures(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fit.zarr")
	require.NoError(t, store.Save(path, run{variables: []trace.Variable{{Name: "s"}}}.trace(), store.Options{}))
	require.NoError(t, os.Truncate(filepath.Join(path, "posterior", "s", "0.0"), 8))
	s := must.Get(store.Open(path))
	summary := Summarize(s)
	assert.Empty(t, summary.Rows)
	require.Len(t, summary.Findings, 1)
	assert.Equal(t, Unreadable, summary.Findings[0].Kind)
	assert.Contains(t, summary.String(), "cannot be read")
	assert.ErrorIs(t, Check(s), store.ErrCorrupt)
}

func TestCSV(t *testing.T) {
	s := Summarize(must.Get(trace.FromChains(map[string][][]float64{
		"=HYPERLINK(\"x\")": {{1, 1, 1, 1}}, "slope, \"net\"": autoregressive(newRand(1), 0, 4),
	})))
	var text strings.Builder
	require.NoError(t, s.WriteCSV(&text))
	rows := must.Get(csv.NewReader(strings.NewReader(text.String())).ReadAll())
	assert.Equal(t, "name,role,mean,sd,hdi_low,hdi_high,mcse_mean,mcse_sd,ess_bulk,ess_tail,r_hat,undefined", strings.Join(rows[0], ","))
	assert.Equal(t, []string{`'=HYPERLINK("x")`, "parameter", "1", "0", "1", "1", "", "", "", "", "", "all draws are equal"}, rows[1])
	assert.Equal(t, `slope, "net"`, rows[2][0])
	assert.Equal(t, s.Rows[1].Mean, must.Get(strconv.ParseFloat(rows[2][2], 64)))
}
