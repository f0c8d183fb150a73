package formula

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func eightPoints(t testing.TB) *table.Table {
	return newTable(t,
		numbers("x", 0.01482, 0.00784, 0.08450, 0.12902, -0.02953, 0.07912, -0.01812, 0.07341),
		numbers("y", 311, 122, 243, 248, 91, 281, 142, 295))
}

func conflicts(tr *trace.Trace) (names []string) {
	for _, f := range diagnostics.Summarize(tr).Findings {
		if f.Kind == diagnostics.PriorConflict {
			names = append(names, f.Variables...)
		}
	}
	return names
}

// The references integrate the line out in closed form, and sigma by quadrature.
func TestGivenPriorsApplyAsReported(t *testing.T) {
	var comparisons mctest.Family
	flat := sample(t, build(t, eightPoints(t), "y ~ x", "", "Intercept=Flat()", "x=Flat()", "sigma=HalfNormal(1)"))
	comparisons.Trace(flat, "Intercept", mctest.Reference{Mean: 173.105405, SD: 5.832069})
	comparisons.Trace(flat, "x", mctest.Reference{Mean: 1020.807952, SD: 85.852945})
	comparisons.Trace(flat, "sigma", mctest.Reference{Mean: 12.833002, SD: 0.496079})
	assert.Equal(t, []string{"sigma"}, conflicts(flat))

	normal := sample(t, build(t, eightPoints(t), "y ~ x", "", "Intercept=Normal(0,1)", "x=Normal(0,1)", "sigma=HalfNormal(1)"))
	comparisons.Trace(normal, "Intercept", mctest.Reference{Mean: 2.665808, SD: 0.999271})
	comparisons.Trace(normal, "x", mctest.Reference{Mean: 0.149222, SD: 0.999988})
	assert.NoError(t, comparisons.Err())
}

func TestDefaultsDoNotConflict(t *testing.T) {
	assert.Empty(t, conflicts(sample(t, build(t, eightPoints(t), "y ~ x", ""))))
	data := shops(t)
	for formula, family := range map[string]string{
		"I(1e9 + 1e6 * real) ~ I(x / 1e5) + season":   "gaussian",
		"I(1e3 + real) ~ 0 + season + x":              "gaussian",
		"I(1e3 + real) ~ 0 + x":                       "gaussian",
		"real ~ I(x + 2000) * z + I((x + 2000)^2)":    "gaussian",
		"sold ~ x + (z | store)":                      "gaussian",
		"I(real / 1e6) ~ x":                           "student",
		"flag ~ I(1e4 * x)":                           "bernoulli",
		"hits | trials(1000 * n) ~ x":                 "binomial",
		"count ~ I(x + 2000) + offset(log(1e6 * n))":  "poisson",
		"count ~ x + (1 | store)":                     "negbinomial",
		"I(1e8 * cost) ~ x":                           "gamma",
		"I(share / 100) ~ x":                          "beta",
		"grade ~ I(x + 2000) + offset(50 + z / 100) ": "ordinal",
	} {
		assert.Empty(t, conflicts(sample(t, build(t, data, formula, family))), formula)
	}
}

// However the columns are scaled, shifted and correlated, least squares lies well inside the default priors.
func TestDefaultsCoverLeastSquares(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0))
		rows := rapid.IntRange(5, 600).Draw(rt, "rows")
		hidden := make([]float64, rows)
		for i := range hidden {
			hidden[i] = r.NormFloat64()
		}
		column := func(name string) []float64 {
			unit := math.Pow(10, rapid.Float64Range(-3, 3).Draw(rt, "log unit of "+name))
			shift, noise := rapid.Float64Range(-100, 100).Draw(rt, "shift"), rapid.Float64Range(0.01, 1).Draw(rt, "noise")
			values := make([]float64, rows)
			for i := range values {
				values[i] = unit * (shift + hidden[i] + noise*r.NormFloat64())
			}
			return values
		}
		y, columns, formula := column("y"), [][]float64{column("a"), column("b")}, "y ~ 0 + a + b"
		data := newTable(t, numbers("y", y...), numbers("a", columns[0]...), numbers("b", columns[1]...))
		if rapid.Bool().Draw(rt, "intercept") {
			columns, formula = slices.Insert(columns, 0, slices.Repeat([]float64{1}, rows)), "y ~ a + b"
		}
		var best mat.VecDense
		require.NoError(rt, best.SolveVec(mat.NewDense(len(columns), rows, slices.Concat(columns...)).T(), mat.NewVecDense(rows, y)))
		for j, prior := range build(t, data, formula, "").Design.Priors()[:len(columns)] {
			p, err := parsePrior(prior.String())
			require.NoError(rt, err)
			mean, sd := p.call.args[0], p.call.args[1]
			centre, _ := constant(mean)
			assert.Less(rt, math.Abs(best.AtVec(j)-centre)/sd.value, 0.5, prior)
		}
	})
}

