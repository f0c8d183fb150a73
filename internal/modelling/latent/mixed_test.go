package latent_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/table"
)

func binary(i int) float64 { return float64(i * i % 7 % 2) }

func TestFormulas(t *testing.T) {
	labels := func(name string, group func(int) int) *table.Column {
		return table.Strings(name, tabulate(rows, func(i int) string { return fmt.Sprint(name, group(i)) }))
	}
	data, err := table.New(
		table.Numbers("y", normals(random(), rows, 1)), table.Numbers("yes", tabulate(rows, binary)),
		table.Numbers("x", tabulate(rows, covariate)), table.Numbers("w", tabulate(rows, func(i int) float64 { return feature(i, 0) })),
		labels("class", class), labels("school", school), labels("item", item))
	require.NoError(t, err)
	for right, effects := range map[string]int{
		"x + (1 | class)":                  8,
		"x + (1 | school/class)":           11,
		"x + (1 | class) + (1 | item)":     12,
		"x + (x | class)":                  14,
		"x + (x || class)":                 14,
		"x + (x + w | class) + (x | item)": 28,
	} {
		for left, family := range map[string]string{"y": "gaussian", "yes": "bernoulli"} {
			t.Run(left+" ~ "+right, func(t *testing.T) {
				r, err := formula.Build(data, left+" ~ "+right, formula.Options{Family: family})
				require.NoError(t, err)
				s := newSubject(t, r.Model, true)
				want := map[string]string{"y": "%d effects are integrated and 0 whitened", "yes": "0 effects are integrated and %d whitened"}
				assert.Contains(t, s.String(), fmt.Sprintf(want[left], effects))
				s.requireExactThroughWarmUp(t, random())
			})
		}
	}
}

func TestASmoothWithVaryingSpreadIsIntegratedOnlyWhileItsRowsAreFew(t *testing.T) {
	for count, want := range map[int]string{100: "10 effects are integrated", 600: "10 whitened, with 600 frozen factors"} {
		data, err := table.New(table.Numbers("y", normals(random(), count, 1)), table.Numbers("x", tabulate(count, covariate)))
		require.NoError(t, err)
		r, err := formula.Build(data, "y ~ s(x); sigma ~ x", formula.Options{})
		require.NoError(t, err)
		assert.Contains(t, newSubject(t, r.Model, true).String(), want)
	}
}

// Each model has effects a by class and b by item, with scales of their own.
func TestOnlyWhatIsGaussianIsIntegrated(t *testing.T) {
	y, classes, items := normals(random(), rows, 1), column(rows, class), column(rows, item)
	for name, c := range map[string]struct {
		observe func(m *model.Model, a, b expr)
		want    string
	}{
		"a second likelihood that is Normal": {func(m *model.Model, a, b expr) {
			m.Observe("y", dist.Normal(a.Add(b), 1), y)
			m.Observe("w", dist.Normal(b.Scale(2), 3), y)
		}, "10 effects are integrated and 0 whitened"},
		"a second likelihood that is not": {func(m *model.Model, a, b expr) {
			m.Observe("y", dist.Normal(a.Add(b), 1), y)
			m.Observe("w", dist.BernoulliLogit(b), tabulate(rows, binary))
		}, "6 effects are integrated and 4 whitened"},
		"one censored row": {func(m *model.Model, a, b expr) {
			m.Observe("y", dist.RightCensored(dist.Normal(a.Add(b), 1), column(rows, func(i int) float64 { return same(i, 3) })), y)
		}, "whitened, with 1 frozen factors"},
		"a model of the variance": {func(m *model.Model, a, b expr) {
			m.Observe("y", dist.Normal(a, b.Exp()), y)
		}, "6 effects are integrated and 0 whitened, with 0 frozen factors\n0 effects are integrated and 4 whitened"},
		"a product": {func(m *model.Model, a, b expr) {
			m.Observe("y", dist.Normal(a.Mul(b), 1), y)
		}, "6 effects are integrated and 0 whitened"},
		"a heavy-tailed intercept": {func(m *model.Model, a, b expr) {
			m.Observe("y", dist.Normal(a.Add(b).Add(m.Param("intercept", dist.StudentT(3, 0, 2))), 1), y)
		}, "10 effects are integrated and 1 whitened"},
		"a derived value": {func(m *model.Model, a, b expr) {
			m.Observe("y", dist.Normal(a.Add(b), 1), y)
			m.Derived("odds", a.Exp())
		}, "10 effects are integrated and 0 whitened"},
		"a prior term on one element": {func(m *model.Model, a, b expr) {
			m.Observe("y", dist.Normal(a.Add(b), 1), y)
			m.AddLogPrior("positive", b.At(0).LogSigmoid())
		}, "6 effects are integrated and 4 whitened"},
	} {
		for spelt, effects := range map[string]spelling{"centred": centred, "scaled": scaled} {
			t.Run(name+", "+spelt, func(t *testing.T) {
				m := model.New()
				a := effects(m, "a", zero, m.Param("sd a", dist.HalfNormal(1)), 6)
				b := effects(m, "b", zero, m.Param("sd b", dist.HalfNormal(1)), 4)
				c.observe(m, a.Gather(classes), b.Gather(items))
				s := newSubject(t, m, true)
				assert.Contains(t, s.String(), c.want)
				s.requireExactThroughWarmUp(t, random())
				s.requireNoAllocation(t, random())
			})
		}
	}
}

