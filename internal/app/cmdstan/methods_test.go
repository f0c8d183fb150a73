package cmdstan

import (
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/trace/stancsv"
)

const (
	withData = " data file=data.json random seed=1"
	point    = `{"grid": [[11, 12, 13], [21.1, 22, 23]], "mu": 1.5, "rate": 3, "shares": [0.2, 0.3, 0.5]}`
)

// checkKnown allows a quarter of each posterior sd, which is 4 standard errors at an ESS of 250.
func checkKnown(t *testing.T) {
	for name, law := range map[string][2]float64{
		"grid.2.1": {21, 0.1}, "grid.1.3": {13, 0.3}, "mu": {2, 0.5}, "half": {1, 0.25}, "rate": {2, 0.45}, "shares.3": {0.5, 0.05}, "noticed": {1, 0},
	} {
		assert.InDelta(t, law[0], mean(t, "output.csv", name), law[1]/4, name)
	}
}

func TestSampleWritesCmdStansFile(t *testing.T) {
	console := succeed(t, known(t), "sample adapt save_metric=1"+withData+" output save_cmdstan_config=1")
	checkKnown(t)
	text := read(t, "output.csv")
	assert.Contains(t, text, "#     num_warmup = 1000 (Default)\n")
	assert.Contains(t, text, "energy__,grid.1.1,grid.2.1,grid.1.2,")
	assert.Contains(t, text, "# kurumi_version = ")
	assert.Regexp(t, `Iteration: 2000 / 2000 \[100%\]  \(Sampling\)\n\n Elapsed Time: `, console)
	var tuning struct {
		StepSize float64
		Metric   []float64 `json:"inv_metric"`
	}
	require.NoError(t, json.Unmarshal([]byte(read(t, "output_metric.json")), &tuning))
	assert.InEpsilonSlice(t, []float64{0.01, 0.01, 0.04, 0.04, 0.09, 0.09, 0.25, 0.0513}, tuning.Metric[:8], 0.3)
	assert.True(t, slices.ContainsFunc(column(t, "output.csv", "stepsize__"), func(size float64) bool { return math.Abs(size-tuning.StepSize) < 1e-6 }))
	assert.True(t, json.Valid([]byte(read(t, "output_config.json"))))
}

func TestAChainIsTheSameAloneOrAmongOthers(t *testing.T) {
	p := known(t)
	succeed(t, p, "sample num_samples=200 num_chains=2 id=5 num_threads=2"+withData)
	succeed(t, p, "sample num_samples=200 id=6"+withData)
	assert.Equal(t, column(t, "output_6.csv", "y_new"), column(t, "output.csv", "y_new"))
	assert.NotEqual(t, column(t, "output_5.csv", "mu"), column(t, "output.csv", "mu"))
	assert.Contains(t, read(t, "output_6.csv"), "# id = 6\n")
}

func TestWarmupIsALimitUnlessItIsSaved(t *testing.T) {
	p := known(t)
	iterations := func(line string) int {
		succeed(t, p, line+withData)
		n, _ := strconv.Atoi(regexp.MustCompile(`kurumi_warmup_iterations = (\d+)`).FindStringSubmatch(read(t, "output.csv"))[1])
		return n
	}
	assert.Less(t, iterations("sample num_samples=10"), 500)
	assert.LessOrEqual(t, iterations("sample num_samples=10 num_warmup=30"), 30)
	assert.Equal(t, 500, iterations("sample num_samples=10 num_warmup=500 save_warmup=1 thin=3"))
	assert.Len(t, column(t, "output.csv", "mu"), 167+4)
	draws, err := stancsv.ReadFiles("output.csv")
	require.NoError(t, err)
	assert.Equal(t, 4, draws.Len())
}

