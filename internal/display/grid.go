package display

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Width returns the terminal columns that s takes.
func Width(s string) int {
	columns := 0
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}

// Lines returns a line for each row of cells. The first toLeft columns are set to
// the left, and the rest to the right. No row may be longer than the first.
func Lines(rows [][]string, toLeft int) []string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for j, cell := range row {
			widths[j] = max(widths[j], Width(cell))
		}
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		var line strings.Builder
		for j, cell := range row {
			if gap := strings.Repeat(" ", widths[j]-Width(cell)); j < toLeft {
				line.WriteString(cell + gap + "  ")
			} else {
				line.WriteString(gap + cell + "  ")
			}
		}
		lines[i] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

// Figures is like [Lines] for a row of headings over numbers, which it lines up at their
// decimal points. It may change the cells.
func Figures(rows [][]string, toLeft int) []string {
	decimals := func(cell string) int { return len(cell) - strings.IndexAny(cell+".", ".e") }
	for j := toLeft; j < len(rows[0]); j++ {
		most := 0
		for _, row := range rows[1:] {
			most = max(most, decimals(row[j]))
		}
		for _, row := range rows[1:] {
			row[j] += strings.Repeat(" ", most-decimals(row[j]))
		}
	}
	return Lines(rows, toLeft)
}
