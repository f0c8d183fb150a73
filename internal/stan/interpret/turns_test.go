package interpret

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/stan/check"
	"github.com/kurumi-mcmc/kurumi/internal/stan/eager"
	"github.com/kurumi-mcmc/kurumi/internal/stan/record"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
)

func TestEveryLoopAndCallCountsTowardsTheLimit(t *testing.T) {
	for _, statement := range []string{"while (1) {}", "for (i in 1:4) {}", "for (x in [1, 2, 3, 4]) {}", "f(); f(); f(); f();"} {
		program, err := syntax.Parse("p.stan", "functions { void f() {} } transformed data {\n"+statement+"}", nil)
		require.NoError(t, err)
		require.NoError(t, check.Program(program))
		for _, machine := range []Machine{eager.New(0), record.New(eager.New(0))} {
			in := New(program, nil)
			_, err = in.With(machine, func() {
				in.turns = MaxTurns - 3 // to spare the seconds that it takes to get there
				in.Run(syntax.TransformedData)
			})
			assert.Regexp(t, `^p.stan:2:\d+: .* over the limit of 268435456 turns`, err, statement)
		}
	}
}
