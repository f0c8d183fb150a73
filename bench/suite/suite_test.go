package suite_test

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/bench/suite"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
)

func allCases(t testing.TB) []suite.Case {
	cases, err := suite.Choose([]string{"core", "further", "centred"})
	require.NoError(t, err)
	return cases
}

func load(t testing.TB, c suite.Case) suite.Data {
	data, err := c.Load(os.Getenv("KURUMI_POSTERIORDB"))
	if errors.Is(err, suite.ErrNeedsPosteriorDB) {
		t.Skip("set KURUMI_POSTERIORDB to a clone of stan-dev/posteriordb to run this case")
	}
	require.NoError(t, err)
	return data
}

func TestPosteriorsMatchTheirReferences(t *testing.T) {
	var family mctest.Family
	for _, c := range allCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			tr, err := mcmc.Sample(t.Context(), c.Build(load(t, c)), mcmc.Options{})
			require.NoError(t, err)
			require.NoError(t, c.Compare(&family, diagnostics.Summarize(tr)))
		})
	}
	require.NoError(t, family.Err())
}

func BenchmarkCompile(b *testing.B) {
	for _, c := range allCases(b) {
		b.Run(c.Name, func(b *testing.B) {
			data := load(b, c)
			for b.Loop() {
				_, err := target.Of(c.Build(data), target.Recentred)
				require.NoError(b, err)
			}
		})
	}
}

func BenchmarkGradient(b *testing.B) {
	for _, c := range allCases(b) {
		b.Run(c.Name, func(b *testing.B) {
			p, err := target.Of(c.Build(load(b, c)), target.Recentred)
			require.NoError(b, err)
			e, position, gradient := p.NewEvaluator(), make([]float64, p.Dim()), make([]float64, p.Dim())
			for i := range position {
				position[i] = 0.1 * float64(1+i%5)
			}
			for b.Loop() {
				e.LogDensityGradient(position, gradient)
			}
		})
	}
}

func ExampleChoose() {
	fmt.Println(suite.Choose([]string{"linreg", "wells"}))
	// Output: [linreg wells] <nil>
}
