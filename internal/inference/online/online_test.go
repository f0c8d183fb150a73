package online_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/internal/inference/online"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
)

// judge runs four autoregressions of unit variance, and lets change alter each draw.
func judge(seed uint64, correlation float64, change func(chain, draw int, x float64) float64) online.Mixing {
	var chains []*online.Moments
	for chain := range 4 {
		random, m := stream.New(seed, chain), new(online.Moments)
		x := random.NormFloat64()
		for draw := range 1000 {
			x = correlation*x + math.Sqrt(1-correlation*correlation)*random.NormFloat64()
			m.Add([]float64{change(chain, draw, x)}, nil)
		}
		chains = append(chains, m)
	}
	return online.Judge(chains, 0)
}

func unchanged(_, _ int, x float64) float64 { return x }

func Example() {
	fmt.Println(judge(1, 0, unchanged).Plain, judge(1, 0.95, unchanged).Plain)
	// Output: true false
}

func TestOnlyGoodMixingIsPlain(t *testing.T) {
	onlyFirst := func(f func(draw int, x float64) float64) func(int, int, float64) float64 {
		return func(chain, draw int, x float64) float64 {
			if chain == 0 {
				return f(draw, x)
			}
			return x
		}
	}
	for seed := range uint64(20) {
		assert.True(t, judge(seed, 0.2, func(_, _ int, x float64) float64 { return 1e9 + x }).Plain)
		assert.True(t, judge(seed, 0, func(int, int, float64) float64 { return 3 }).Plain)
		for name, change := range map[string]func(chain, draw int, x float64) float64{
			"offset":    onlyFirst(func(_ int, x float64) float64 { return x + 0.8 }),
			"wider":     onlyFirst(func(_ int, x float64) float64 { return 2 * x }),
			"frozen":    onlyFirst(func(int, float64) float64 { return 0.01 }),
			"NaN":       onlyFirst(func(int, float64) float64 { return math.NaN() }),
			"drifting":  func(_, draw int, x float64) float64 { return x + float64(draw)/700 },
			"constants": func(chain, _ int, _ float64) float64 { return float64(chain) },
			"vanishing": func(chain, _ int, x float64) float64 { return 1e-200 * (x + float64(chain)) },
			"stuck in a short tail": func(chain, draw int, x float64) float64 {
				if chain == 0 && draw > 120 && draw < 230 {
					return 0.01
				}
				return math.Abs(x)
			},
		} {
			assert.False(t, judge(seed, 0, change).Plain, name)
		}
	}
}

func TestTheRoughESSIsWithinAFactorOfTwo(t *testing.T) {
	for _, r := range []float64{0, 0.7, 0.95} {
		assert.InDelta(t, math.Log(4000*(1-r)/(1+r)), math.Log(judge(1, r, unchanged).ESS), math.Ln2, r)
	}
}
