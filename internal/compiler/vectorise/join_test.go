package vectorise_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/naive"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/vectorise"
)

func TestLanesThatFeedOneAnotherJoinInLinearSpace(t *testing.T) {
	const width, depth = 40, 30
	for name, wired := range map[string]bool{"series apart": false, "a network": true} {
		r, p := rand.New(rand.NewPCG(1, 0)), autodiff.Input("p", width)
		lanes, point := make([]autodiff.Expr, width), make([]float64, width)
		for i := range lanes {
			lanes[i] = p.At(i)
			point[i] = r.NormFloat64()
		}
		for range depth {
			before := slices.Clone(lanes)
			for i := range lanes {
				other := before[i]
				if wired {
					other = before[r.IntN(width)]
				}
				lanes[i] = before[i].Add(other.Scale(r.Float64())).Sin()
			}
		}
		joined := vectorise.New().Join(ir.Nodes(lanes...), slices.Repeat([]int{1}, width))
		apart := ir.Of(autodiff.Stack(lanes...))
		assert.Equal(t, naive.Eval(apart, ir.Nodes(p), point, point), naive.Eval(joined, ir.Nodes(p), point, point), name)
		limit := 5 * depth
		if wired {
			limit = 3 * len(ir.All(nil, apart))
		}
		assert.Less(t, len(ir.All(nil, joined)), limit+width, name)
	}
}
