package mcmc_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func stepsPerDraw(tr *trace.Trace) float64 {
	gradients := 0
	for _, work := range tr.Work() {
		gradients += work.SamplingGradients
	}
	return float64(gradients) / float64(tr.Len())
}

func TestManySkewedCoordinatesAreStraightened(t *testing.T) {
	const size = 100
	m := model.New()
	x := m.Param("x", dist.Exponential(2), model.Size(size))
	m.AddLogLikelihood("constant, but as dear as a real one", x.Sin().Square().Add(x.Cos().Square()).Sum())
	tr := inMemory(t, m, mcmc.Options{Seed: 1})
	var family mctest.Family
	for i := range size {
		family.Trace(tr, fmt.Sprintf("x[%d]", i), mctest.Reference{Mean: 0.5, SD: 0.5})
	}
	assert.NoError(t, family.Err())
	assert.Less(t, 2*stepsPerDraw(tr), stepsPerDraw(inMemory(t, m, mcmc.Options{Seed: 1, AsWritten: true})))
}

// lp has the Jacobian of the isometric log-ratio transform, which is √K times the product of the elements.
func TestSimplexesOfAnyShapeFollowTheirDirichlet(t *testing.T) {
	alpha := []float64{0.5, 30, 0.8, 4, 1}
	k, total := len(alpha), floats.Sum(alpha)
	for _, shape := range [][]int{{k}, {3, k}, {2, 2, k}} {
		m := model.New()
		m.Param("p", dist.Dirichlet(alpha), model.Size(shape...))
		tr := inMemory(t, m, mcmc.Options{Seed: 1})
		var family mctest.Family
		p := tr.Variables()[0]
		for i := range p.Size() {
			mean := alpha[i%k] / total
			family.Trace(tr, p.ElementName(i), mctest.Reference{Mean: mean, SD: math.Sqrt(mean * (1 - mean) / (total + 1))})
		}
		assert.NoError(t, family.Err(), shape)

		draw, want := must.Get(tr.Draws("p"))[0], 0.0
		for row := range slices.Chunk(draw, k) {
			want += distmv.NewDirichlet(alpha, nil).LogProb(row) + math.Log(floats.Prod(row)*math.Sqrt(float64(k)))
		}
		assert.InDelta(t, want, must.Get(tr.Stats(0))[0].LogDensity, 1e-9, shape)
	}
}

func TestALongSimplexKeepsTheDigitsOfItsSmallestElements(t *testing.T) {
	const rows, k = 2, 300
	values := make([]float64, rows*k)
	for i := range values {
		values[i] = math.Pow(10, -float64(i*i%211))
	}
	for row := range slices.Chunk(values, k) {
		floats.Scale(1/floats.Sum(row), row)
	}
	m := model.New()
	m.Param("p", dist.Dirichlet(1), model.Size(rows, k))
	p := must.Get(target.Of(m, target.Recentred))
	position := make([]float64, p.Dim())
	require.NoError(t, p.Unconstrain(position, map[string][]float64{"p": values}))
	assert.InEpsilonSlice(t, values, p.NewEvaluator().Parameters(position), 1e-10)
}

// Its log-ratios are independent normals, for which a quarter turn of a step or two gives a new draw.
func TestALogisticNormalSimplexKeepsItsLogRatios(t *testing.T) {
	m := model.New()
	logs := m.Param("p", dist.Dirichlet(1), model.Size(100)).Log()
	m.AddLogPrior("logistic normal", logs.Sub(logs.Mean()).Square().Scale(-1.0/8).Sub(logs).Sum())
	assert.Less(t, stepsPerDraw(inMemory(t, m, mcmc.Options{Seed: 1})), 3.0)
}
