package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
)

const sample = "../../../examples/data/diabetes.csv"

var (
	flatPriors = []string{"--prior", "Intercept=Flat()", "--prior", "x=Flat()", "--prior", "sigma=HalfNormal(1)"}
	stanFiles  = []string{"../../../trace/stancsv/testdata/plain_1.csv", "../../../trace/stancsv/testdata/plain_2.csv"}
)

type outcome struct {
	stdout, stderr string
	code           int
}

func piped(t *testing.T, stdin string, args ...string) outcome {
	var stdout, stderr strings.Builder
	code := Run(t.Context(), Kurumi(), args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{stdout.String(), stderr.String(), code}
}

func kurumi(t *testing.T, args ...string) outcome { return piped(t, "", args...) }

// succeed returns the standard output of a command that must work.
func succeed(t *testing.T, args ...string) string {
	t.Helper()
	o := kurumi(t, args...)
	require.Zero(t, o.code, o.stderr)
	return o.stdout
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

type result struct {
	Parameters []parameterJSON
	Findings   []diagnostics.Finding
	RowsUsed   int `json:"rows_used"`
}

func (r result) kinds() (kinds []diagnostics.Kind) {
	for _, f := range r.Findings {
		kinds = append(kinds, f.Kind)
	}
	return kinds
}

func scratch(t *testing.T, name string) string { return filepath.Join(t.TempDir(), name) }

func contents(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}
