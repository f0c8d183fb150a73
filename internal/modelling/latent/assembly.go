package latent

import (
	"cmp"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// An assembly is a sparse matrix that takes atoms to the slots of H, or of b. Its entries lie
// in runs that a vector kernel can do, and then loose.
type assembly struct {
	// In a spread one atom goes to adjoining slots; in a sum adjoining atoms go to one slot;
	// in a match both adjoin.
	spreads, sums, matches []run
	loose                  []link
	looseFrom              int // among the coefficients
}

type link struct{ slot, atom int32 }

type run struct {
	link
	coefficients span
}

// shortestRun is the length from which a kernel is faster than a loop.
const shortestRun = 8

// A placed is a link with the number of its entry.
type placed struct {
	link
	entry int32
}

// newAssembly lays out links, and appends the numbers of their entries to order as it does.
func newAssembly(links []placed, order *[]int32) (a assembly) {
	a.spreads, links = takeRuns(links, link{1, 0}, order)
	a.sums, links = takeRuns(links, link{0, 1}, order)
	a.matches, links = takeRuns(links, link{1, 1}, order)
	a.looseFrom = len(*order)
	for _, l := range links {
		a.loose = append(a.loose, l.link)
		*order = append(*order, l.entry)
	}
	return a
}

// takeRuns takes out the runs of links that go on by a step.
func takeRuns(links []placed, step link, order *[]int32) (runs []run, rest []placed) {
	type keyed struct {
		key int64
		placed
	}
	sorted := make([]keyed, len(links))
	for i, l := range links {
		line, along := l.slot*step.atom-l.atom*step.slot, l.slot
		if step.slot == 0 {
			along = l.atom
		}
		sorted[i] = keyed{int64(line)<<32 + int64(along), l}
	}
	slices.SortFunc(sorted, func(a, b keyed) int { return cmp.Compare(a.key, b.key) })
	rest = links[:0]
	for len(sorted) > 0 {
		length := 1
		for length < len(sorted) && sorted[length].link == (link{sorted[length-1].slot + step.slot, sorted[length-1].atom + step.atom}) {
			length++
		}
		if length >= shortestRun {
			runs = append(runs, run{sorted[0].link, span{len(*order), length}})
		}
		for _, l := range sorted[:length] {
			if length >= shortestRun {
				*order = append(*order, l.entry)
			} else {
				rest = append(rest, l.placed)
			}
		}
		sorted = sorted[length:]
	}
	return runs, rest
}

// cost is the nominal nanoseconds of apply and pullBack together.
func (a *assembly) cost() float64 {
	cost := 2 * float64(len(a.loose))
	for _, r := range slices.Concat(a.spreads, a.sums, a.matches) {
		cost += 2*runWork + kernelWork*float64(r.coefficients.length)
	}
	return cost
}

// apply sets the slots from the atoms.
func (a *assembly) apply(slots, atoms, coefficients []float64) {
	clear(slots)
	for _, r := range a.spreads {
		to := slots[r.slot:][:r.coefficients.length]
		vec.Axpy(to, atoms[r.atom], r.coefficients.of(coefficients), to)
	}
	for _, r := range a.sums {
		slots[r.slot] += vec.Dot(r.coefficients.of(coefficients), atoms[r.atom:])
	}
	for _, r := range a.matches {
		to := slots[r.slot:][:r.coefficients.length]
		vec.MulAdd(to, r.coefficients.of(coefficients), atoms[r.atom:], to)
	}
	coefficients = coefficients[a.looseFrom:][:len(a.loose)]
	for k, l := range a.loose {
		slots[l.slot] += coefficients[k] * atoms[l.atom]
	}
}

// pullBack adds to the atoms' adjoints, given the slots'.
func (a *assembly) pullBack(atoms, slots, coefficients []float64) {
	for _, r := range a.spreads {
		if r.atom != one {
			atoms[r.atom] += vec.Dot(r.coefficients.of(coefficients), slots[r.slot:])
		}
	}
	for _, r := range a.sums {
		to := atoms[r.atom:][:r.coefficients.length]
		vec.Axpy(to, slots[r.slot], r.coefficients.of(coefficients), to)
	}
	for _, r := range a.matches {
		to := atoms[r.atom:][:r.coefficients.length]
		vec.MulAdd(to, r.coefficients.of(coefficients), slots[r.slot:], to)
	}
	coefficients = coefficients[a.looseFrom:][:len(a.loose)]
	for k, l := range a.loose {
		atoms[l.atom] += coefficients[k] * slots[l.slot]
	}
}
