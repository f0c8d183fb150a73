package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// Categories returns the distinct labels that occur, and each row's index into
// them, or -1 where the value is missing. Unless [Strings] was given an order,
// numbers, dates and bands such as 3+ come first, by value, and then words alphabetically.
func (c *Column) Categories() (levels []string, codes []int) {
	type key struct {
		word  int32
		value float64
	}
	type level struct {
		row          int
		text, folded string
	}
	var found []level
	index := map[key]int{}
	codes = make([]int, c.Len())
	for row := range codes {
		if c.Missing(row) {
			codes[row] = -1
			continue
		}
		k := key{word: c.word(row)}
		if k.word == 0 {
			k.value = c.values[row]
		}
		code, ok := index[k]
		if !ok {
			code, index[k] = len(found), len(found)
			text := c.Text(row)
			found = append(found, level{row, text, strings.ToLower(text)})
		}
		codes[row] = code
	}

	bands := bandsOf(c.words)
	place := func(row int) float64 {
		if word := c.word(row); word != 0 && bands != nil {
			return bands[word-1].low
		}
		return wordsLast(c.values[row])
	}
	slices.SortFunc(found, func(a, b level) int {
		if c.ordered {
			return cmp.Compare(c.word(a.row), c.word(b.row))
		}
		return cmp.Or(cmp.Compare(place(a.row), place(b.row)),
			cmp.Compare(a.folded, b.folded), cmp.Compare(a.text, b.text))
	})
	rank := make([]int, len(found))
	for i, l := range found {
		rank[codes[l.row]] = i
		levels = append(levels, l.text)
	}
	for row, code := range codes {
		if code >= 0 {
			codes[row] = rank[code]
		}
	}
	return levels, codes
}

func wordsLast(value float64) float64 {
	if math.IsNaN(value) {
		return math.Inf(1)
	}
	return value
}

// dictionary numbers distinct words from 1.
type dictionary struct {
	words []string
	index map[string]int32
}

func (d *dictionary) add(word string) int32 {
	if number, ok := d.index[word]; ok {
		return number
	}
	if d.index == nil {
		d.index = map[string]int32{}
	}
	word = strings.Clone(word) // or it would keep its whole line alive
	d.words = append(d.words, word)
	d.index[word] = int32(len(d.words))
	return int32(len(d.words))
}

// CheckLabels returns an error that names two labels which differ only in letter
// case, width, spacing or a last full stop. They stay separate categories, as Aa
// and AA must, but more often one is a slip. It also names a label with
// U+FFFD, which some program has put for a letter that it could not read.
func (c *Column) CheckLabels() error {
	firstRow := map[string]int{}
	seen := make([]bool, len(c.words)+1)
	for row, word := range c.wordOf {
		if word == 0 || seen[word] {
			continue
		}
		seen[word] = true
		if strings.ContainsRune(c.Text(row), utf8.RuneError) {
			return c.errorAt(row, fmt.Errorf("%q has lost a letter, so it may stand for several labels", c.Text(row)))
		}
		label := foldLabel(c.Text(row))
		if other, ok := firstRow[label]; ok {
			return c.errorAt(row, fmt.Errorf("%q and %q on %s count as different categories", c.Text(row), c.Text(other), c.Where(other)))
		}
		firstRow[label] = row
	}
	return nil
}

func foldLabel(text string) string { return strings.TrimRight(fold(text), ".:") }
