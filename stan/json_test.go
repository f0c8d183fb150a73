package stan

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAProgramFromJSONKeepsItsFilesAndLines(t *testing.T) {
	folder := t.TempDir()
	included := filepath.Join(folder, "head.stan")
	require.NoError(t, os.WriteFile(included, []byte("data {\nint N;\n}"), 0o644))
	program, err := Parse("p.stan", "#include head.stan\ntransformed data { reject(N); }", Include(folder))
	require.NoError(t, err)
	text, err := json.Marshal(program)
	require.NoError(t, err)
	require.NoError(t, os.Remove(included))

	var again Program
	_, err = again.Model(nil)
	assert.ErrorContains(t, err, "the program is empty")
	require.NoError(t, json.Unmarshal(text, &again))
	_, err = again.Model(nil)
	assert.ErrorContains(t, err, included+":2:5: N is missing")
	_, err = again.Model(map[string]any{"N": 3})
	requireOnLineTwo(t, err, "^3$")

	assert.ErrorContains(t, json.Unmarshal([]byte(`{"path": "p.stan", "text": "#include head.stan"}`), &again), "cannot include")
}
