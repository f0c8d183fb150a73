package ode_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/ode"
	"github.com/kurumi-mcmc/kurumi/predict"
)

// injections gives everyone the same doses, which each clears at a rate of their own.
func injections() *model.Model {
	m := model.New()
	people := m.Dim("person", []string{"a", "b"})
	rate := m.Param("rate", dist.LogNormal(-1, 0.3), people)
	level := ode.System{
		Rate:    func(_, y expr, own ...expr) expr { return own[0].Mul(y).Neg() },
		Initial: m.Data("before", []float64{0}), Args: []expr{rate},
		Doses: []ode.Dose{
			{Time: m.Data("given", []float64{0}), Amount: m.Data("amount", []float64{10})},
			{Time: m.Data("drip", []float64{20}), Amount: num(3), Duration: num(1), Subject: m.Index("on drip", people, []int{0})},
		},
	}.SolveEach(m.Index("who", people, []int{0, 1, 0, 1}), m.Data("time", []float64{1, 1, 3, 2})).Col(0)
	m.Observe("y", dist.Normal(m.Derived("level", level), 0.5), []float64{7.1, 6, 3.9, 3.5})
	return m
}

func TestPredictsOtherTimesDosesAndSubjects(t *testing.T) {
	m := injections()
	tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Draws: 300})
	require.NoError(t, err)
	fit, err := predict.NewFit(m, tr)
	require.NoError(t, err)
	_, err = fit.LOO(t.Context())
	require.NoError(t, err)

	who, times := []int{1, 0, 2}, []float64{9, 6, 5}
	prediction, err := fit.Predict(predict.Options{}, model.Set("person", []string{"a", "b", "new"}), model.Set("who", who),
		model.Set("time", times), model.Set("given", []float64{0, 4}), model.Set("amount", []float64{2, 20}),
		model.Set("before", []float64{1}), model.Set("drip", []float64{2, 3}), model.Set("on drip", []int{2, 2}))
	require.NoError(t, err)
	predicted, err := prediction.Trace(t.Context())
	require.NoError(t, err)
	levels, err := predicted.Draws("level")
	require.NoError(t, err)
	rates, err := tr.Draws("rate")
	require.NoError(t, err)
	require.Len(t, levels, len(rates))
	for draw, level := range levels {
		for row, person := range who[:2] {
			k := rates[draw][person]
			require.InDelta(t, 3*math.Exp(-k*times[row])+20*math.Exp(-k*(times[row]-4)), level[row], 1e-5)
		}
	}
	assert.NotEqual(t, levels[0][2], levels[1][2], "the new person's rate is drawn")
}

func TestFollowsNewData(t *testing.T) {
	m := injections().With(model.Set("person", []string{"c", "d", "e"}), model.Set("who", []int{2}),
		model.Set("time", []float64{2}), model.Set("amount", []float64{5}), model.Set("y", []float64{1}))
	prior, err := predict.Prior(t.Context(), m, predict.Options{Draws: 5})
	require.NoError(t, err)
	levels, err := prior.Draws("level")
	require.NoError(t, err)
	rates, err := prior.Draws("rate")
	require.NoError(t, err)
	for draw, rate := range rates {
		assert.InDeltaSlice(t, []float64{5 * math.Exp(-2*rate[2])}, levels[draw], 1e-5)
	}
}

func TestAFitSaysWhyItsSolvesFail(t *testing.T) {
	build := func(prior dist.Distribution) *model.Model {
		m := model.New()
		y := ode.System{Rate: explosive, Initial: num(1), Args: []expr{m.Param("k", prior)}}.Solve(vector(1))
		m.Observe("y", dist.Normal(y.Log(), 50), []float64{1})
		return m
	}
	_, err := mcmc.Sample(t.Context(), build(dist.Uniform(2, 3)), mcmc.Options{})
	assert.ErrorContains(t, err, "where no step is short enough")

	p, err := target.Of(build(dist.Normal(0, 1)), target.Plain)
	require.NoError(t, err)
	assert.Contains(t, p.NewEvaluator().Blame([]float64{0}, []float64{2}), "failed at time 0.5")
}

func TestDigestsTellSolvesApart(t *testing.T) {
	x := ad.Input("x")
	digest := func(change func(*ode.System)) ir.Digest {
		s := ode.System{Rate: func(_, y expr, _ ...expr) expr { return y }, Initial: x, Start: x}
		change(&s)
		return ir.Digests(nil)(ir.Of(s.Solve(vector(1))))
	}
	seen := map[ir.Digest]bool{}
	for i, change := range []func(*ode.System){
		func(*ode.System) {},
		func(s *ode.System) { s.Rate = func(t, _ expr, _ ...expr) expr { return t } },
		func(s *ode.System) { s.Stiff = true },
		func(s *ode.System) { s.RelTol = 1e-3 },
		func(s *ode.System) { s.AbsTol = 1e-3 },
		func(s *ode.System) { s.MaxSteps = 5 },
		func(s *ode.System) { s.Doses = []ode.Dose{{Time: x, Amount: x}} },
	} {
		assert.False(t, seen[digest(change)], i)
		seen[digest(change)] = true
		assert.True(t, seen[digest(change)], i)
	}
}

func TestAGradientAllocatesNothing(t *testing.T) {
	x := ad.Input("x", 2)
	s := ode.System{Rate: oral, Initial: x, Args: []expr{x.At(0), x.At(1)}, Doses: []ode.Dose{{Time: x, Amount: x}}}
	program, err := ad.Compile(s.Solve(vector(3, 1.5)).Sum(), x)
	require.NoError(t, err)
	e, point, gradient := program.NewEvaluator(), []float64{1, 2}, make([]float64, 2)
	assert.Zero(t, testing.AllocsPerRun(4, func() {
		point[0], point[1] = point[1], point[0] // so that the events need sorting
		e.Gradient(point, gradient)
	}))
}
