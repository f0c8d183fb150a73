package straighten_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/straighten"
)

// logGammas returns draws of the log of a Gamma(shape, 1), and the gradients of its log density.
func logGammas(shape float64, count int) (draws, gradients []float64) {
	gamma := distuv.Gamma{Alpha: shape, Beta: 1, Src: rand.NewPCG(1, 2)}
	for range count {
		x := gamma.Rand()
		draws, gradients = append(draws, math.Log(x)), append(gradients, shape-x)
	}
	return draws, gradients
}

func Example() {
	draws, gradients := logGammas(2, 50_000)
	fmt.Printf("skewness %.1f\n", stat.Skew(draws, nil))

	var identity straighten.Map
	straightening, _ := identity.Refit(draws, gradients, 1, []int{0}, nil, 0)
	for position := range slices.Chunk(draws, 1) {
		straightening.Inverse(position)
	}
	fmt.Println("now under 0.2:", math.Abs(stat.Skew(draws, nil)) < 0.2)
	// Output:
	// skewness -0.8
	// now under 0.2: true
}

func TestTheMapIsAChangeOfVariablesWithItsGradient(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	logDensity := func(y float64) float64 { return 2*y - math.Exp(y) }
	central := &fd.Settings{Formula: fd.Central}
	for range 200 {
		m, err := straighten.Restore([]float64{0, r.NormFloat64(), 0.5 + r.Float64(), r.Float64() - 0.5}, 1)
		require.NoError(t, err)
		forward := func(v float64) (y, logJacobian float64) {
			position := []float64{v}
			logJacobian = m.Forward(position)
			return position[0], logJacobian
		}
		v := r.NormFloat64()
		slope := fd.Derivative(func(v float64) float64 {
			y, _ := forward(v)
			return y
		}, v, central)
		want := fd.Derivative(func(v float64) float64 {
			y, logJacobian := forward(v)
			return logDensity(y) + logJacobian
		}, v, central)

		y, logJacobian := forward(v)
		require.InDelta(t, math.Log(slope), logJacobian, 1e-7)
		gradient := []float64{2 - math.Exp(y)}
		m.Backward(gradient)
		require.InDelta(t, want, gradient[0], 1e-6*(1+math.Abs(want)))
		back := []float64{y}
		m.Inverse(back)
		require.InDelta(t, v, back[0], 1e-12)
	}
}

func TestNormalAndTiedCoordinatesAreLeftAlone(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	skewed, pulls := logGammas(2, 100)
	var positions, gradients []float64
	for k, y := range skewed { // The third follows the second closely.
		x, gap := r.NormFloat64(), 0.1*r.NormFloat64()
		positions = append(positions, x, y, y+gap)
		gradients = append(gradients, -x, pulls[k]+100*gap, -100*gap)
	}
	tied := func(x, gradient []float64) float64 {
		gap := x[2] - x[1]
		copy(gradient, []float64{-x[0], 2 - math.Exp(x[1]) + 100*gap, -100 * gap})
		return 2*x[1] - math.Exp(x[1]) - x[0]*x[0]/2 - 50*gap*gap
	}
	var identity straighten.Map
	m, changed := identity.Refit(positions, gradients, 3, []int{0, 1, 2}, tied, 0)
	require.False(t, changed)
	require.True(t, m.IsIdentity())
}

func TestSettingsAreChecked(t *testing.T) {
	good := []float64{1, -3, 2, 0.25}
	m, err := straighten.Restore(good, 2)
	require.NoError(t, err)
	require.Equal(t, good, m.Settings())
	for _, bad := range [][]float64{{1, 0, 1}, {2, 0, 1, 0.1}, {-1, 0, 1, 0.1}, {0, 0, 0, 0.1}, {0, 0, 1, 0.9}, {0, math.NaN(), 1, 0.1}, slices.Concat(good, good)} {
		_, err := straighten.Restore(bad, 2)
		require.Error(t, err, bad)
	}
}

// Draws that are still drifting along a ridge can have a gradient that is a smooth curve in the position.
func TestACoordinateOnARidgeIsLeftAloneHoweverWellABendFits(t *testing.T) {
	draws, gradients := logGammas(2, 100)
	for k := range gradients {
		gradients[k] *= 1000
	}
	var identity straighten.Map
	_, changed := identity.Refit(draws, gradients, 1, []int{0}, nil, 0)
	require.False(t, changed)
}

func TestManyCoordinatesAreBentOnlyIfThatRepaysItsCost(t *testing.T) {
	const dim = 200
	draws, gradients := logGammas(3, dim*128)
	coordinates := make([]int, dim)
	for i := range coordinates {
		coordinates[i] = i
	}
	var identity straighten.Map
	for stepCost, want := range map[float64]bool{2 * dim: false, 50 * dim: true} {
		_, changed := identity.Refit(draws, gradients, dim, coordinates, nil, stepCost)
		require.Equal(t, want, changed, stepCost)
	}
}

func TestABendThatLaterDrawsDoNotBearOutIsDropped(t *testing.T) {
	draws, gradients := logGammas(2, 128)
	var identity straighten.Map
	bent, changed := identity.Refit(draws, gradients, 1, []int{0}, nil, 0)
	require.True(t, changed)
	// The coordinate turns out to be logistic.
	for i := range draws {
		level := (float64(i) + 0.5) / float64(len(draws))
		draws[i], gradients[i] = math.Log(level/(1-level)), 1-2*level
		bent.Inverse(draws[i : i+1])
		bent.Backward(gradients[i : i+1])
	}
	next, changed := bent.Refit(draws, gradients, 1, []int{0}, nil, 0)
	require.True(t, changed && next.IsIdentity())
}
