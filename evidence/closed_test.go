package evidence_test

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

// A closedForm declares a model, and returns its log evidence by other means.
type closedForm struct {
	name    string
	declare func(m *model.Model) float64
}

var closedForms = []closedForm{
	{"beta-binomial", betaBinomial},
	{"gamma-Poisson", gammaPoisson},
	{"Dirichlet-multinomial", dirichletMultinomial},
	{"Pareto-uniform", paretoUniform},
	{"regression", regression},
	{"conjugate hierarchy", conjugateHierarchy},
	{"eight schools", eightSchools},
	{"angle", angle},
}

func lgamma(x float64) float64 {
	l, _ := math.Lgamma(x)
	return l
}

func betaBinomial(m *model.Model) float64 {
	m.Observe("y", dist.Binomial(20, m.Param("p", dist.Beta(0.5, 2))), []float64{3})
	return math.Log(1140) + mathext.Lbeta(3.5, 19) - mathext.Lbeta(0.5, 2)
}

// gammaPoisson has enough repeated rows to be folded.
func gammaPoisson(m *model.Model) float64 {
	const shape, rate = 2, 0.5
	counts := slices.Repeat([]float64{0, 3, 1, 4, 2, 7}, 100)
	m.Observe("y", dist.Poisson(m.Param("rate", dist.Gamma(shape, rate))), counts)
	total, logEvidence := 0.0, shape*math.Log(rate)-lgamma(shape)
	for _, count := range counts {
		total += count
		logEvidence -= lgamma(count + 1)
	}
	return logEvidence + lgamma(shape+total) - (shape+total)*math.Log(rate+600)
}

func dirichletMultinomial(m *model.Model) float64 {
	prior, counts := []float64{1, 2, 0.7, 3}, []float64{5, 0, 2, 9}
	m.Observe("y", dist.Multinomial(16, m.Param("p", dist.Dirichlet(prior))), counts)
	logEvidence := lgamma(17) + lgamma(6.7) - lgamma(22.7)
	for k, a := range prior {
		logEvidence += lgamma(a+counts[k]) - lgamma(a) - lgamma(counts[k]+1)
	}
	return logEvidence
}

// paretoUniform has data that bound the parameter.
func paretoUniform(m *model.Model) float64 {
	m.Observe("y", dist.Uniform(0, m.Param("top", dist.Pareto(2, 1))), []float64{0.4, 3, 2.2, 1.5})
	return math.Log(2.0/6) - 6*math.Log(3)
}

// logStudentT is the density of y ~ Normal(0, v·cov), with v ~ InverseGamma(shape, scale).
func logStudentT(y []float64, shape, scale float64, cov func(i, j int) float64) float64 {
	sigma := mat.NewSymDense(len(y), nil)
	for i := range y {
		for j := range i + 1 {
			sigma.SetSym(i, j, scale/shape*cov(i, j))
		}
	}
	t, _ := distmv.NewStudentsT(make([]float64, len(y)), sigma, 2*shape, nil)
	return t.LogProb(y)
}

func equal(i, j int) float64 {
	if i == j {
		return 1
	}
	return 0
}

// regression has correlated columns, which are folded to a triangle.
func regression(m *model.Model) float64 {
	const rows, columns = 200, 8
	r := rand.New(rand.NewPCG(1, 1))
	x, y := mat.NewDense(rows, columns, nil), make([]float64, rows)
	for i := range y {
		shared := 3 + r.NormFloat64()
		for j := range columns {
			x.Set(i, j, shared+0.3*r.NormFloat64())
		}
		y[i] = x.At(i, 0) - 2*x.At(i, 1) + r.NormFloat64()
	}
	sigma := m.Param("variance", dist.InverseGamma(3, 2)).Sqrt()
	beta := m.Param("beta", dist.Normal(0, sigma.Scale(2)), model.Size(columns))
	m.Observe("y", dist.Normal(m.Matrix("x", x).MatMul(beta), sigma), y)
	return logStudentT(y, 3, 2, func(i, j int) float64 { return equal(i, j) + 4*mat.Dot(x.RowView(i), x.RowView(j)) })
}

// conjugateHierarchy has three levels, whose variances are multiples of one unknown.
func conjugateHierarchy(m *model.Model) float64 {
	const groups, each = 30, 4
	r := rand.New(rand.NewPCG(2, 2))
	var y []float64
	var groupOf []int
	for g := range groups {
		level := 1 + 1.5*r.NormFloat64()
		for range each {
			y = append(y, level+r.NormFloat64())
			groupOf = append(groupOf, g)
		}
	}
	sigma := m.Param("variance", dist.InverseGamma(3, 2)).Sqrt()
	mu := m.Param("mu", dist.Normal(0, sigma.Scale(3)))
	level := m.Param("level", dist.Normal(mu, sigma.Scale(1.5)), model.Size(groups))
	m.Observe("y", dist.Normal(level.Gather(autodiff.Const(groupOf)), sigma), y)
	return logStudentT(y, 3, 2, func(i, j int) float64 { return equal(i, j) + 2.25*equal(groupOf[i], groupOf[j]) + 9 })
}

// eightSchools is written centred, and is normal given tau, which leaves one integral.
func eightSchools(m *model.Model) float64 {
	y, se := []float64{28, 8, -3, 7, -1, 1, 18, 12}, []float64{15, 10, 16, 11, 9, 11, 10, 18}
	theta := m.Param("theta", dist.Normal(m.Param("mu", dist.Normal(0, 5)), m.Param("tau", dist.HalfCauchy(5))), model.Size(8))
	m.Observe("y", dist.Normal(theta, se), y)
	return math.Log(quad.Fixed(func(quantile float64) float64 {
		tau := 5 * math.Tan(quantile*math.Pi/2)
		cov := mat.NewSymDense(8, slices.Repeat([]float64{25}, 64))
		for i := range y {
			cov.SetSym(i, i, 25+tau*tau+se[i]*se[i])
		}
		normal, _ := distmv.NewNormal(make([]float64, 8), cov, nil)
		return normal.Prob(y)
	}, 0, 1, 200, nil, 0))
}

// angle has a wide posterior across ±π. The product of two von Mises densities is another.
func angle(m *model.Model) float64 {
	m.Observe("y", dist.VonMises(m.Param("heading", dist.VonMises(3, 0.5)), 1), []float64{-2.8})
	turn := func(kappa float64) float64 {
		return quad.Fixed(func(x float64) float64 { return math.Exp(kappa * math.Cos(x)) }, -math.Pi, math.Pi, 100, nil, 0)
	}
	kappa := math.Hypot(0.5*math.Cos(3)+math.Cos(-2.8), 0.5*math.Sin(3)+math.Sin(-2.8))
	return math.Log(turn(kappa) / (turn(0.5) * turn(1)))
}

// normalMean has a normal posterior, and a missing response.
func normalMean(m *model.Model) float64 {
	m.Observe("y", dist.Normal(m.Param("mu", dist.Normal(1, 3)), 4), []float64{math.NaN(), 2.5}, model.ImputeMissing())
	return distuv.Normal{Mu: 1, Sigma: 5}.LogProb(2.5)
}
