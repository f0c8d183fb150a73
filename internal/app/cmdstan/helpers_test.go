package cmdstan

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
)

const knownData = `{"N": 4, "y": [1, 2, 3, 2], "missing": NaN, "ceiling": Infinity}`

// built makes a program's executable as make would, and reads its cargo back.
func built(t *testing.T, path string, flags ...string) *Cargo {
	executable := filepath.Join(t.TempDir(), "program")
	succeed(t, &Cargo{Tool: "stanc"}, strings.Join(append(flags, "--executable="+executable, path), " "))
	file, err := os.Open(executable)
	require.NoError(t, err)
	defer file.Close()
	cargo, _, err := readCargo(file)
	require.NoError(t, err)
	return cargo
}

// known returns the program of testdata, and moves to a folder that has its data.
func known(t *testing.T) *Cargo {
	source, errSource := os.ReadFile("testdata/known.stan")
	included, errIncluded := os.ReadFile("testdata/halved.stanfunctions")
	require.NoError(t, errSource)
	require.NoError(t, errIncluded)
	t.Chdir(t.TempDir())
	write(t, "data.json", knownData)
	return program(strings.Replace(string(source), "#include halved.stanfunctions", string(included), 1))
}

func program(source string) *Cargo {
	return &Cargo{Name: "test_model", File: "test.stan", Source: source}
}

func write(t *testing.T, path, text string) {
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func execute(t *testing.T, c *Cargo, line string) (code int, stdout, stderr string) {
	var out, complaints strings.Builder
	code = c.Run(t.Context(), strings.Fields(line), &out, &complaints)
	return code, out.String(), complaints.String()
}

func succeed(t *testing.T, c *Cargo, line string) string {
	code, stdout, stderr := execute(t, c, line)
	require.Zero(t, code, stderr)
	return stdout
}

func column(t *testing.T, path, name string) (values []float64) {
	rows, err := readColumns(path, []string{name})
	require.NoError(t, err)
	for _, row := range rows {
		values = append(values, row[0])
	}
	return values
}

func mean(t *testing.T, path, name string) float64 { return stat.Mean(column(t, path, name), nil) }