func TestAGivenMetricAndStepAreKept(t *testing.T) {
	p := known(t)
	write(t, "metric.json", `{"metric_type": "diag_e", "inv_metric": [0.01, 0.01, 0.04, 0.04, 0.09, 0.09, 0.25, 0.05, 0.04, 0.02]}`)
	write(t, "init.json", point)
	succeed(t, p, "sample num_warmup=0 adapt engaged=0 algorithm=hmc metric_file=metric.json stepsize=0.6 init=init.json"+withData)
	checkKnown(t)
	assert.Contains(t, read(t, "output.csv"), "# Step size = 0.6\n# Diagonal elements of inverse mass matrix:\n# 0.01, 0.01, 0.04,")
	assert.Greater(t, mean(t, "output.csv", "accept_stat__"), 0.8, "the metric suits the coordinates")
}

func TestUnreliableDrawsAreAWarningBeforeTheLastLineOfProgress(t *testing.T) {
	console := succeed(t, known(t), "sample num_warmup=0 adapt engaged=0 algorithm=hmc stepsize=1e-5 engine=nuts max_depth=1"+withData)
	assert.Regexp(t, `(?s)\nExamine .*unreliable.*\[100%\]`, console)
	assert.Len(t, column(t, "output.csv", "mu"), 1000)
}

func TestFixedParamKeepsEachChainsStart(t *testing.T) {
	p := known(t)
	write(t, "init_1.json", point)
	write(t, "init_2.json", `{"mu": -3, "other": 1}`)
	succeed(t, p, "sample algorithm=fixed_param num_chains=2 init=init.json"+withData)
	assert.InDelta(t, 21.1, mean(t, "output_1.csv", "grid.2.1"), 1e-9)
	assert.InDelta(t, -1.5, mean(t, "output_2.csv", "half"), 1e-9)
	assert.InDelta(t, 1, stat.StdDev(column(t, "output_2.csv", "y_new"), nil), 0.1)
	succeed(t, p, "sample algorithm=fixed_param num_samples=1 init=0"+withData)
	assert.InDelta(t, 1, mean(t, "output.csv", "rate"), 1e-9)
	assert.InDelta(t, 1.0/3, mean(t, "output.csv", "shares.2"), 1e-7)
}

func TestOptimizeAndLaplace(t *testing.T) {
	p := known(t)
	assert.Contains(t, succeed(t, p, "optimize"+withData), "Optimization terminated normally")
	assert.InDelta(t, 1.9, mean(t, "output.csv", "rate"), 1e-6)
	succeed(t, p, "optimize jacobian=1 output file=mode.csv"+withData)
	assert.InDelta(t, 2, mean(t, "mode.csv", "rate"), 1e-6)
	succeed(t, p, "laplace mode=mode.csv"+withData)
	checkKnown(t)
	assert.InDelta(t, -5, mean(t, "output.csv", "log_q__"), 0.3)
	assert.InDelta(t, mean(t, "mode.csv", "lp__")-5, mean(t, "output.csv", "log_p__"), 0.3)
	assert.Contains(t, succeed(t, p, "optimize iter=1"+withData), "Maximum number of iterations")
}

func TestOnlyJacobianTrueCountsTheProgramsOwn(t *testing.T) {
	t.Chdir(t.TempDir())
	p := program("parameters { real x; } transformed parameters { jacobian += x; } model { x ~ std_normal(); }")
	for line, mode := range map[string]float64{"optimize": 0, "optimize jacobian=1": 1} {
		succeed(t, p, line)
		assert.InDelta(t, mode, mean(t, "output.csv", "x"), 1e-6, line)
	}
}

func TestPathfinder(t *testing.T) {
	p := known(t)
	succeed(t, p, "pathfinder"+withData)
	checkKnown(t)
	succeed(t, p, "pathfinder num_paths=2 num_draws=3 psis_resample=0"+withData)
	assert.Len(t, column(t, "output.csv", "lp_approx__"), 6)

	before := column(t, "output.csv", "mu")
	for _, other := range []string{"history_size=1", "id=2"} {
		succeed(t, p, "pathfinder num_paths=2 num_draws=3 psis_resample=0 "+other+withData)
		assert.NotEqual(t, before, column(t, "output.csv", "mu"), other)
	}

	// The approximation of a normalised normal is exact.
	succeed(t, program("parameters { real x; } model { x ~ normal(3, 2); }"), "pathfinder random seed=1")
	assert.InDeltaSlice(t, column(t, "output.csv", "lp__"), column(t, "output.csv", "lp_approx__"), 1e-5)
}