func TestSpreadsMatchTheInverse(t *testing.T) {
	const rows = 700 // several blocks
	r, x := rand.New(rand.NewPCG(1, 2)), mat.NewDense(rows, 4, nil)
	x.Apply(func(i, j int, _ float64) float64 { return math.Pow(float64(i)/100+r.Float64(), float64(j)) }, x)
	var inverse mat.Dense
	inverse.Mul(x.T(), x)
	require.NoError(t, inverse.Inverse(&inverse))
	s := newSpan(rows, [][]float64{nil, mat.Col(nil, 1, x), mat.Col(nil, 2, x), mat.Col(nil, 3, x)})
	for j, spread := range s.spreads {
		assert.InEpsilon(t, math.Sqrt(rows*inverse.At(j, j)), spread, 1e-9)
	}
}

func TestPriorsFindTheirParameters(t *testing.T) {
	r := build(t, shops(t), "sold ~ factor(grade) + I(z == 1 - x) + (x | store)", "",
		"grade[3] ~ cauchy(-1, beta = 2)", "grade=Flat()", "I(z==1-x)=student_t(3,0,1e-2)",
		"sd(x | store)=Truncated(Normal(1, 2), 0, Inf)", "sd=Exponential(1)", "cor=LKJ(4)")
	var given []string
	for _, p := range r.Design.Priors() {
		if !p.Default {
			given = append(given, p.String())
		}
	}
	assert.Equal(t, []string{
		"grade[2] = Flat()", "grade[3] = Cauchy(-1, beta = 2)", "grade[4] = Flat()", "I(z == 1 - x) = StudentT(3, 0, 1e-2)",
		"sd(Intercept|store) = Exponential(1)", "sd(x|store) = Truncated(Normal(1, 2), 0, Inf)", "cor(Intercept,x|store) = LKJ(4)",
	}, given)
}

func TestPrintedPriorsAreTheOnesInUse(t *testing.T) {
	const formula = "cost ~ x * season + (z | store)"
	first := build(t, shops(t), formula, "gamma")
	var printed []string
	for _, p := range first.Design.Priors() {
		printed = append(printed, p.String())
	}
	assert.Equal(t, logDensity(t, first), logDensity(t, build(t, shops(t), formula, "gamma", printed...)))
}

func TestSmallNoiseOnALargeLevelIsNoise(t *testing.T) {
	build(t, shops(t), "I(1e12 + real) ~ x", "")
}

func TestProperPriorAdmitsRedundantColumn(t *testing.T) {
	build(t, awkward(t), "y ~ price + double", "", "double=Normal(0, 1)")
	_, err := Build(awkward(t), "y ~ price + double", Options{Priors: []string{"double=Flat()"}})
	assert.ErrorContains(t, err, "collinear")
}

// Under LKJ(eta), every correlation of a k×k matrix has variance 1/(2·eta + k − 1).
func TestCorrelationsAreLKJ(t *testing.T) {
	r := build(t, shops(t), "sold ~ (x + z + n | store)", "", "cor=LKJ(1.5)", "sd=Uniform(0.999, 1.001)")
	prior, err := predict.Prior(t.Context(), r.Model, predict.Options{Draws: 4000, Seed: 1})
	require.NoError(t, err)
	var comparisons mctest.Family
	names := []string{"Intercept", "x", "z", "n"}
	for i, b := range names {
		comparisons.Trace(prior, b+"|store[0]", mctest.Reference{SD: 1})
		for _, a := range names[:i] {
			name := "cor(" + a + "," + b + "|store)"
			comparisons.Trace(prior, name, mctest.Reference{SD: math.Sqrt(1.0 / 6)})
			// Given r, the product of the effects has mean r, so E[r·u·v] = E[r²].
			product, u, v := values(t, prior, name), values(t, prior, a+"|store[0]"), values(t, prior, b+"|store[0]")
			for k := range product {
				product[k] *= u[k] * v[k]
			}
			mean, sd := stat.MeanStdDev(product, nil)
			comparisons.Estimate("effects under "+name, mean, stat.StdErr(sd, float64(len(product))), 1.0/6, 0)
		}
	}
	assert.NoError(t, comparisons.Err())
}
