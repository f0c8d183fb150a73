package nuts

import (
	"math/bits"

	"github.com/kurumi-mcmc/kurumi/hmc"
	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
)

// Tree is the No-U-Turn kernel. Its zero value is ready to use, by one
// goroutine at a time, and it keeps nothing from one transition to the next.
type Tree struct {
	_       [64]byte // Other chains' trees may be next in memory.
	builder builder
	_       [64]byte
}

// Transition moves the system to its next draw. The limit on depth is held
// between 1 and 20.
func (t *Tree) Transition(system *hmc.System, limits hmc.Limits) hmc.Info {
	maxDepth := min(max(limits.MaxDepth, 1), transition.MostDepth)
	// The draw lies about half the tree's length from the start.
	minDepth := bits.Len(uint(max(limits.MinSteps, 0)))
	b := &t.builder
	system.Begin(slotsNeeded(maxDepth))
	b.grow(system, minDepth, maxDepth)
	return hmc.Info{
		Energy:      system.End(b.chosen),
		AcceptRate:  b.acceptSum / float64(b.steps),
		TreeDepth:   b.depth,
		Divergent:   b.divergent,
		MaxDepthHit: b.limited,
	}
}
