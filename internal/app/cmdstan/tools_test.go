package cmdstan

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInstallReplacesOnlyItsOwnFolder(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "makefile"), "CMDSTAN_VERSION := 2.36.0")
	require.ErrorContains(t, Install(dir), "did not write")
	require.NoError(t, os.Remove(filepath.Join(dir, "makefile")))
	require.NoError(t, Install(dir))
	require.NoError(t, Install(dir))
	assert.Contains(t, read(t, filepath.Join(dir, "makefile")), "\nCMDSTAN_VERSION := "+stanVersion+"\n")
	assert.FileExists(t, filepath.Join(dir, "bin", "stansummary"+executableSuffix()))
	assert.Nil(t, own())
}

func TestAnExecutableCarriesItsProgramAndIncludes(t *testing.T) {
	p := built(t, "testdata/known.stan", "--threads", "--O1")
	t.Chdir(t.TempDir())
	write(t, "data.json", knownData)
	succeed(t, p, "optimize"+withData)
	assert.InDelta(t, 1, mean(t, "output.csv", "half"), 1e-6)
	assert.Contains(t, read(t, "output.csv"), "# model = known_model\n")
	assert.Contains(t, succeed(t, p, "info"), "STAN_THREADS=true\n")
}

func TestStancDescribesVariables(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "p.stan", "data { array[2] tuple(int, vector[2]) t; } transformed parameters { array[1] matrix[1, 1] m; }")
	stanc := &Cargo{Tool: "stanc"}
	assert.JSONEq(t, `{
		"inputs": {"t": {"type": [{"type": "int", "dimensions": 0}, {"type": "real", "dimensions": 1}], "dimensions": 1}},
		"parameters": {}, "transformed parameters": {"m": {"type": "real", "dimensions": 3}}, "generated quantities": {}, "included_files": []
	}`, succeed(t, stanc, "p.stan --info"))
	code, _, stderr := execute(t, stanc, "--auto-format p.stan")
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "does not support the option auto-format")
}

func TestSummaryAndDiagnosis(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "few.csv", "lp__,x.1,x.2\n0,1,0\n0,2,0\n0,4,0\n0,9,0\n")
	succeed(t, &Cargo{Tool: "stansummary"}, "--percentiles=25,50 -s 4 -i x[1] -c table.csv few.csv")
	assert.Regexp(t, `^name,Mean,MCSE,StdDev,MAD,25%,50%,ESS_bulk,ESS_tail,ESS_bulk/s,R_hat\nx\[1\],4,[^,]+,3.559,2.224,1.75,3,[^\n]+\n$`, read(t, "table.csv"))

	p := program("parameters { vector[1] x; } model { x ~ std_normal(); }")
	succeed(t, p, "sample num_chains=2 random seed=1")
	assert.Contains(t, succeed(t, &Cargo{Tool: "diagnose"}, "output_1.csv output_2.csv"), "no problems detected")
	succeed(t, p, "sample num_chains=2 adapt engaged=0 algorithm=hmc stepsize=1e-3 engine=nuts max_depth=1 random seed=1")
	findings := succeed(t, &Cargo{Tool: "diagnose"}, "output_1.csv output_2.csv")
	assert.Contains(t, findings, "x[1]")
	assert.NotContains(t, findings, "no problems")
}
