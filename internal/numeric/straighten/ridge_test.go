package straighten_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/straighten"
)

// A tube has x[0] ~ Normal(0, 1), x[1] ~ Normal(curve(x[0]), width), and a standard normal x[2].
type tube func(x float64) float64

const width = 0.1

func (curve tube) density(x, gradient []float64) float64 {
	across := (x[1] - curve(x[0])) / width
	slope := fd.Derivative(curve, x[0], &fd.Settings{Formula: fd.Central})
	copy(gradient, []float64{slope*across/width - x[0], -across / width, -x[2]})
	return -(x[0]*x[0] + across*across + x[2]*x[2]) / 2
}

func refitTo(m straighten.Map, density straighten.Density, draw func(r *rand.Rand) []float64) (straighten.Map, bool) {
	straightened := func(position, gradient []float64) float64 {
		own := slices.Clone(position)
		logDensity := m.Forward(own)
		logDensity += density(own, gradient)
		m.Backward(gradient)
		return logDensity
	}
	r := rand.New(rand.NewPCG(7, 8))
	var positions, gradients []float64
	for range 100 {
		x, gradient := draw(r), make([]float64, 3)
		m.Inverse(x)
		straightened(x, gradient)
		positions, gradients = append(positions, x...), append(gradients, gradient...)
	}
	return m.Refit(positions, gradients, 3, []int{0, 1, 2}, straightened, 0)
}

func (curve tube) draw(r *rand.Rand) []float64 {
	x := r.NormFloat64()
	return []float64{x, curve(x) + width*r.NormFloat64(), r.NormFloat64()}
}

func TestARidgeIsStraightBeyondTheDraws(t *testing.T) {
	for name, curve := range map[string]tube{
		"parabola": func(x float64) float64 { return 3 * x * x },
		"elbow":    func(x float64) float64 { return math.Log1p(math.Exp(2*x - 1)) },
		"wave":     func(x float64) float64 { return 2 * math.Cos(x) },
	} {
		m, changed := refitTo(straighten.Map{}, curve.density, curve.draw)
		require.True(t, changed, name)
		offset := func(x float64) float64 {
			position := []float64{x, curve(x), 0}
			m.Inverse(position)
			return position[1]
		}
		for x := -4.0; x <= 4; x += 0.1 {
			require.InDelta(t, offset(0), offset(x), width/2, "%s at %.1f", name, x)
		}
		_, changed = refitTo(m, curve.density, curve.draw)
		require.False(t, changed, "%s is fitted again", name)

		line := tube(func(x float64) float64 { return x })
		m, _ = refitTo(m, line.density, line.draw)
		require.True(t, m.IsIdentity(), "%s outlives its draws", name)
	}
}

func TestAnArcOfARingIsNotSheared(t *testing.T) {
	ring := func(x, gradient []float64) float64 {
		radius := math.Hypot(x[0], x[1])
		pull := (10 - radius) / (width * width)
		copy(gradient, []float64{pull * x[0] / radius, pull * x[1] / radius, -x[2]})
		return (pull*(radius-10) - x[2]*x[2]) / 2
	}
	m, _ := refitTo(straighten.Map{}, ring, func(r *rand.Rand) []float64 {
		sin, cos := math.Sincos(2*r.Float64() - 1)
		radius := 10 + width*r.NormFloat64()
		return []float64{radius * sin, radius * cos, r.NormFloat64()}
	})
	require.True(t, m.IsIdentity())
}

func TestAShearWithBendsIsAChangeOfVariablesWithItsGradient(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	curve := tube(math.Sin)
	for range 200 {
		settings := []float64{0, 0.3, 1, r.Float64() - 0.5, 1, -1, 2, r.Float64() - 0.5, -5, 0, -1, 0.5, 1}
		for range 5 {
			settings = append(settings, r.NormFloat64())
		}
		m, err := straighten.Restore(settings, 3)
		require.NoError(t, err)
		require.Equal(t, settings, m.Settings())
		v, gradient := []float64{1.5 * r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}, make([]float64, 3)
		logDensity := func(v []float64) float64 {
			x := slices.Clone(v)
			logJacobian := m.Forward(x)
			return logJacobian + curve.density(x, gradient)
		}
		want := fd.Gradient(nil, logDensity, v, &fd.Settings{Formula: fd.Central})
		logDensity(v)
		m.Backward(gradient)
		for i := range want {
			require.InDelta(t, want[i], gradient[i], 1e-4*(1+math.Abs(want[i])))
		}
		back := slices.Clone(v)
		m.Forward(back)
		m.Inverse(back)
		require.InDeltaSlice(t, v, back, 1e-10)
	}
}

func TestARidgesSettingsAreChecked(t *testing.T) {
	for _, bad := range [][]float64{
		{-3, 0, 0, 1}, {-3, 0, 0, 1, 1, 0, 0}, {-2, 0, 0, 1, 1, 0, 0}, {-3, 0, 0, 0, 1, 0, 0, 0},
		{-3, 2, 0, 1, 1, 0, 0, 0}, {-3, 0, 0, 1, 0, 0, 0, 0}, {-3, 0, 0, 1, 2, 0, 0, 0}, {-1e300, 0, 0, 1, 1, 0, 0, 0},
	} {
		_, err := straighten.Restore(bad, 2)
		require.Error(t, err, bad)
	}
}
