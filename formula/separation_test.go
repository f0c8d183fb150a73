package formula

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/table"
)

func readCSV(t *testing.T, text string) *table.Table {
	t.Helper()
	data, err := table.Read(strings.NewReader(strings.Join(strings.Fields(text), "\n")), table.Options{})
	require.NoError(t, err)
	return data
}

func separationIn(t *testing.T, data *table.Table, formula, family string, priors ...string) []diagnostics.Finding {
	t.Helper()
	in, err := newInspection(build(t, data, formula, family, priors...))
	require.NoError(t, err)
	return in.separation()
}

func TestSeparationNamesThePredictorAndTheRows(t *testing.T) {
	for _, c := range []struct{ formula, family, data, want string }{
		{"y ~ x + z", "bernoulli", "y,x,z 0,0,1 1,0,2 0,0,3 1,0,1 1,1,2 1,1,0", "by x. All 2 rows with x = 1 have y = 1 (lines 6 and 7)."},
		{"y ~ x", "bernoulli", "y,x no,1 no,2 yes,3 yes,4 yes,5", "All 3 rows with x >= 3 have y = yes (lines 4, 5 and 6). All 2 rows with x <= 2 have y = no"},
		{"y ~ x", "bernoulli", "y,x 0,1e9 0,1000000002 1,1000000002 1,1000000003", "The one row with x >= 1000000003 has y = 1 (line 5)."},
		{"y ~ g", "bernoulli(probit)", "y,g 0,a 0,a 0,b 1,b 0,c 1,c", "All 2 rows with g = a have y = 0"},
		{"y ~ x + z", "bernoulli", "y,x,z 0,0,1 0,2,3 0,4,5 1,1,0 1,3,2 1,5,4", "by x and z. The response can be told without error in 6 of 6 rows"},
		{"y ~ a * b", "bernoulli", "y,a,b 1,p,r 1,p,r 0,p,s 1,p,s 0,q,r 1,q,r 0,q,s 1,q,s", "All 2 rows with a = p and b = r have y = 1"},
		{"y | trials(n) ~ g", "", "y,n,g 2,5,a 0,3,a 4,4,b 6,6,b 0,0,b", "All 2 rows with g = b have no failures (lines 4 and 5)."},
		{"y ~ g + x", "poisson", "y,g,x 3,a,1 0,a,2 5,a,4 0,b,1 0,b,2 1,c,3", "by g. All 2 rows with g = b have y = 0"},
		{"y ~ g", "ordinal", "y,g 1,a 2,a 3,a 3,b 3,b", "All 2 rows with g = b have y = 3"},
		{"y ~ g", "categorical", "y,g p,a q,a r,a p,b r,b", "All 2 rows with g = b have y = p or y = r"},
		{"y ~ x", "poisson", "y,x 0,1 0,2 0,3", "by Intercept. All 3 rows have y = 0"},
		{"y | weights(w) ~ g", "bernoulli", "y,g,w 0,a,1 1,a,1 1,b,2 0,b,0", "The one row with g = b has y = 1"},
		{"y ~ x", "bernoulli", "y,x 0,1 1,2 0,3 1,4", ""},
		{"y | trials(n) ~ x", "", "y,n,x 0,5,1 2,5,2 3,5,3 5,5,4", ""},
		{"y ~ g", "ordinal", "y,g 1,a 2,a 3,a 2,b 2,b", ""},
		{"y ~ x", "poisson", "y,x 0,1 2,2 0,3", ""},
	} {
		data := readCSV(t, c.data)
		found := separationIn(t, data, c.formula, c.family)
		if c.want == "" {
			assert.Empty(t, found, c.data)
			continue
		}
		require.Len(t, found, 1, c.data)
		assert.Equal(t, diagnostics.Separation, found[0].Kind)
		assert.Contains(t, found[0].Message, c.want)
		var priors []string
		for _, quoted := range regexp.MustCompile(`'([^']*)'`).FindAllStringSubmatch(found[0].Message, -1) {
			priors = append(priors, quoted[1])
		}
		assert.Contains(t, separationIn(t, data, c.formula, c.family, priors...)[0].Message, "the prior that you gave", priors)
	}
}

// In a plane, a separating line can be moved until it passes through two of the points.
func TestSeparationMatchesASearchOfAllLines(t *testing.T) {
	r, separated := rand.New(rand.NewPCG(1, 2)), 0
	for range 300 {
		x, z, y := []float64{0, 1, 0}, []float64{0, 0, 1}, []float64{0, 1, float64(r.IntN(2))}
		for range 3 + r.IntN(6) {
			x, z, y = append(x, float64(r.IntN(5)-2)), append(z, float64(r.IntN(5)-2)), append(y, float64(r.IntN(2)))
		}
		want := false
		for i := range x {
			for j := range x {
				sides := make([]float64, len(x))
				for k := range x {
					sides[k] = (2*y[k] - 1) * ((x[j]-x[i])*(z[k]-z[i]) - (z[j]-z[i])*(x[k]-x[i]))
				}
				want = want || slices.Min(sides) >= 0 && slices.Max(sides) > 0
			}
		}
		data := newTable(t, numbers("x", x...), numbers("z", z...), numbers("y", y...))
		require.Equal(t, want, separationIn(t, data, "y ~ x + z", "bernoulli") != nil, "%v %v %v", x, z, y)
		separated += int(indicator(want))
	}
	assert.InDelta(t, 150, separated, 130, "both answers must be common")
}

func TestOneRareLevelIsFoundAmongManyRows(t *testing.T) {
	s := right("", "y ~ x + z + f + w", "bernoulli", func(u *unit) float64 {
		u.w = u.chance(0.0005)
		return max(u.w, indicator(u.eta()+u.logistic() > 0))
	})
	found := separationIn(t, s.simulate(t, 20_000, 1), s.formula, s.family)
	require.Len(t, found, 1)
	assert.Regexp(t, `^Separation by w\. All \d+ rows with w = 1 have y = 1`, found[0].Message)
}

func TestSeparationReplacesTheAdviceToWiden(t *testing.T) {
	r := build(t, readCSV(t, "y,x 0,0 1,0 0,0 1,0 0,0 0,0 1,1 1,1 1,1 1,1 1,1 1,1"), "y ~ x", "bernoulli")
	draws := sample(t, r)
	summary := diagnostics.Summarize(draws)
	require.Contains(t, summary.Conclusion(), "wider")
	result, err := r.Describe("").Check(t.Context(), draws)
	require.NoError(t, err)
	summary = result.AddTo(summary)
	require.Len(t, summary.Findings, 1)
	assert.Equal(t, diagnostics.Separation, summary.Findings[0].Kind)
	assert.Equal(t, "x", summary.Findings[0].Variables[0])
	assert.Contains(t, summary.Verdict(), "separation")
}
