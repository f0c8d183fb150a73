package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
)

func TestCompareNoticesUnlikeFits(t *testing.T) {
	// Either gap leaves the same responses.
	table := "y,u,v\n0,,1\n0,2,\n" + strings.Repeat("0,3,5\n0,1,2\n0,5,3\n1,4,4\n1,2,6\n1,3,2\n", 4)
	u, _ := storedFit(t, table, "y ~ u", "--family", "bernoulli", "--drop-missing")
	v, _ := storedFit(t, table, "y ~ v", "--family", "bernoulli", "--drop-missing")
	o := kurumi(t, "compare", u, v)
	assert.Equal(t, exitBadInput, o.code)
	assert.Contains(t, o.stderr, "left out different rows")

	gaussian, _ := storedFit(t, table, "y ~ u", "--drop-missing")
	assert.Contains(t, decode[result](t, succeed(t, "compare", u, gaussian, "--json")).kinds(), diagnostics.Kind("mixed_likelihoods"))
}

func TestGroupWarningsReachTheUser(t *testing.T) {
	path := scratch(t, "fit.zarr")
	table := "y,year,store\n1,2020,Kyoto\n3,2021,Kyoto\n2,2022,Kyoto\n7,2020,Nara\n5,2021,Nara\n9,2022,Nara\n"
	o := piped(t, table, "fit", "-", "y ~ (year | store)", "--out", path, "--json", "--draws", "20", "--warmup", "50", "--max-depth", "3")
	assert.Contains(t, decode[result](t, o.stdout).kinds(), diagnostics.Kind("uncentred_slope"))
	assert.Contains(t, piped(t, "year,store\n2020,kyoto\n", "predict", path, "-").stderr, `did you mean "Kyoto"?`)

	strict := piped(t, "year,store\n2020,Nara\n2020,kyoto\n", "predict", path, "-", "--strict-labels")
	assert.Equal(t, exitBadInput, strict.code)
	assert.Contains(t, strict.stderr, `no such label: store "kyoto" (did you mean "Kyoto"?)`)
	assert.NotContains(t, strict.stderr, "Taken as new")
	assert.Empty(t, strict.stdout)
	assert.Contains(t, piped(t, "year,store\n2020,Nara\n", "predict", path, "-", "--strict-labels").stdout, `2020,"Nara"`)
}
