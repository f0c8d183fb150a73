package posterior_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/stan/check"
	"github.com/kurumi-mcmc/kurumi/internal/stan/posterior"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
)

func build(tb testing.TB, source string, data map[string]any, options posterior.Options) *posterior.Posterior {
	tb.Helper()
	program, err := syntax.Parse("test.stan", source, nil)
	require.NoError(tb, err, source)
	require.NoError(tb, check.Program(program), source)
	p, err := posterior.New(program, data, options)
	require.NoError(tb, err, source)
	return p
}

func density(tb testing.TB, p *posterior.Posterior) *posterior.Density {
	tb.Helper()
	d, err := p.Unconstrained()
	require.NoError(tb, err)
	return d
}
