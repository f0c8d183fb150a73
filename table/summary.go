package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// ErrTotals matches the error for a row that holds the sums or means of others. See [Options].KeepTotals.
var ErrTotals = errors.New("remove it, unless it is data")

// What spreadsheets call a row of sums, and a row of other summaries. The second
// kind are also the names of honest categories, as in good, average and poor.
var (
	sumLabels = []string{
		"total", "totals", "subtotal", "sum", "summe", "gesamt", "gesamtergebnis", "insgesamt", "totale", "totaal", "somme", "suma",
		"итого", "всего", "合計", "合计", "总计",
	}
	meanLabels = []string{"average", "averages", "avg", "mean", "mittelwert", "durchschnitt", "moyenne", "promedio", "среднее", "平均"}
)

// A summaryLabel is a cell that may mark its row as a summary of others.
type summaryLabel struct {
	row    int
	column *Column
	ofSums bool
}

// checkSummaries refuses a row of sums or means, which would pass for one more case.
func (t *Table) checkSummaries() error {
	labels := t.summaryLabels()
	if at := t.firstSummary(labels); at >= 0 {
		l := labels[at]
		return fmt.Errorf("%s looks like a row of totals (%q); %w", t.Where(l.row), l.column.Text(l.row), ErrTotals)
	}
	if t.endsInSums() {
		return fmt.Errorf("%s holds the sums of the rows above it; %w", t.Where(t.Len()-1), ErrTotals)
	}
	return nil
}

func readLabel(word string) (l summaryLabel, ok bool) {
	word = strings.ToLower(strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }))
	first, _, _ := strings.Cut(word, " ")
	last := word[strings.LastIndexAny(word, " -")+1:]
	among := func(labels []string) bool { return slices.Contains(labels, first) || slices.Contains(labels, last) }
	l.ofSums = among(sumLabels)
	return l, l.ofSums || among(meanLabels)
}

// summaryLabels returns the labels in order of rows. One that recurs in its
// column is a category, unless it is Subtotal.
func (t *Table) summaryLabels() (labels []summaryLabel) {
	for _, c := range t.columns {
		var counts []int
		kinds := map[int32]summaryLabel{}
		for i, word := range c.words {
			if l, ok := readLabel(word); ok {
				if counts == nil {
					counts = c.wordCounts()
				}
				if counts[i+1] == 1 || strings.EqualFold(word, "subtotal") {
					kinds[int32(i+1)] = l
				}
			}
		}
		for row := 0; row < t.Len() && len(kinds) > 0; row++ {
			if l, ok := kinds[c.word(row)]; ok {
				l.row, l.column = row, c
				labels = append(labels, l)
			}
		}
	}
	slices.SortStableFunc(labels, func(a, b summaryLabel) int { return a.row - b.row })
	return labels
}

func (c *Column) wordCounts() []int {
	counts := make([]int, len(c.words)+1)
	for _, word := range c.wordOf {
		counts[word]++
	}
	return counts
}

// firstSummary returns the index of the first label that its row's numbers
// bear out, or −1. A row may sum up all the data or the stretch above it.
func (t *Table) firstSummary(labels []summaryLabel) int {
	if len(labels) == 0 {
		return -1
	}
	all := t.tallies(0, t.Len(), labels)
	from := 0
	for i, l := range labels {
		if t.sumsUp(l, all) || t.sumsUp(l, t.tallies(from, l.row, nil)) {
			return i
		}
		from = l.row + 1
	}
	return -1
}

// sumsUp reports whether at least half of the row's numbers are what its label says.
// A row of totals may hold means too, where a sum would make no sense.
func (t *Table) sumsUp(l summaryLabel, of []tally) bool {
	numbers, matches := 0, 0
	for i, c := range t.columns {
		value, terms := c.values[l.row], of[i]
		varies := terms.lowest < terms.highest
		if math.IsNaN(value) || terms.nonZero < 2 || !l.ofSums && !varies {
			continue
		}
		numbers++
		count, rounding := float64(terms.count), shownRounding(value)
		isMean := varies && math.Abs(value-terms.sum/count) <= rounding
		// The terms may have been rounded too, and their errors grow as the root of their number.
		isSum := l.ofSums && math.Abs(value-terms.sum) <= rounding*(1+math.Sqrt(count))
		if isSum && terms.standsOut() {
			return true
		} else if isSum || isMean {
			matches++
		}
	}
	return matches > 0 && 2*matches >= numbers
}

// shownRounding is how far a spreadsheet may have rounded a number to show it.
// A small whole number is taken as exact, or too much would match it.
func shownRounding(value float64) float64 {
	exact := 1e-9 * math.Abs(value)
	_, decimals, _ := strings.Cut(strconv.FormatFloat(value, 'f', -1, 64), ".")
	if decimals == "" && math.Abs(value) < 100 {
		return exact
	}
	return exact + math.Pow10(-len(decimals))/2
}

// A tally describes the numbers in some rows of a column.
type tally struct {
	sum, lowest, highest float64
	count, nonZero       int
}

// tallies describes each column from one row up to another, without the labelled rows.
func (t *Table) tallies(from, to int, without []summaryLabel) []tally {
	found := make([]tally, len(t.columns))
	for i, c := range t.columns {
		s, skipped := tally{lowest: math.Inf(1), highest: math.Inf(-1)}, without
		for row := from; row < to; row++ {
			for len(skipped) > 0 && skipped[0].row < row {
				skipped = skipped[1:]
			}
			if value := c.values[row]; !math.IsNaN(value) && (len(skipped) == 0 || skipped[0].row > row) {
				s.sum, s.lowest, s.highest, s.count = s.sum+value, min(s.lowest, value), max(s.highest, value), s.count+1
				if value != 0 {
					s.nonZero++
				}
			}
		}
		found[i] = s
	}
	return found
}

// endsInSums finds totals with no label, each of three or more terms. Chance gives
// such a cell among small numbers, as in 1, 2, 3, 6. So it takes one that stands
// out, or else a row with no other number and either a second sum or a gap.
func (t *Table) endsInSums() bool {
	last := t.Len() - 1
	sums, others, gap := 0, 0, false
	for i, above := range t.tallies(0, last, nil) {
		c := t.columns[i]
		switch total := c.values[last]; {
		case c.dates && !c.Missing(last):
			return false
		case math.IsNaN(total):
			gap = gap || c.Missing(last) && c.firstMissing() == last
		case math.Abs(above.sum-total) > 1e-9*math.Abs(total):
			others++
		case above.nonZero < 3 || total == 0:
		case above.standsOut():
			return true
		default:
			sums++
		}
	}
	return others == 0 && (sums >= 2 || sums == 1 && gap)
}

// standsOut reports whether the sum is far from its terms, and no likely value for one more.
func (s tally) standsOut() bool {
	size := math.Abs(s.sum)
	return size > 2*max(s.highest, -s.lowest) && (s.nonZero >= 5 || size >= 50 || size != math.Floor(size))
}
