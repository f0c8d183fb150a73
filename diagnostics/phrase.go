package diagnostics

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// namedSuspects is how many elements a sentence names.
const namedSuspects = 3

// suspects are the elements involved in a problem.
type suspects []suspect

type suspect struct {
	name, detail string
	badness      float64
}

func (s *suspects) add(name string) { s.addWithDetail(name, 0, "") }

func (s *suspects) addWithDetail(name string, badness float64, detail string) {
	*s = append(*s, suspect{name: name, detail: detail, badness: badness})
}

func (s suspects) sortWorstFirst() {
	slices.SortStableFunc(s, func(a, b suspect) int { return cmp.Compare(b.badness, a.badness) })
}

func (s suspects) names() []string {
	s.sortWorstFirst()
	var names []string
	for _, e := range s {
		names = append(names, e.name)
	}
	return names
}

// list gives "tau (1.52), mu (1.31), theta[0] (1.20) and 7 more".
func (s suspects) list() string {
	s.sortWorstFirst()
	return listOf(s, namedSuspects, func(e suspect) string {
		if e.detail == "" {
			return printable(e.name)
		}
		return printable(e.name) + " (" + e.detail + ")"
	})
}

// listOf joins up to limit items as a sentence would, and counts the rest.
func listOf[T any](items []T, limit int, format func(T) string) string {
	var words []string
	for _, item := range items[:min(limit, len(items))] {
		words = append(words, format(item))
	}
	if len(items) > limit {
		words = append(words, grouped(len(items)-limit)+" more")
	}
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}

// listedChains is how many chains a sentence lists.
const listedChains = 8

// describeChains gives "chain 2" or "chains 0, 1 and 3".
func describeChains(chains []int) string {
	if len(chains) == 1 {
		return "chain " + strconv.Itoa(chains[0])
	}
	return "chains " + listOf(chains, listedChains, strconv.Itoa)
}

// describeLengths gives "4 chains of 1,000 draws" or "2 chains of 40 and 130 draws".
func describeLengths(lengths []int) string {
	chains := counted(len(lengths), "chain")
	if len(lengths) == 0 {
		return chains
	}
	shortest, longest := slices.Min(lengths), slices.Max(lengths)
	switch {
	case shortest == longest:
		return chains + " of " + counted(longest, "draw")
	case len(lengths) > listedChains:
		return chains + " of " + grouped(shortest) + " to " + grouped(longest) + " draws"
	}
	return chains + " of " + listOf(lengths, listedChains, grouped) + " draws"
}

// describeShare gives "12 of 4,000 draws (0.3%)".
func describeShare(count, total int) string {
	percent := 100 * float64(count) / float64(total)
	return fmt.Sprintf("%s of %s (%.*f%%)", grouped(count), counted(total, "draw"), decimalsFor(percent, 2), percent)
}

// describeFrozen returns "" if nothing is frozen.
func describeFrozen(chains []int, stuck suspects) string {
	var parts []string
	if len(chains) > 0 {
		parts = append(parts, describeChains(chains)+" never moved")
	}
	if len(stuck) > 0 {
		parts = append(parts, "each chain is frozen at a value of its own for "+stuck.list())
	}
	return strings.Join(parts, "; ")
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}

// grouped writes a count with commas between its thousands.
func grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}
