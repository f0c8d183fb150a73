package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Parse makes a column from the text of its cells, as [Read] would with decimal
// points. Only an empty cell is missing. It undoes [Column.Text].
func Parse(name string, cells []string) *Column {
	b := builder{name: name}
	b.add(cells, 0, 1)
	return b.finish(origin{}, decimalMarks{given: '.'})
}

// builder collects one column of a file. It keeps numbers and not their text,
// in blocks, so that a long column is copied only once.
type builder struct {
	name    string
	missing []string
	blocks  []block
	rows    int
	words   dictionary

	first      [forms]example // the first cell of each form
	currencies []example      // the first cells with two different signs
	currency   string
	invalid    example // the first cell that is not text
}

type block struct {
	values  []float64
	forms   []form
	wordOf  []int32  // nil if the block has no words
	endings []ending // nil if all are plain
}

// example is a cell kept for a message. Its text is empty if there was none.
type example struct {
	row  int
	text string
}

func (e *example) keep(row int, text string) {
	if e.text == "" {
		*e = example{row, strings.Clone(text)}
	}
}

// add converts one column of a batch of rows.
func (b *builder) add(batch []string, column, width int) {
	n := len(batch) / width
	next := block{values: make([]float64, n), forms: make([]form, n)}
	for i := range n {
		text := batch[i*width+column]
		value, written := parsePlain(text)
		if written == notNumber {
			text = trim(text)
			value, written = b.parseOther(text)
		}
		if text == "" || b.isMissing(text, written) {
			value, written = math.NaN(), notNumber
		} else {
			b.first[written].keep(b.rows, text)
			if written == notNumber || written == code {
				if next.wordOf == nil {
					next.wordOf = make([]int32, n)
				}
				next.wordOf[i] = b.words.add(norm.NFC.String(text))
			} else if e := endingOf(text, written); e != 0 {
				if next.endings == nil {
					next.endings = make([]ending, n)
				}
				next.endings[i] = e
			}
		}
		next.values[i], next.forms[i] = value, written
		b.rows++
	}
	b.blocks = append(b.blocks, next)
}

// isMissing is quick for numbers, which only a mark such as -999 can match.
func (b *builder) isMissing(text string, written form) bool {
	for _, mark := range b.missing {
		if text == mark || written == notNumber && strings.EqualFold(text, mark) {
			return true
		}
	}
	return false
}

// parseOther handles a cell that is not a plain number as it stood.
func (b *builder) parseOther(text string) (float64, form) {
	if value, written := parsePlain(text); written != notNumber {
		return value, written
	}
	if _, known := b.words.index[text]; known && b.first[code].text == "" {
		return math.NaN(), notNumber
	}
	if !utf8.ValidString(text) {
		b.invalid.keep(b.rows, text)
	}
	value, written, currency := parseNumber(text)
	if written == notNumber {
		return math.NaN(), notNumber
	}
	if currency != "" && currency != b.currency && len(b.currencies) < 2 {
		b.currency = strings.Clone(currency)
		b.currencies = append(b.currencies, example{b.rows, strings.Clone(text)})
	}
	return value, written
}

func (b *builder) finish(from origin, marks decimalMarks) *Column {
	c := &Column{name: b.name, origin: from, words: b.words.words, values: make([]float64, 0, b.rows)}
	if len(c.words) > 0 {
		c.wordOf = make([]int32, b.rows)
	}
	var grouping form
	grouping, c.doubt = marks.decide(b, c)
	for _, part := range b.blocks {
		for i, written := range part.forms {
			if written == grouping {
				part.values[i] = math.Round(1000 * part.values[i])
			}
		}
		if part.wordOf != nil {
			copy(c.wordOf[len(c.values):], part.wordOf)
		}
		if part.endings != nil {
			if c.endings == nil {
				c.endings = make([]ending, b.rows)
			}
			copy(c.endings[len(c.values):], part.endings)
		}
		c.values = append(c.values, part.values...)
	}
	b.blocks = nil

	b.blankMarkedNumbers(c)
	if len(b.currencies) == 2 {
		one, other := b.currencies[0], b.currencies[1]
		c.doubt = c.errorAt(other.row, fmt.Errorf("%q is in another currency than %q on %s", other.text, one.text, c.Where(one.row)))
	}
	c.numeric = slices.ContainsFunc(b.first[whole:], func(e example) bool { return e.text != "" }) || areQuantities(c.words)
	unifyTruth(c)
	return c
}

// blankMarkedNumbers lets a mark such as -999 match -999.0 too. It waits for the
// decimal mark to be settled, so that 99 does not match 99,000.
func (b *builder) blankMarkedNumbers(c *Column) {
	for _, mark := range b.missing {
		marked, written := parsePlain(mark)
		if written != whole && written != point && written != comma {
			continue
		}
		for row, value := range c.values {
			if value == marked && c.word(row) == 0 {
				c.values[row] = math.NaN()
			}
		}
	}
}

// unifyTruth spells a column of true and false as spreadsheets and R do, since
// saving it again changes its letter case.
func unifyTruth(c *Column) {
	var truths dictionary
	renumbered := []int32{0}
	for _, word := range c.words {
		if word = strings.ToUpper(word); word != "TRUE" && word != "FALSE" {
			return
		}
		renumbered = append(renumbered, truths.add(word))
	}
	c.words = truths.words
	for row, word := range c.wordOf {
		c.wordOf[row] = renumbered[word]
	}
}
