package stan_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/testing/conform"
)

// To add a program, or after changing one: go run ./bench/conform -test stan/testdata/NAME.stan
func TestProgramsMatchCmdStan(t *testing.T) {
	programs, err := filepath.Glob("testdata/*.stan")
	require.NoError(t, err)
	require.NotEmpty(t, programs)
	for _, program := range programs {
		t.Run(strings.TrimSuffix(filepath.Base(program), ".stan"), func(t *testing.T) {
			data, recorded := conform.Beside(program)
			answers, err := conform.ReadAnswers(recorded)
			require.NoError(t, err)
			for _, interpret := range []bool{false, true} {
				outcome := conform.Case{Program: program, Data: data, Interpret: interpret}.Compare(answers)
				assert.True(t, outcome.Verdict == conform.Match, "interpreted: %v; %v", interpret, outcome)
			}
		})
	}
}
