package hmc

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// lowRankMetric has random directions, whose stretches run from least to most.
func lowRankMetric(dim, rank int, least, most float64) linearMetric {
	random := stream.New(1, 0)
	m := linearMetric{Kind: LowRank, Scale: make([]float64, dim), Stretch: floats.LogSpan(make([]float64, rank), least, most)}
	for i := range dim {
		m.Scale[i] = math.Exp(random.NormFloat64())
	}
	var directions matrix
	directions.reset(dim, rank)
	for j := range rank {
		random.Normals(directions.column(j)[:dim])
	}
	directions.orthonormalize(make([]float64, rank))
	m.Columns = directions.columns()
	return m
}

// linear is a log density with a constant gradient.
type linear []float64

func (l linear) LogDensityGradient(position, gradient []float64) float64 {
	copy(gradient, l)
	return floats.Dot(l, position)
}

func systemWith(m linearMetric, density Density) *System {
	s := newSystem(density, len(m.Scale), stream.New(2, 0), nil)
	s.evaluate(s.points[0])
	s.setMetric(m)
	s.integrator = newIntegrator(0.5, false)
	return s
}

func skipWithoutRounding(t *testing.T) {
	if vec.Path() == "portable" {
		t.Skip("portable kernels keep double precision")
	}
}

// Columns that were taken for orthonormal would miss by 1e-8 or more.
func TestRoundedColumnsKeepTheSamplerExact(t *testing.T) {
	skipWithoutRounding(t)
	const dim = 203
	m, force := lowRankMetric(dim, 21, 0.02, 30), make(linear, dim)
	stream.New(3, 0).Normals(force)
	s := systemWith(m, force)
	require.NotNil(t, s.whitening.rounded)

	// The momentum is right if the map from z to it, P, has P'·(I + C·excess·C')·P = I.
	inverseMass := mat.NewDense(dim, dim, nil)
	launches, p := mat.NewDense(dim, dim, nil), s.points[1]
	for i := range dim {
		inverseMass.Set(i, i, 1)
		clear(p.momentum)
		p.momentum[i] = 1
		s.whitening.launch(p)
		launches.SetCol(i, p.momentum[:dim])
	}
	identity := mat.DenseCopyOf(inverseMass)
	for j, column := range m.Columns {
		rounded := mat.NewVecDense(dim, nil)
		for i, x := range column {
			rounded.SetVec(i, float64(float32(x*m.Scale[i]))/m.Scale[i])
		}
		inverseMass.RankOne(inverseMass, m.Stretch[j]*m.Stretch[j]-1, rounded, rounded)
	}
	var product mat.Dense
	product.Product(launches.T(), inverseMass, launches)
	require.True(t, mat.EqualApprox(identity, &product, 1e-11))

	// Leapfrog is exact under a constant force, if drift and kick have the same metric.
	s.Begin(2)
	s.Step(1, 0, true)
	require.InDelta(t, 0, s.Step(1, 1, true), 1e-10)
	momentum := mat.NewVecDense(dim, s.points[1].momentum[:dim])
	require.InEpsilon(t, mat.Inner(momentum, inverseMass, momentum)/2, s.points[1].kinetic, 1e-13)
}

func TestColumnsAreNotRoundedIfThatChangesTheMetric(t *testing.T) {
	skipWithoutRounding(t)
	rounds := func(least, most, scale float64) bool {
		m := lowRankMetric(300, 20, least, most)
		m.Scale[7] = scale
		var w whitening
		w.set(m)
		return w.rounded != nil
	}
	require.True(t, rounds(0.005, 200, 1e20))
	require.False(t, rounds(1e-5, 2, 1), "a narrow direction is lost in the rounding of 1")
	require.False(t, rounds(0.5, 1e8, 1), "a wide direction strays into the others")
	require.False(t, rounds(0.5, 2, 1e60), "single precision overflows")
	require.False(t, rounds(0.5, 2, 1e-60), "single precision underflows")
}

func BenchmarkLowRankStep(b *testing.B) {
	for _, size := range [][2]int{{100, 10}, {400, 70}, {4000, 10}} {
		b.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(b *testing.B) {
			s := systemWith(lowRankMetric(size[0], size[1], 0.1, 10), make(linear, size[0]))
			s.Begin(2)
			for b.Loop() {
				s.Step(1, 0, true)
			}
			b.ReportMetric(stepCost(size[0], 0)+lowRankCost(size[0], size[1]), "cost")
		})
	}
}