func TestVariational(t *testing.T) {
	t.Chdir(t.TempDir())
	p := program("parameters { real<lower=0> s; real x; } model { log(s) ~ normal(1, 1); target += -log(s); x ~ normal(log(s), 1); }")
	sds := map[string]float64{"meanfield": 1, "fullrank": math.Sqrt2}
	for _, algorithm := range []string{"meanfield", "fullrank"} {
		succeed(t, p, "variational algorithm="+algorithm+" tol_rel_obj=0.0001 iter=100000 output_samples=4000 random seed=1")
		x := column(t, "output.csv", "x")
		assert.Len(t, x, 4001)
		assert.InDelta(t, math.E, column(t, "output.csv", "s")[0], 0.03, "the first row is at the normal's mean")
		assert.InEpsilon(t, sds[algorithm], stat.StdDev(x[1:], nil), 4/math.Sqrt(2*4000), algorithm)
	}
	assert.InDeltaSlice(t, column(t, "output.csv", "log_p__"), column(t, "output.csv", "log_g__"), 0.01, "full rank is exact")

	assert.Contains(t, succeed(t, p, "variational iter=3 eta=0.125 adapt engaged=0"), "The algorithm may not have converged.")
	assert.Contains(t, read(t, "output.csv"), "# Stepsize adaptation complete.\n# eta = 0.125\n0,0,0,")
}

func TestDiagnoseComparesGradients(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "start.json", `{"s": 1}`)
	p := program("parameters { real<lower=0> s; } model { target += -3 * s; }")
	assert.Regexp(t, `Log probability=-3\n(?s:.*) 0 +0 +-2 +-2 `, succeed(t, p, "diagnose init=start.json"))
	code, _, stderr := execute(t, p, "diagnose test=gradient epsilon=1 init=start.json")
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "differs from finite differences")
}

func TestFailuresOfGeneratedQuantitiesAreReported(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "fit.csv", "x\n1\n-1\n-2\n")
	p := program("parameters { real x; } model { x ~ std_normal(); } generated quantities { real y = normal_rng(0, x); }")
	assert.Contains(t, succeed(t, p, "generate_quantities fitted_params=fit.csv"), "Exception: every generated quantity is NaN in 2 rows")
	assert.Contains(t, succeed(t, p, "sample num_samples=30"), "Exception: every")
	assert.NotContains(t, succeed(t, p, "sample num_samples=0 algorithm=hmc engine=nuts max_depth=30"), "\nEx")
}

func TestTuplesAreSummarisedAsAProgramNamesThem(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, program("generated quantities { real w2 = 0; array[2] tuple(real, vector[2]) w = {(1, [2, 3]'), (4, [5, 6]')}; }"), "sample num_samples=2")
	table := succeed(t, &Cargo{Tool: "stansummary"}, "-i w output.csv")
	assert.Regexp(t, `w\[2\]\.2\[1\] +5 `, table)
	assert.NotContains(t, table, "w2")
}

func TestGenerateQuantitiesFromGivenDraws(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "fit.csv", "# a comment\nlp__,m.1.1,m.2.1,m.1.2,m.2.2,one.1,t:1,t:2.1,t:2.2\n0,1,2,3,4,1,5,6,7\n0,0,9,0,0,1,0,0,1\n")
	p := program("parameters { matrix[2, 2] m; simplex[1] one; tuple(real, vector[2]) t; } generated quantities { real g = m[2, 1] + 10 * t.2[2] + 100 * one[1]; }")
	succeed(t, p, "generate_quantities fitted_params=fit.csv")
	assert.Contains(t, read(t, "output.csv"), "\ng\n172\n119\n")
}

