// Package phrase words what diagnostics find: counts, shares, and lists of chains and elements.
package phrase

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// NamedSuspects is how many elements a sentence names.
const NamedSuspects = 3

// Suspects are the elements involved in a problem.
type Suspects []suspect

type suspect struct {
	name, detail string
	badness      float64
}

// Add adds an element that is no worse than the others.
func (s *Suspects) Add(name string) { s.AddWithDetail(name, 0, "") }

// AddWithDetail adds an element, with a figure to show beside its name.
func (s *Suspects) AddWithDetail(name string, badness float64, detail string) {
	*s = append(*s, suspect{name: name, detail: detail, badness: badness})
}

func (s Suspects) sortWorstFirst() {
	slices.SortStableFunc(s, func(a, b suspect) int { return cmp.Compare(b.badness, a.badness) })
}

// Names returns all the names, worst first.
func (s Suspects) Names() []string {
	s.sortWorstFirst()
	var names []string
	for _, e := range s {
		names = append(names, e.name)
	}
	return names
}

// List gives "tau (1.52), mu (1.31), theta[0] (1.20) and 7 more".
func (s Suspects) List() string {
	s.sortWorstFirst()
	return listOf(s, NamedSuspects, func(e suspect) string {
		if e.detail == "" {
			return Printable(e.name)
		}
		return Printable(e.name) + " (" + e.detail + ")"
	})
}

// listOf joins up to limit items as a sentence would, and counts the rest.
func listOf[T any](items []T, limit int, format func(T) string) string {
	var words []string
	for _, item := range items[:min(limit, len(items))] {
		words = append(words, format(item))
	}
	if len(items) > limit {
		words = append(words, Grouped(len(items)-limit)+" more")
	}
	return Joined(words, "and")
}

// Joined gives "a, b and c", or the same with another conjunction.
func Joined(words []string, conjunction string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
	}
	return strings.Join(words, "")
}

// listedChains is how many chains a sentence lists.
const listedChains = 8

// DescribeChains gives "chain 2" or "chains 0, 1 and 3".
func DescribeChains(chains []int) string {
	if len(chains) == 1 {
		return "chain " + strconv.Itoa(chains[0])
	}
	return "chains " + listOf(chains, listedChains, strconv.Itoa)
}

// DescribeLengths gives "4 chains of 1,000 draws" or "2 chains of 40 and 130 draws".
func DescribeLengths(lengths []int) string {
	chains := Counted(len(lengths), "chain")
	if len(lengths) == 0 {
		return chains
	}
	shortest, longest := slices.Min(lengths), slices.Max(lengths)
	switch {
	case shortest == longest:
		return chains + " of " + Counted(longest, "draw")
	case len(lengths) > listedChains:
		return chains + " of " + Grouped(shortest) + " to " + Grouped(longest) + " draws"
	}
	return chains + " of " + listOf(lengths, listedChains, Grouped) + " draws"
}

// DescribeShare gives "12 of 4,000 draws (0.30%)".
func DescribeShare(count, total int) string {
	percent := 100 * float64(count) / float64(total)
	return fmt.Sprintf("%s of %s (%.*f%%)", Grouped(count), Counted(total, "draw"), DecimalsFor(percent, 2), percent)
}

// DescribeFrozen returns "" if nothing is frozen.
func DescribeFrozen(chains []int, stuck Suspects) string {
	var parts []string
	if len(chains) > 0 {
		parts = append(parts, DescribeChains(chains)+" never moved")
	}
	if len(stuck) > 0 {
		parts = append(parts, "each chain is frozen at a value of its own for "+stuck.List())
	}
	return strings.Join(parts, "; ")
}

// Counted gives "1 draw" or "4,000 draws".
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Grouped(n) + " " + noun
}

// Grouped writes a count with commas between its thousands.
func Grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Grouped(n/1000), n%1000)
}

// Printable quotes a name that would break a line or command a terminal. Labels
// come from data, and may hold anything.
func Printable(name string) string {
	if utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl) {
		return name
	}
	return strconv.QuoteToGraphic(name)
}

// DecimalsFor returns the decimal places that show so many digits of v.
func DecimalsFor(v float64, digits int) int { return max(0, digits-1-Magnitude(v)) }

// Magnitude returns the power of ten of a finite v's first digit.
func Magnitude(v float64) int {
	if v == 0 {
		return 0
	}
	return int(math.Floor(math.Log10(math.Abs(v)) + 1e-12))
}
