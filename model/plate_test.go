package model_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/model"
)

const plateSize = 40

// A loopBody declares the sites of group i, with names from name.
type loopBody func(m *model.Model, i int, name func(string) string, mu, tau model.Expr)

func (body loopBody) model() *model.Model {
	m, mu, tau := hyperparameters()
	for i := range plateSize {
		body(m, i, func(name string) string { return fmt.Sprint(name, i) }, mu, tau)
	}
	return m
}

func loopBodies() map[string]loopBody {
	wave := func(i int) float64 { return math.Sin(float64(i)) }
	var shared model.Expr
	return map[string]loopBody{
		"priors that differ": func(m *model.Model, i int, name func(string) string, mu, _ model.Expr) {
			z := m.Param(name("z"), dist.Normal(i%3, 1+i))
			s := m.Param(name("s"), dist.Gamma(2+i, 3))
			m.Observe(name("y"), dist.Normal(m.Derived(name("theta"), mu.Add(z)), s), []float64{wave(i), 2})
		},
		"bounds that differ": func(m *model.Model, i int, name func(string) string, mu, tau model.Expr) {
			lower, upper := []float64{math.Inf(-1), -1, 0}[i%3], []float64{math.Inf(1), 4}[i%2]
			low := m.Param(name("low"), dist.Truncated(dist.Normal(mu, tau), lower, upper))
			m.Param(name("high"), dist.Bounded(dist.Normal(0, 3), low, math.Inf(1)))
		},
		"walls": func(m *model.Model, i int, name func(string) string, mu, tau model.Expr) {
			m.Observe(name("y"), dist.Uniform(0, m.Param(name("top"), dist.LogNormal(mu, tau))), []float64{1, 3 + wave(i)})
		},
		"weights, censoring and gaps": func(m *model.Model, i int, name func(string) string, mu, tau model.Expr) {
			theta := m.Param(name("theta"), dist.StudentT(3+i, mu, tau))
			m.Observe(name("y"), dist.RightCensored(dist.Normal(theta, 1), []bool{i%2 == 0, false}), []float64{wave(i), 1},
				model.Weights([]float64{2, float64(i % 3)}))
			m.Observe(name("w"), dist.Normal(theta, 2), []float64{math.NaN(), wave(i)}, model.ImputeMissing())
		},
		"vector arguments": func(m *model.Model, i int, name func(string) string, mu, tau model.Expr) {
			theta := m.Param(name("theta"), dist.Normal(mu, tau))
			m.Observe(name("y"), dist.Categorical(autodiff.Stack(theta, mu, tau).Softmax()), []float64{0, 2, 1}[:1+i%3])
			share := 0.5 + wave(i)/3
			m.Observe(name("w"), dist.Mixture([]float64{share, 1 - share}, dist.Normal(theta, 1), dist.Cauchy(0, tau)), []float64{wave(i)})
		},
		"families under one combinator": func(m *model.Model, i int, name func(string) string, mu, tau model.Expr) {
			m.Observe(name("y"), dist.Truncated(dist.Normal(mu, tau), -2, 2), []float64{wave(i)})
			m.Observe(name("w"), dist.Truncated(dist.Cauchy(mu, tau), -2, 2), []float64{wave(i)})
		},
		"terms": func(m *model.Model, i int, name func(string) string, mu, tau model.Expr) {
			x := m.Param(name("x"), dist.Flat())
			m.AddLogPrior(name("prior"), dist.Normal(mu, tau).LogDensity(x))
			m.AddLogPrior(name("same"), tau.Neg())
			m.AddLogLikelihood(name("data"), x.Mul(autodiff.Const([]float64{1, wave(i)})).Softplus().Neg())
		},
		"rows of a matrix": func(m *model.Model, i int, name func(string) string, _, tau model.Expr) {
			if i == 0 {
				shared = m.Param("b", dist.Normal(0, tau), model.Size(2))
			}
			m.Observe(name("y"), dist.BernoulliLogit(autodiff.Const([]float64{2, wave(i)}).Dot(shared)), []float64{float64(i % 2)})
			design := autodiff.ConstMatrix(mat.NewDense(3, 2, []float64{1, wave(i), 2, 3, wave(2 * i), 0}))
			m.Observe(name("w"), dist.Normal(design.MatMul(shared), tau), []float64{1, 2, wave(i)})
		},
		"vectors among the parents": func(m *model.Model, i int, name func(string) string, mu, tau model.Expr) {
			b := m.Param(name("b"), dist.Normal(mu, tau), model.Size(2))
			m.Param(name("angle"), dist.VonMises(0, tau))
			m.Observe(name("y"), dist.Normal(m.Param(name("theta"), dist.Normal(b.At(0), b.At(1).Exp())), 1), []float64{wave(i)})
		},
		"a chain": func(m *model.Model, i int, name func(string) string, mu, tau model.Expr) {
			if i == 0 {
				shared = mu
			}
			shared = m.Param(name("level"), dist.Normal(shared, tau))
			m.Observe(name("y"), dist.Normal(shared, 1), []float64{wave(i)})
		},
	}
}

