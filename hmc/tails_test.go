package hmc_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/hmc"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
)

// beyondTen is P(|x| > 10) for 0.9·Normal(0, 1) + 0.1·Normal(0, 100).
var beyondTen = 0.1 * math.Erfc(0.1/math.Sqrt2)

func TestWideTailsAreFoundAndWeighed(t *testing.T) {
	oblique := slices.Repeat([]float64{0.25, -0.25}, 8)
	var family mctest.Family
	for name, c := range map[string]struct {
		density target
		along   []float64
	}{
		"alone":     {wideTail(1), []float64{1}},
		"among 300": {wideTail(300), append(make([]float64, 299), 1)},
		"oblique":   {wideTailAlong(oblique), oblique},
		"all round": {wideAllRound(4), []float64{0, 1, 0, 0}},
	} {
		values, far := make([][]float64, 4), make([][]float64, 4)
		for index := range values {
			chain := warmed(t, c.density, index, automatic())
			assert.NotEmpty(t, chain.State().Tuning.Tails, name)
			for range 4000 {
				next(t, chain)
				x := vec.Dot(c.along, chain.Position())
				values[index] = append(values[index], x)
				far[index] = append(far[index], min(1, math.Floor(math.Abs(x)/10)))
			}
		}
		family.Chains(name, values, mctest.Reference{SD: math.Sqrt(0.9 + 0.1*1e4)})
		family.Chains(name+", beyond 10", far, mctest.Reference{Mean: beyondTen, SD: math.Sqrt(beyondTen * (1 - beyondTen))})
	}
	assert.NoError(t, family.Err())
}

func TestLightTailsCostNoLongMoves(t *testing.T) {
	for _, density := range []target{scaledNormal(slices.Repeat([]float64{1, 1e3}, 1000)...), autoregression(20, 0.99), logGamma(5, 3)} {
		for index := range 3 {
			assert.Empty(t, warmed(t, density, index, automatic()).State().Tuning.Tails)
		}
	}
}

// Whatever line and centre it is given, a long move must leave the density as it is.
func TestLongMovesAreExactOnAnyLine(t *testing.T) {
	stay := kernelFunc(func(*hmc.System, hmc.Limits) hmc.Info { return hmc.Info{} })
	tuning := hmc.Tuning{StepSize: 1, Tails: []hmc.Tail{
		{Kind: hmc.AxisTail, Axis: 1, Centre: 3, Unit: 0.3, Low: -2, High: 4},
		{Kind: hmc.LineTail, Direction: []float64{1, 1}, Reading: []float64{1.5, -0.5}, Centre: -1, Unit: 2, Low: -3, High: 3},
		{Kind: hmc.RadialTail, Direction: []float64{4, 12}, Reading: []float64{1, 0.5}, Unit: 2.5, High: 1.5},
	}}
	draws := [2][][]float64{make([][]float64, 4), make([][]float64, 4)}
	for index := range 4 {
		chain := tunedAs(t, scaledNormal(1, 2), index, stay, tuning)
		for iteration := range 40_000 {
			next(t, chain)
			for i, x := range chain.Position() {
				if iteration >= 1000 {
					draws[i][index] = append(draws[i][index], x)
				}
			}
		}
	}
	var family mctest.Family
	family.Chains("first", draws[0], mctest.Reference{Mean: 5, SD: 1})
	family.Chains("second", draws[1], mctest.Reference{Mean: 10, SD: 2})
	assert.NoError(t, family.Err())
}
