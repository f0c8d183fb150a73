package latent

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
)

// A budget says what a layer may add to each gradient: so many gradients of the log density, and so many
// nanoseconds for each effect. They are about the steps that it saves where it is needed.
type budget struct{ gradients, perEffect float64 }

// Group effects are tied in a few directions only, which a metric can learn. Those of a series or a smooth are
// tied in all. Without frozen factors a layer saves most, and no band or nesting exceeds its budget.
var (
	frozenGroups = budget{1.5, 20}
	frozenSmooth = budget{24, 60}
	exactGroups  = budget{10, 200}
	exactSmooth  = budget{40, 200}
)

// allowance is a budget in nominal nanoseconds.
func (p *problem) allowance(b budget, effects int) float64 {
	const samplerWork = 1000 // so that a tiny model's layer is not refused for its calls alone
	return b.gradients*(p.cost+samplerWork) + b.perEffect*float64(effects)
}

// newEffort allows the analysis of so many effects as long as a hundred of the dearest gradients take, and 20 ms.
func (p *problem) newEffort(effects int) *effort {
	return &effort{2e7 + 100*p.allowance(exactSmooth, effects)}
}

// budget chooses one by what the terms are.
func (b *builder) budget() budget {
	smooth := slices.ContainsFunc(b.squares, func(s square) bool { return b.mostFromOneSite(s.terms(), s.rows) >= 2 }) ||
		slices.ContainsFunc(b.cuts, func(cut *graph.Node) bool { return b.mostFromOneSite(b.of(cut), cut.Len) >= longRow })
	switch exact := len(b.cuts) == 0; {
	case exact && smooth:
		return exactSmooth
	case exact:
		return exactGroups
	case smooth:
		return frozenSmooth
	}
	return frozenGroups
}

// A row with longRow effects of one site is more than a group's correlated coefficients.
const longRow = 4

// mostFromOneSite counts the effects that a form's last row has from any one site.
func (b *builder) mostFromOneSite(form []term, rows int) (most int) {
	counts, seen := map[int32]int{}, map[int32]bool{offset: true}
	for _, t := range form {
		i := t.effect.at(rows - 1)
		if !seen[i] && isEffect(&b.sites[b.siteOf[i]]) {
			seen[i] = true
			site := b.siteOf[i]
			if b.sites[site].Size == 1 { // as a Go loop declares them
				site = offset
			}
			counts[site]++
			most = max(most, counts[site])
		}
	}
	return most
}

// hasRowsToSpare reports whether a smooth's effects have so many rows each that the rows' weights are well known,
// or average out. Freezing them then loses little, and saves a pass over the rows for each pair of effects.
func (b *builder) hasRowsToSpare() bool {
	const rowsPerEffect = 50
	return b.budget() == exactSmooth && slices.ContainsFunc(b.squares, func(s square) bool { return s.rows >= rowsPerEffect*len(b.members) })
}
