// Package torture holds hard posteriors whose truth is known, and counts the fits
// that are wrong without a word of warning.
//
// Every truth is a closed form or a quadrature. Some targets are models as a user
// would write them; the rest are bare log densities, which no engine can
// reparameterise. [Target.Fit] judges Kurumi's draws and [ReadPeer] another
// engine's, by one rule. Command run prints the counts.
package torture

import (
	"fmt"
	"slices"
	"sync"

	"github.com/kurumi-mcmc/kurumi/model"
)

// Target is a posterior, with the true law of a few functions of its parameters.
type Target struct {
	Name, Kind, Set string
	// Costly marks a target that takes some engine many seconds, and so gets few seeds.
	Costly bool

	model func() *model.Model
	watch func() []quantity
}

// A group is the targets of one kind in one set.
type group struct {
	set, kind string
	targets   func() []Target
}

// The sampler was tuned against the set "tuning". The set "held_out" was written
// afterwards, and is reported apart. Tuning against it would spoil it.
var groups = []group{
	{"tuning", "tail", tails},
	{"tuning", "shelf", shelves},
	{"tuning", "spike", spikes},
	{"tuning", "banana", bananas},
	{"tuning", "funnel", funnels},
	{"tuning", "ridge", ridges},
	{"tuning", "modes", modes},
	{"tuning", "wall", walls},
	{"tuning", "skew", skews},
	{"tuning", "large", large},

	{"held_out", "tail", listed(herdSize, lopsidedTail)},
	{"held_out", "shelf", listed(overdispersion, terraces)},
	{"held_out", "spike", listed(horseshoe, spectralLine)},
	{"held_out", "banana", listed(enzymeKinetics, helix)},
	{"held_out", "funnel", listed(varianceComponents, hourglass)},
	{"held_out", "ridge", listed(errorsInVariables, crossedRidges)},
	{"held_out", "modes", listed(outlyingCluster, changePoint, eggCrate)},
	{"held_out", "wall", listed(exceedances, mesa)},
	{"held_out", "skew", listed(separation, sinhArcsinh)},
	{"held_out", "large", listed(localLevel, smallAreas, commonFactor)},
}

func listed(builders ...func() Target) func() []Target {
	return func() (targets []Target) {
		for _, build := range builders {
			targets = append(targets, build())
		}
		return targets
	}
}

var all = sync.OnceValue(func() []Target {
	var targets []Target
	for _, g := range groups {
		for _, t := range g.targets() {
			t.Set, t.Kind, t.watch = g.set, g.kind, sync.OnceValue(t.watch)
			targets = append(targets, t)
		}
	}
	return targets
})

// Choose returns the targets that have one of the given names, kinds or sets, or
// every target if none is given.
func Choose(words ...string) ([]Target, error) {
	for _, word := range words {
		if !slices.ContainsFunc(all(), func(t Target) bool { return t.answersTo(word) }) {
			return nil, fmt.Errorf("there is no target, kind or set %q", word)
		}
	}
	return slices.DeleteFunc(slices.Clone(all()), func(t Target) bool {
		return len(words) > 0 && !slices.ContainsFunc(words, t.answersTo)
	}), nil
}

func (t Target) answersTo(word string) bool {
	return word == t.Name || word == t.Kind || word == t.Set
}

func (t Target) costly() Target {
	t.Costly = true
	return t
}
