package mcmc_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

var (
	serum       = []float64{0.01482, 0.00784, 0.08450, 0.12902, -0.02953, 0.07912, -0.01812, 0.07341}
	progression = []float64{311, 122, 243, 248, 91, 281, 142, 295}

	samplers = map[string]mcmc.Sampler{"auto": mcmc.AutoSampler, "NUTS": mcmc.NUTS, "HMC": mcmc.HMC}
)

func line(prior dist.Distribution, noise float64) *model.Model {
	m := model.New()
	x := m.Data("x", serum)
	intercept, slope := m.Param("intercept", prior), m.Param("slope", prior)
	m.Observe("y", dist.Normal(intercept.Add(slope.Mul(x)), m.Param("sigma", dist.HalfNormal(noise))), progression)
	return m
}

func eightSchools() *model.Model {
	m := model.New()
	mu, tau := m.Param("mu", dist.Normal(0, 5)), m.Param("tau", dist.HalfCauchy(5))
	z := m.Param("z", dist.Normal(0, 1), model.Size(8))
	m.Observe("y", dist.Normal(mu.Add(tau.Mul(z)), schoolErrors), schoolEffects)
	return m
}

var (
	schoolEffects = []float64{28, 8, -3, 7, -1, 1, 18, 12}
	schoolErrors  = []float64{15, 10, 16, 11, 9, 11, 10, 18}
)

// The answers integrate the line out in closed form, and sigma by quadrature.
func TestRegressionsMatchTheirExactPosteriors(t *testing.T) {
	var family mctest.Family
	for _, c := range []struct {
		model *model.Model
		want  [3][2]float64
	}{
		{line(dist.Flat(), 1), [3][2]float64{{173.105405, 5.832069}, {1020.807952, 85.852945}, {12.833002, 0.496079}}},
		{line(dist.Normal(0, 1), 1), [3][2]float64{{2.665808, 0.999271}, {0.149222, 0.999988}, {25.353626, 0.501332}}},
		{line(dist.Flat(), 100), [3][2]float64{{173.105405, 37.6937}, {1020.807952, 554.883}, {79.1666, 24.9459}}},
	} {
		for name, sampler := range samplers {
			for _, metric := range []mcmc.Metric{mcmc.AutoMetric, mcmc.Diagonal, mcmc.LowRank, mcmc.Dense} {
				tr, err := mcmc.Sample(t.Context(), c.model, mcmc.Options{Sampler: sampler, Metric: metric, Seed: 1})
				require.NoError(t, err, "%s, %v", name, metric)
				for i, variable := range []string{"intercept", "slope", "sigma"} {
					family.Trace(tr, variable, mctest.Reference{Mean: c.want[i][0], SD: c.want[i][1]})
				}
			}
		}
	}
	assert.NoError(t, family.Err())
}

func TestAMillionDrawsShowNoBias(t *testing.T) {
	// Sds 1 and 3, correlation 0.8.
	const a, b, c = 1 / 0.36, -0.8 / 3 / 0.36, 1.0 / 9 / 0.36
	density := func(x, g []float64) float64 {
		g[0], g[1] = -a*x[0]-b*x[1], -b*x[0]-c*x[1]
		return (x[0]*g[0] + x[1]*g[1]) / 2
	}
	const chains, draws, batch = 4, 250_000, 250
	var family mctest.Family
	for name, options := range map[string]mcmc.Options{
		"default":       {Draws: draws},
		"diagonal NUTS": {Draws: draws / 5, Sampler: mcmc.NUTS, Metric: mcmc.Diagonal},
	} {
		tr, err := mcmc.SampleFunc(t.Context(), 2, density, options)
		require.NoError(t, err)
		xs, err := tr.Chains("x[0]")
		require.NoError(t, err)
		ys, err := tr.Chains("x[1]")
		require.NoError(t, err)
		for _, moment := range []struct {
			name string
			of   func(x, y float64) float64
			want float64
		}{
			{"x", func(x, _ float64) float64 { return x }, 0},
			{"y", func(_, y float64) float64 { return y }, 0},
			{"x²", func(x, _ float64) float64 { return x * x }, 1},
			{"y²", func(_, y float64) float64 { return y * y }, 9},
			{"xy", func(x, y float64) float64 { return x * y }, 2.4},
			{"x⁴", func(x, _ float64) float64 { return x * x * x * x }, 3},
		} {
			// Means of batches have the same mean, and are quicker to judge.
			means := make([][]float64, chains)
			for chain := range means {
				means[chain] = make([]float64, options.Draws/batch)
				for i, x := range xs[chain] {
					means[chain][i/batch] += moment.of(x, ys[chain][i]) / batch
				}
			}
			family.Mean(name+": "+moment.name, means, moment.want, 0)
		}
	}
	assert.NoError(t, family.Err())
}

// Given tau, the effects and their mean integrate out in closed form.
func eightSchoolsExact() (mu, tau mctest.Reference) {
	var mass, mu1, mu2, tau1, tau2 float64
	for u := -20.0; u < 8; u += 0.01 {
		scale := math.Exp(u)
		precision, weighted, logWeight := 1.0/25, 0.0, u-math.Log1p(scale*scale/25)
		for j, y := range schoolEffects {
			v := schoolErrors[j]*schoolErrors[j] + scale*scale
			precision, weighted, logWeight = precision+1/v, weighted+y/v, logWeight-(math.Log(v)+y*y/v)/2
		}
		mean := weighted / precision
		w := math.Exp(logWeight + (mean*weighted-math.Log(precision))/2)
		mass, mu1, mu2, tau1, tau2 = mass+w, mu1+w*mean, mu2+w*(mean*mean+1/precision), tau1+w*scale, tau2+w*scale*scale
	}
	moments := func(first, second float64) mctest.Reference {
		return mctest.Reference{Mean: first / mass, SD: math.Sqrt(second/mass - first*first/mass/mass)}
	}
	return moments(mu1, mu2), moments(tau1, tau2)
}