// behaviour lists all that a sampler can see of a posterior.
func behaviour(t *testing.T, p *target.Posterior) (names []string, numbers []float64) {
	r, e, dim := random(), p.NewEvaluator(), p.Dim()
	size := 0
	for _, v := range p.Variables() {
		names = append(names, fmt.Sprint(v))
		size += v.Size()
	}
	for _, prior := range p.Priors() {
		names = append(names, fmt.Sprint(prior))
	}
	for i, bounded := range p.Bounded() {
		names = append(names, fmt.Sprint(p.CoordinateName(i), bounded))
	}
	values, priors := make([]float64, size), make([]float64, len(p.Priors()))
	positions, gradients := normals(r, 3*dim), make([]float64, 3*dim)
	floats.Scale(0.5, positions)
	for k := range 3 {
		position := positions[k*dim:][:dim]
		logDensity := e.LogDensityGradient(position, gradients[k*dim:][:dim])
		rest, centring := e.Record(position, values, priors)
		numbers = slices.Concat(numbers, []float64{logDensity, rest, centring}, values, priors)
	}
	numbers = slices.Concat(numbers, positions, gradients)

	given, rest := map[string][]float64{}, values
	for i, v := range p.Variables()[:len(p.Variables())/2] {
		if i%3 != 2 {
			given[v.Name] = rest[:v.Size()]
		}
		rest = rest[v.Size():]
	}
	start := slices.Clone(positions[2*dim:])
	require.NoError(t, p.Unconstrain(start, given))
	fromPrior, err := p.PriorStart(r, e, nil)
	require.NoError(t, err)
	return names, slices.Concat(numbers, start, fromPrior)
}

func TestPlatesChangeNothingButSpeed(t *testing.T) {
	builders := map[string]func() *model.Model{}
	for name, body := range loopBodies() {
		builders[name] = body.model
	}
	for _, g := range generatedModels() {
		builders[g.name] = func() *model.Model { return g.loop(plateSize) }
	}
	for name, build := range builders {
		t.Run(name, func(t *testing.T) {
			var apart *target.Posterior
			model.SiteBySite(func() { apart = recentred(t, build()) })
			joined := recentred(t, build())
			assert.NotEqual(t, apart.String(), joined.String())
			wantNames, want := behaviour(t, apart)
			names, got := behaviour(t, joined)
			require.Equal(t, wantNames, names)
			require.Len(t, got, len(want))
			for i := range want {
				require.InDelta(t, want[i], got[i], 1e-8*(1+math.Abs(want[i])), "number %d", i)
			}
		})
	}
}

func TestFaultsInAPlateNameTheirSite(t *testing.T) {
	scale := func(i int, tau model.Expr) model.Expr { return tau.Shift(-float64(i / 37 * 9)) }
	for want, body := range map[string]loopBody{
		`parameter "theta37" is not finite`: func(m *model.Model, i int, name func(string) string, mu, tau model.Expr) {
			m.Param(name("theta"), dist.Normal(mu, scale(i, tau)))
		},
		`observation "y37" is not finite (NaN in row 1)`: func(m *model.Model, i int, name func(string) string, mu, tau model.Expr) {
			m.Observe(name("y"), dist.Normal(mu, autodiff.Stack(tau, scale(i, tau))), []float64{1, 2})
		},
		`gradient of the log density of observation "y37"`: func(m *model.Model, i int, name func(string) string, mu, _ model.Expr) {
			theta := m.Param(name("theta"), dist.Normal(mu, 1))
			m.Observe(name("y"), dist.Normal(theta.Shift(math.Abs(float64(i-37))).Sqrt(), 1), []float64{1})
		},
	} {
		var apart error
		model.SiteBySite(func() {
			p := recentred(t, body.model())
			apart = p.Explain(make([]float64, p.Dim()))
		})
		p := recentred(t, body.model())
		err := p.Explain(make([]float64, p.Dim()))
		require.ErrorContains(t, err, want)
		assert.EqualError(t, err, apart.Error())
	}
}
