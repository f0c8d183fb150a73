package formula

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
)

func TestMatricesMatchR(t *testing.T) {
	data, cases := readReference[struct {
		Formula string
		Names   []string
		Columns [][]float64
	}](t, "matrices.json")
	require.Greater(t, len(cases), 20)
	for _, want := range cases {
		t.Run(want.Formula, func(t *testing.T) {
			f, err := parseFormula(want.Formula, func(left, right *node) []string { return otherColumns(data, left, right) })
			require.NoError(t, err)
			learnt := newMemory()
			got, err := frame{Table: data, memory: &learnt, learning: true}.matrix(f.fixed, nil)
			require.NoError(t, err)
			require.Len(t, got, len(want.Columns), "R has %q", want.Names)
			for j, c := range got {
				if c.values == nil {
					assert.Equal(t, "(Intercept)", want.Names[j])
				} else {
					assert.InDeltaSlice(t, want.Columns[j], c.values, 1e-10, "%s, which R calls %s", c.name, want.Names[j])
				}
			}
		})
	}
}

func TestFitsMatchNumPyro(t *testing.T) {
	data, cases := readReference[struct {
		Family, Formula string
		Priors          []string
		Posterior       map[string]mctest.Reference
	}](t, "fits.json")
	var comparisons mctest.Family
	var covered []string
	for _, c := range cases {
		tr := sample(t, build(t, data, c.Formula, c.Family, c.Priors...))
		for name, want := range c.Posterior {
			chains, err := tr.Chains(name)
			require.NoError(t, err)
			comparisons.Chains(c.Family+": "+c.Formula+": "+name, chains, want)
		}
		covered = append(covered, c.Family)
	}
	assert.Subset(t, Families(), covered)
	assert.NoError(t, comparisons.Err())
	t.Logf("largest difference %.2f standard errors, of %.2f allowed", comparisons.Worst(), comparisons.Bound())
}