func TestEightSchoolsIsUnbiasedAndSeldomDiverges(t *testing.T) {
	tr, err := mcmc.Sample(t.Context(), eightSchools(), mcmc.Options{Chains: 40})
	require.NoError(t, err)
	mu, tau := eightSchoolsExact()
	var family mctest.Family
	family.Trace(tr, "mu", mu)
	family.Trace(tr, "tau", tau)
	assert.NoError(t, family.Err())
	assert.Less(t, diagnostics.Divergences(tr), tr.Len()/1000)
}

func TestRegressionsNeedNoStandardising(t *testing.T) {
	var family mctest.Family
	for name, c := range map[string]struct {
		scales                   []float64
		offset, intercept, noise float64
	}{
		"far intercept":  {[]float64{1, 1}, 0, 1e6, 1},
		"mixed scales":   {[]float64{1e-8, 1e-4, 1, 1e4, 1e8}, 1, 0, 1},
		"huge responses": {[]float64{1e-8, 1, 1e8}, 1, 1e10, 1e8},
		"tiny responses": {[]float64{1e-8, 1, 1e8}, 1, 1e-6, 1e-8},
		"timestamps":     {[]float64{1e3, 1}, 1e6, 5, 1},
	} {
		const rows = 1000
		columns, random := len(c.scales)+1, stream.New(1, 0)
		x, standard, y := mat.NewDense(rows, columns, nil), mat.NewDense(rows, columns, nil), make([]float64, rows)
		for i := range rows {
			x.Set(i, 0, 1)
			standard.Set(i, 0, 1)
			y[i] = c.intercept + c.noise*random.NormFloat64()
			for j, scale := range c.scales {
				z := random.NormFloat64()
				standard.Set(i, j+1, z)
				x.Set(i, j+1, scale*(z+c.offset))
				y[i] += 3 * c.noise * z
			}
		}
		m := model.New()
		b := m.Param("b", dist.Flat(), model.Size(columns))
		m.Observe("y", dist.Normal(m.Matrix("x", x).MatMul(b), m.Param("sigma", dist.HalfCauchy(c.noise))), y)
		tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{})
		require.NoError(t, err, name)

		// Under flat priors the mean is least squares, whatever sigma is.
		var best mat.VecDense
		require.NoError(t, best.SolveVec(standard, mat.NewVecDense(rows, y)))
		for j, scale := range c.scales {
			chains, err := tr.Chains(fmt.Sprintf("b[%d]", j+1))
			require.NoError(t, err)
			family.Mean(name, chains, best.AtVec(j+1)/scale, 0)
		}
	}
	assert.NoError(t, family.Err())
}

func TestTraceKeepsPriorAndLikelihoodApart(t *testing.T) {
	tr, err := mcmc.Sample(t.Context(), line(dist.Flat(), 100), mcmc.Options{Chains: 1, Warmup: 120})
	require.NoError(t, err)
	stats, err := tr.Stats(0)
	require.NoError(t, err)
	logPriors, err := tr.LogPrior("sigma")
	require.NoError(t, err)

	draw, steps := make([]float64, 3), 0
	for i, s := range stats {
		require.NoError(t, tr.ReadDraw(draw, 0, i))
		want := 0.0
		for row, y := range progression {
			want += distuv.Normal{Mu: draw[0] + draw[1]*serum[row], Sigma: draw[2]}.LogProb(y)
		}
		require.InDelta(t, want, s.LogLikelihood, 1e-9)
		require.InDelta(t, math.Ln2+distuv.Normal{Sigma: 100}.LogProb(draw[2]), logPriors[0][i], 1e-9)
		require.GreaterOrEqual(t, s.Energy, -s.LogDensity)
		steps += s.Steps
	}
	assert.Equal(t, 120, tr.Work()[0].WarmupIterations)
	assert.Greater(t, tr.Work()[0].WarmupGradients, 120)
	assert.Equal(t, steps, tr.Work()[0].SamplingGradients)
}

// With eight rows, sigma's posterior has a neck that a short warm-up seldom meets.
func TestAFewRowsSeldomDiverge(t *testing.T) {
	m := model.New()
	mean := m.Param("intercept", dist.Flat()).Add(m.Param("slope", dist.Flat()).Mul(m.Data("x", []float64{1, 2, 3, 4, 5, 6, 7, 8})))
	m.Observe("y", dist.Normal(mean, m.Param("sigma", dist.HalfNormal(1))), []float64{3.1, 4.8, 7.2, 8.9, 11.3, 12.8, 15.2, 16.9})
	draws, divergences := 0, 0
	for seed := range uint64(60) {
		tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: seed})
		require.NoError(t, err)
		draws, divergences = draws+tr.Len(), divergences+diagnostics.Divergences(tr)
	}
	assert.Less(t, divergences, draws/10_000)
}