func TestOtherFamiliesAreWhitened(t *testing.T) {
	for name, prior := range map[string]func(s expr) dist.Distribution{
		"Student":   func(s expr) dist.Distribution { return dist.StudentT(4, 0, s) },
		"LogNormal": func(s expr) dist.Distribution { return dist.LogNormal(0, s) },
		"Gamma":     func(s expr) dist.Distribution { return dist.Gamma(s.Shift(1), s) },
		"Beta":      func(s expr) dist.Distribution { return dist.Beta(s.Shift(1), 2) },
		"Dirichlet": func(s expr) dist.Distribution { return dist.Dirichlet(s.Shift(1).Broadcast(6)) },
		"truncated": func(s expr) dist.Distribution { return dist.Truncated(dist.Normal(1, s), 0, math.Inf(1)) },
	} {
		t.Run(name, func(t *testing.T) {
			m := model.New()
			a := m.Param("a", prior(m.Param("s", dist.HalfNormal(1))), model.Size(6))
			m.Observe("y", dist.Normal(a.Gather(column(rows, class)), 0.3), tabulate(rows, binary))
			s := newSubject(t, m, true)
			assert.Contains(t, s.String(), fmt.Sprintf("0 effects are integrated and %d whitened", s.Dim()-1))
			s.requireExactThroughWarmUp(t, random())
		})
	}
}

// Under a Normal term that is hidden in a Go function, fitted factors are exact, so z is standard normal.
func TestWhiteningFollowsThePrecisionOfTheDataInAnyUnits(t *testing.T) {
	for _, unit := range []float64{1e-8, 1, 1e8} {
		m := model.New()
		effect := m.Param("effect", dist.Normal(0, m.Param("log scale", standard).Exp().Scale(unit)), model.Size(3))
		residual := effect.Sub(m.Data("y", []float64{unit, 0, -unit})).Div(m.Data("sd", []float64{1e-3 * unit, unit / 2, 1e3 * unit}))
		m.AddLogLikelihood("data", residual.Map("half square", func(x float64) float64 { return -x * x / 2 }, func(x float64) float64 { return -x }))
		s := newSubject(t, m, true)
		require.True(t, s.Reshape(normals(random(), 20*4, 1), make([]float64, 20*4), s.LogDensityGradient, 0))
		for _, logScale := range []float64{-2, 0, 3} {
			gradient := make([]float64, 4)
			s.LogDensityGradient([]float64{logScale, 1, -1, 2}, gradient)
			assert.InDeltaSlice(t, []float64{-1, 1, -2}, gradient[1:], 0.01)
		}
		assert.Error(t, s.Restore(slices.Repeat([]float64{math.NaN()}, len(s.Settings()))))
		assert.Error(t, s.Restore(s.Settings()[1:]))
	}
}

// Deep in the neck the data cannot be felt, and what is left of their pull is rounding error.
func TestNoWhiteningIsChosenFromRoundingError(t *testing.T) {
	m := model.New()
	scale := m.Param("log scale", dist.Normal(-300, 1)).Exp()
	effect := m.Param("effect", dist.Normal(m.Param("mean", standard), scale), model.Size(2))
	m.Observe("y", dist.PoissonLog(effect), []float64{1, 2})
	s, positions := newSubject(t, m, true), normals(random(), 10*4, 1)
	for i := 0; i < len(positions); i += 4 {
		positions[i] -= 300
	}
	s.Reshape(positions, make([]float64, len(positions)), s.LogDensityGradient, 0)
	gradient := make([]float64, 4)
	s.LogDensityGradient([]float64{-300, 0, 1, -2}, gradient)
	assert.InDeltaSlice(t, []float64{-1, 2}, gradient[2:], 0.01)
}
