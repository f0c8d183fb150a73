package table

import (
	"math"
	"regexp"
	"slices"
	"strconv"
)

// A band is the whole numbers that a label such as 3+, <5 or 10-19 stands for.
type band struct{ low, high float64 }

var bandLabel = regexp.MustCompile(`^(?:(<|<=|≤|>|>=|≥) ?(\d+)|(\d+) ?(?:\+|or more|[-–] ?(\d+)))$`)

func parseBand(word string) (b band, ok bool) {
	parts := bandLabel.FindStringSubmatch(word)
	if parts == nil {
		return b, false
	}
	n, _ := strconv.ParseFloat(parts[2]+parts[3], 64)
	b = band{n, math.Inf(1)}
	switch parts[1] {
	case "<":
		b = band{math.Inf(-1), n - 1}
	case "<=", "≤":
		b = band{math.Inf(-1), n}
	case ">":
		b.low++
	}
	if parts[4] != "" {
		b.high, _ = strconv.ParseFloat(parts[4], 64)
	}
	return b, b.low < b.high
}

// bandsOf returns the band of each word, or nil unless every word is one.
func bandsOf(words []string) (bands []band) {
	for _, word := range words {
		b, ok := parseBand(word)
		if !ok {
			return nil
		}
		bands = append(bands, b)
	}
	return bands
}

// widestScale tells the answers to a question from a measurement with a limit, such as ages up to 90+.
const widestScale = 10

// isBanded reports whether the column is a scale such as 0, 1, 2, 3+: bands, and
// perhaps a short run of whole numbers that lie in none of them.
func (c *Column) isBanded() bool {
	bands := bandsOf(c.words)
	if bands == nil {
		return false
	}
	least, most := math.Inf(1), math.Inf(-1)
	return c.firstPlainNumber(func(value float64) bool {
		least, most = min(least, value), max(most, value)
		covered := slices.ContainsFunc(bands, func(b band) bool { return b.low <= value && value <= b.high })
		return covered || value != math.Trunc(value) || most-least >= widestScale
	}) < 0
}
