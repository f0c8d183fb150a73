package nuts

import (
	"math"
	"math/bits"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	_ "github.com/kurumi-mcmc/kurumi/internal/testing/seeded"
)

// A ruler is a trajectory on the integers.
type ruler struct {
	logWeight func(at int) float64
	turned    func(earlier, later int) bool
	chance    func(p float64) bool
	start     int
	slots     []int
}

func (r *ruler) Step(to, from int, forward bool) float64 {
	if r.slots[to] = r.slots[from] - 1; forward {
		r.slots[to] += 2
	}
	return r.logWeight(r.slots[to]) - r.logWeight(r.start)
}

func (r *ruler) Turned(earlier, later int) bool { return r.turned(r.slots[earlier], r.slots[later]) }
func (r *ruler) Chance(part, whole float64) bool {
	return part > 0 && (part >= whole || r.chance(part/whole))
}

func (r *ruler) grow(start, minDepth, maxDepth int) (draw int, result outcome) {
	r.start, r.slots = start, make([]int, slotsNeeded(maxDepth))
	r.slots[0] = start
	var b builder
	b.grow(r, minDepth, maxDepth)
	return r.slots[b.chosen], b.outcome
}

// destinations replays a transition under every sequence of random choices, and
// returns the exact probability of each draw.
func (r *ruler) destinations(start, minDepth, maxDepth int) map[int]float64 {
	result := map[int]float64{}
	for script := []bool{}; ; {
		used, probability := 0, 1.0
		r.chance = func(p float64) bool {
			if used == len(script) {
				script = append(script, false)
			}
			if used++; !script[used-1] {
				p = 1 - p
			}
			probability *= p
			return script[used-1]
		}
		draw, _ := r.grow(start, minDepth, maxDepth)
		if probability > 0 {
			result[draw] += probability
		}
		for len(script) > 0 && script[len(script)-1] {
			script = script[:len(script)-1]
		}
		if len(script) == 0 {
			return result
		}
		script[len(script)-1] = true
	}
}

func TestDetailedBalanceIsExact(t *testing.T) {
	const maxDepth, reach = 3, 7
	rapid.Check(t, func(t *rapid.T) {
		random := stream.New(rapid.Uint64().Draw(t, "seed"), 0)
		minDepth := rapid.IntRange(0, maxDepth).Draw(t, "minDepth")
		turnRate := rapid.SampledFrom([]float64{0, 0.05, 0.3}).Draw(t, "turnRate")
		logWeights, turns := map[int]float64{}, map[[2]int]bool{}
		for i := -2 * reach; i <= 2*reach; i++ {
			logWeights[i] = random.NormFloat64()
			if i != 0 && random.Float64() < turnRate/3 {
				logWeights[i] = math.NaN()
			}
			for j := i + 1; j <= 2*reach; j++ {
				turns[[2]int{i, j}] = random.Float64() < turnRate
			}
		}
		r := ruler{
			logWeight: func(at int) float64 { return logWeights[at] },
			turned:    func(earlier, later int) bool { return turns[[2]int{earlier, later}] },
		}

		out, total := r.destinations(0, minDepth, maxDepth), 0.0
		for other := -reach; other <= reach; other++ {
			total += out[other]
			if math.IsNaN(logWeights[other]) {
				require.Zero(t, out[other])
				continue
			}
			back := r.destinations(other, minDepth, maxDepth)[0]
			require.InDelta(t, math.Exp(logWeights[0])*out[other], math.Exp(logWeights[other])*back, 1e-12)
		}
		require.InDelta(t, 1, total, 1e-12)
	})
}

func TestWeightsTooLargeForAFloatStillCount(t *testing.T) {
	from := func(depths ...float64) map[int]float64 {
		r := ruler{
			logWeight: func(at int) float64 {
				if far := max(at, -at); far < len(depths) {
					return -depths[far]
				}
				return math.Sin(float64(at))
			},
			turned: func(int, int) bool { return false },
		}
		return r.destinations(0, 0, 3)
	}
	want := from(200, 200, 100)
	for _, depths := range [][]float64{{headroom, headroom, 100}, {2000, 1500, 800}} {
		got := from(depths...)
		for at := -7; at <= 7; at++ {
			assert.InDelta(t, want[at], got[at], 1e-12)
		}
	}
}

// Slots are reused, so a wrong one would show as a test of the wrong points.
func TestDeepTreesTestEveryJoinThreeWays(t *testing.T) {
	const depth = 9
	random := stream.New(1, 0)
	for range 20 {
		tested, lowest := map[[2]int]bool{}, 0
		r := ruler{
			logWeight: func(at int) float64 { lowest = min(lowest, at); return 0 },
			turned:    func(earlier, later int) bool { tested[[2]int{earlier, later}] = true; return false },
			chance:    func(p float64) bool { return random.Float64() < p },
		}
		draw, result := r.grow(0, 0, depth)
		assert.Equal(t, outcome{chosen: result.chosen, depth: depth, steps: 1<<depth - 1, acceptSum: 1<<depth - 1, limited: true}, result)
		assert.Equal(t, depth, bits.Len(uint((draw-lowest)^-lowest)), "the draw is in the newer half")

		want := map[[2]int]bool{}
		for half := 1; half < 1<<depth; half *= 2 {
			for first := lowest; first < lowest+1<<depth; first += 2 * half {
				last := first + 2*half - 1
				want[[2]int{first, last}], want[[2]int{first, first + half}], want[[2]int{first + half - 1, last}] = true, true, true
			}
		}
		assert.Equal(t, want, tested)
	}
}

func TestADroppedSubtreeStillCountsItsSteps(t *testing.T) {
	logWeights := []float64{0, 1, -math.Ln2, -1001}
	r := ruler{
		logWeight: func(at int) float64 { return logWeights[at] },
		turned:    func(int, int) bool { return false },
		chance:    func(float64) bool { return true },
	}
	draw, result := r.grow(0, 0, 10)
	assert.Equal(t, 1, draw)
	assert.Equal(t, outcome{chosen: result.chosen, depth: 1, steps: 3, acceptSum: 1.5, divergent: true}, result)
}

func TestAnEarlyTurnEndsTheTreeAtTheLeastDepth(t *testing.T) {
	r := ruler{
		logWeight: func(int) float64 { return 0 },
		turned:    func(earlier, later int) bool { return earlier == 0 && later == 1 },
		chance:    func(float64) bool { return true },
	}
	_, result := r.grow(0, 4, 10)
	assert.Equal(t, 4, result.depth)
	assert.False(t, result.limited)
}