func TestLogProbHasTheProgramsOwnConstant(t *testing.T) {
	t.Chdir(t.TempDir())
	p := program(`parameters { real<lower=0> s; real<lower=s, upper=9> above; real<lower=0, upper=5> flat; simplex[3] shares; }
		model { target += normal_lpdf(s | 0, 2) + normal_lpdf(above | 1, 1); }`)
	write(t, "point.json", `{"s": 3, "above": 6, "flat": 2.5, "shares": [0.2, 0.3, 0.5]}`)
	succeed(t, p, "log_prob constrained_params=point.json jacobian=0")
	assert.InDelta(t, distuv.Normal{Sigma: 2}.LogProb(3)+distuv.UnitNormal.LogProb(5), mean(t, "output.csv", "lp__"), 1e-6)
	assert.InDelta(t, -5*6*0.25, mean(t, "output.csv", "g_above"), 1e-6)
	write(t, "free.json", `{"params_r": [[0, 0, 0, 0, 0], [0, 0, 40, 0, 0]]}`)
	succeed(t, p, "log_prob unconstrained_params=free.json")
	assert.InDeltaSlice(t, []float64{0, -1}, column(t, "output.csv", "g_flat"), 1e-6)
}

func TestRefusalsNameTheirCause(t *testing.T) {
	p := known(t)
	write(t, "short.json", `{"inv_metric": [1, 1], "grid": [1], "params_r": [1]}`)
	write(t, "negative.json", `{"grid": [[1, 1, 1], [1, 1, 1]], "mu": 0, "rate": -1, "shares": [0.2, 0.3, 0.5]}`)
	write(t, "partial.json", `{"mu": 0}`)
	write(t, "fit.csv", "lp__,mu\n0,1\n")
	for line, want := range map[string]string{
		"":                                            "name a method",
		"variational eta=0":                           "must be above 0",
		"sample opencl device=0":                      "opencl is not supported",
		"sample adapt window=10":                      "window=10 is not supported",
		"sample output diagnostic_file=d.csv":         "diagnostic_file=d.csv is not supported",
		"optimize algorithm=lbfgs tol_obj=0.1":        "tol_obj=0.1 is not supported",
		"sample delta=0.9":                            "delta=0.9 is either mistyped or misplaced",
		"sample thin=0":                               `"0" is not a valid value for thin`,
		"sample adapt delta=1":                        "delta is 1",
		"sample num_warmup=0":                         "num_warmup must be above 0",
		"sample init=-1":                              "init is -1",
		"sample init=start.data.R":                    "R's dump is not supported",
		"sample init=short.json":                      "short.json: grid",
		"sample init=negative.json":                   "rate",
		"sample algorithm=hmc metric_file=short.json": "short.json: inv_metric",
		"sample num_chains=3 output file=a.csv,b.csv": "2 files for 3 chains",
		"sample output file=nowhere/a.csv":            "nowhere",
		"laplace":                                     "needs a mode",
		"generate_quantities fitted_params=fit.csv":   "no column for the parameter grid.1.1",
		"log_prob constrained_params=partial.json":    "grid has no value",
		"log_prob constrained_params=negative.json":   "rate is -1",
		"log_prob unconstrained_params=short.json":    "params_r",
	} {
		code, stdout, stderr := execute(t, p, line+withData)
		assert.Equal(t, 1, code, line)
		assert.Regexp(t, "^Error: .*"+regexp.QuoteMeta(want), stderr, line)
		assert.NotContains(t, stdout, "[100%]", line)
	}
	succeed(t, p, "sample num_samples=1 adapt window=25 gamma=0.050"+withData)
}

func TestAFatalErrorEndsEveryMethodWithItsMessage(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "fit.csv", "x\n1\n")
	p := program(`parameters { real x; } model { x ~ std_normal(); } generated quantities { real y = 1; if (x < 100) fatal_error("too low"); }`)
	for _, line := range []string{"sample", "sample algorithm=fixed_param", "optimize", "pathfinder", "generate_quantities fitted_params=fit.csv"} {
		code, _, stderr := execute(t, p, line)
		assert.Equal(t, 1, code, line)
		assert.Contains(t, stderr, "too low", line)
		assert.NotContains(t, stderr, "panic", line)
	}
}
