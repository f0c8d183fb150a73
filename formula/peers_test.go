package formula

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func TestMatricesMatchR(t *testing.T) {
	data, cases := readReference[struct {
		Formula        string
		Names          []string
		Columns, Moved [][]float64
	}](t, "matrices.json")
	require.Greater(t, len(cases), 20)
	moved := data.Columns()
	for j, c := range moved {
		if line, ok := map[string][2]float64{"x": {1.5, 0.1}, "z": {1, 1}}[c.Name()]; ok {
			values, err := c.Numbers()
			require.NoError(t, err)
			values = floats.ScaleTo(make([]float64, len(values)), line[0], values)
			floats.AddConst(line[1], values)
			moved = slices.Clone(moved)
			moved[j] = numbers(c.Name(), values...)
		}
	}
	for _, want := range cases {
		t.Run(want.Formula, func(t *testing.T) {
			f, err := parseFormula(want.Formula, func(left, right *node) []string { return otherColumns(data, left, right) })
			require.NoError(t, err)
			compare := func(on frame, columns [][]float64) {
				got, err := on.matrix(f.fixed, nil)
				require.NoError(t, err)
				require.Len(t, got, len(columns), "R has %q", want.Names)
				for j, c := range got {
					if c.values == nil {
						assert.Equal(t, "(Intercept)", want.Names[j])
					} else {
						assert.InDeltaSlice(t, columns[j], c.values, 1e-10, "%s, which R calls %s", c.name, want.Names[j])
					}
				}
			}
			learnt := newMemory()
			compare(frame{Table: data, memory: &learnt, learning: true}, want.Columns)
			if want.Moved != nil {
				compare(frame{Table: newTable(t, moved...), memory: &learnt}, want.Moved)
			}
		})
	}
}

// A peerFit holds a peer's posterior of some parameters, and perhaps of the first rows' expected responses.
type peerFit struct {
	Family, Formula string
	Priors          []string
	Posterior       map[string]mctest.Reference
}

func TestFitsMatchNumPyroAndBrms(t *testing.T) {
	var comparisons mctest.Family
	var covered []string
	for _, file := range []string{"fits.json", "brms.json"} {
		data, cases := readReference[peerFit](t, file)
		firstRows, err := data.Select([]int{0, 1, 2, 3, 4, 5})
		require.NoError(t, err)
		for _, c := range cases {
			r := build(t, data, c.Formula, c.Family, c.Priors...)
			tr := sample(t, r)
			var prediction *trace.Trace
			if file == "brms.json" { // the other families have their own test of this
				prediction = predicted(t, r.Design, tr, withColumns(t, firstRows, "x", "z", "u", "v", "g", "store", "n"))
				crossValidate(t, r.Design, tr, data)
			}
			for name, want := range c.Posterior {
				source := tr
				if strings.HasPrefix(name, r.Design.Response()+"_mean[") {
					source = prediction
				}
				chains, err := source.Chains(name)
				require.NoError(t, err)
				comparisons.Chains(c.Family+": "+c.Formula+": "+name, chains, want)
			}
			covered = append(covered, r.Design.Family())
		}
	}
	assert.Subset(t, covered, Families())
	assert.NoError(t, comparisons.Err())
	t.Logf("largest difference %.2f standard errors, of %.2f allowed", comparisons.Worst(), comparisons.Bound())
}
