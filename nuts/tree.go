package nuts

import (
	"math/bits"

	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const (

	// Weights are linear, relative to a reference that moves up when a point
	// passes it by this much, long before a sum could overflow.
	headroom = 300
)

// A trajectory is a line of points that can be extended at either end. Its
// points live in numbered slots, which the tree hands out. It starts in slot 0.
type trajectory interface {
	// Step puts a neighbour of the point in slot from into slot to, and returns
	// its log weight relative to the start.
	Step(to, from int, forward bool) float64
	// Turned reports whether the stretch between two points has begun to
	// double back.
	Turned(earlier, later int) bool
	// Chance returns true with probability min(1, part/whole).
	Chance(part, whole float64) bool
}

// slotsNeeded bounds the points alive at once: both ends of the tree and of
// each unfinished subtree, two candidates for the draw, and the newest point.
func slotsNeeded(maxDepth int) int { return 2*maxDepth + 3 }

// A span is a finished subtree, known by its first and last point in the order
// in which they were made.
type span struct {
	first, last int
	// held marks the slots of this span and of everything made before it.
	held uint64
	// turned says that it, or a part of it, has doubled back.
	turned bool
}

// An outcome is what growing one tree gave.
type outcome struct {
	chosen    int // slot of the draw
	depth     int
	steps     int
	acceptSum float64 // sum of min(1, weight) over all steps
	divergent bool
	limited   bool // the depth limit ended it
}

// A builder grows one tree at a time, without recursion or copying: it only
// ever moves slot numbers about.
type builder struct {
	outcome
	path      trajectory
	minDepth  int     // a smaller span goes on even if it has turned
	weight    float64 // of the tree so far
	reference float64 // the log weight that counts as weight 1
	pending   [transition.MostDepth]span
}

// grow doubles a tree from slot 0 until it turns, diverges or reaches maxDepth.
func (b *builder) grow(path trajectory, minDepth, maxDepth int) {
	b.outcome, b.path, b.minDepth, b.weight, b.reference = outcome{}, path, minDepth, 1, 0
	tree, wasForward := span{}, true
	for b.depth < maxDepth {
		forward := path.Chance(1, 2)
		if forward != wasForward {
			tree.first, tree.last, wasForward = tree.last, tree.first, forward
		}
		tree.held = bit(tree.first) | bit(tree.last) | bit(b.chosen)

		added, candidate, weight, ok := b.subtree(tree, forward)
		if !ok {
			return
		}
		b.depth++
		// Favouring the new half moves the draw further than weights alone would.
		if weight >= b.weight || path.Chance(weight, b.weight) {
			b.chosen = candidate
		}
		b.weight += weight
		tree = b.join(tree, added, forward)
		if tree.turned && b.depth >= minDepth {
			return
		}
	}
	b.limited = !tree.turned
}

// subtree makes as many points beyond old as old has, and picks a candidate
// among them in proportion to weight. It fails if it diverges or turns inside.
func (b *builder) subtree(old span, forward bool) (whole span, candidate int, total float64, ok bool) {
	last, held, waiting := old.last, old.held, 0
	// The candidate is the last point, which is held anyway, or the one it was
	// before. Sparing that one lets the next step start before the choice is known.
	candidate = old.last
	spared := candidate
	for made := range uint(1) << b.depth {
		slot := bits.TrailingZeros64(^(held | bit(spared)))
		logWeight := b.path.Step(slot, last, forward)
		last = slot
		b.steps++
		if transition.Diverged(logWeight) {
			b.divergent = true
			return span{}, 0, 0, false
		}

		if logWeight > b.reference+headroom {
			shrink := vec.ScalarExp(b.reference - logWeight)
			b.weight, total, b.reference = b.weight*shrink, total*shrink, logWeight
		}
		weight := vec.ScalarExp(logWeight - b.reference)
		b.acceptSum += b.acceptance(logWeight, weight)
		total += weight
		spared = candidate
		if b.path.Chance(weight, total) {
			candidate = slot
		}

		// Each trailing 1 bit of made is a finished span of the same size as
		// the one in hand.
		whole = span{first: slot, last: slot}
		for level := range bits.TrailingZeros(^made) {
			waiting--
			whole = b.join(b.pending[waiting], whole, forward)
			if whole.turned && level+1 >= b.minDepth {
				return span{}, 0, 0, false
			}
		}
		held = old.held
		if waiting > 0 {
			held = b.pending[waiting-1].held
		}
		held |= bit(whole.first) | bit(whole.last)
		whole.held = held
		b.pending[waiting] = whole
		waiting++
	}
	return whole, candidate, total, true
}

// acceptance returns min(1, exp(logWeight)), reusing weight where it can.
func (b *builder) acceptance(logWeight, weight float64) float64 {
	if b.reference != 0 {
		weight = vec.ScalarExp(logWeight)
	}
	return min(1, weight)
}

// join makes one span from two of equal size. The two tests that reach one
// point across the seam catch a trajectory that has come full circle.
func (b *builder) join(one, next span, forward bool) span {
	whole := span{first: one.first, last: next.last}
	start, before, after, end := one.first, one.last, next.first, next.last
	if !forward {
		start, before, after, end = end, after, before, start
	}
	whole.turned = one.turned || next.turned || b.path.Turned(start, end) ||
		start != before && (b.path.Turned(start, after) || b.path.Turned(before, end))
	return whole
}

func bit(slot int) uint64 { return 1 << (uint(slot) & 63) }
