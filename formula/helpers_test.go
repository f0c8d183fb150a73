package formula

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	_ "github.com/kurumi-mcmc/kurumi/internal/testing/seeded"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func newTable(t testing.TB, columns ...*table.Column) *table.Table {
	t.Helper()
	made, err := table.New(columns...)
	require.NoError(t, err)
	return made
}

func numbers(name string, values ...float64) *table.Column { return table.Numbers(name, values) }

func words(name string, values ...string) *table.Column { return table.Strings(name, values) }

// readReference returns the table and the cases that a script in testdata wrote.
func readReference[Case any](t testing.TB, file string) (*table.Table, []Case) {
	t.Helper()
	var reference struct {
		Table []struct {
			Name    string
			Numbers []float64
			Words   []string
		}
		Cases []Case
	}
	text, err := os.ReadFile(filepath.Join("testdata", file))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &reference))
	var columns []*table.Column
	for _, c := range reference.Table {
		if c.Words != nil {
			columns = append(columns, words(c.Name, c.Words...))
		} else {
			columns = append(columns, numbers(c.Name, c.Numbers...))
		}
	}
	return newTable(t, columns...), reference.Cases
}

// shops is the table of the peer's fits.
func shops(t testing.TB) *table.Table {
	data, _ := readReference[struct{}](t, "fits.json")
	return data
}

func build(t testing.TB, data *table.Table, formula, family string, priors ...string) *Regression {
	t.Helper()
	r, err := Build(data, formula, Options{Family: family, Priors: priors})
	require.NoError(t, err, formula)
	return r
}

func sample(t testing.TB, r *Regression) *trace.Trace {
	t.Helper()
	tr, err := mcmc.Sample(t.Context(), r.Model, mcmc.Options{Seed: 1})
	require.NoError(t, err, r.Design.Formula())
	return tr
}

func variableNames(t testing.TB, r *Regression) (names []string) {
	t.Helper()
	p, err := target.Of(r.Model, target.Plain)
	require.NoError(t, err)
	for _, v := range p.Variables() {
		for i := range v.Size() {
			names = append(names, v.ElementName(i))
		}
	}
	return names
}
