package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Parse makes a column from the text of its cells, as [Read] would with decimal
// points. Only an empty cell is missing. It undoes [Column.Text].
func Parse(name string, cells []string) *Column {
	b := builder{name: name}
	b.add(cells, 0, 1)
	return b.finish(origin{}, decimalMarks{given: '.'}, 0)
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
	marks      dictionary // the missing marks that occur
}

type block struct {
	values  []float64
	forms   []form
	wordOf  []int32  // nil if the block has no words
	endings []ending // nil if all are plain
}

func (b *block) setEnding(i int, e ending) {
	if b.endings == nil {
		b.endings = make([]ending, len(b.values))
	}
	b.endings[i] = e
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
		if text == "" {
			value = math.NaN()
		} else if b.isMissing(text, written) {
			value, written = math.NaN(), notNumber
			if mark := b.marks.add(text); mark <= math.MaxUint8 {
				next.setEnding(i, ending(mark))
			}
		} else {
			b.first[written].keep(b.rows, text)
			if written == notNumber || written == code {
				if next.wordOf == nil {
					next.wordOf = make([]int32, n)
				}
				next.wordOf[i] = b.words.add(norm.NFC.String(text))
			} else if e := endingOf(text, written); e != 0 {
				next.setEnding(i, e)
			}
		}
		next.values[i], next.forms[i] = value, written
		b.rows++
	}
	b.blocks = append(b.blocks, next)
}

// sheetError matches a spreadsheet's errors in any language, such as #VALUE!, #NAME? and #¡DIV/0!.
var sheetError = regexp.MustCompile(`^(?:#[¡¿]?\p{Lu}[\p{Lu}/0_.]+ ?[!?]|#N/[ABD]|#NV|#Н/Д|Err:\d{3})$`)

// isMissing is quick for numbers, which only a mark such as -999 can match.
func (b *builder) isMissing(text string, written form) bool {
	for _, mark := range b.missing {
		if text == mark || written == notNumber && strings.EqualFold(text, mark) {
			return true
		}
	}
	return (text[0] == '#' || strings.HasPrefix(text, "Err:")) && sheetError.MatchString(text)
}

// parseOther handles a cell that is not a plain number as it stood.
func (b *builder) parseOther(text string) (float64, form) {
	if value, written := parsePlain(text); written != notNumber {
		return value, written
	}
	if _, known := b.words.index[text]; known && b.first[code].text == "" {
		return math.NaN(), notNumber
	}
	if strings.ContainsAny(text, ":/%") { // which spares times and percentages the slow patterns
		return math.NaN(), notNumber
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

func (b *builder) finish(from origin, marks decimalMarks, order DateOrder) *Column {
	c := b.finishNumbers(from, marks)
	c.readWords(marks, order)
	return c
}

func (b *builder) finishNumbers(from origin, marks decimalMarks) *Column {
	c := &Column{name: b.name, origin: from, words: b.words.words, marks: b.marks.words, values: make([]float64, 0, b.rows)}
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
	c.numeric = slices.ContainsFunc(b.first[whole:], func(e example) bool { return e.text != "" })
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
				if c.endings != nil {
					c.endings[row] = 0
				}
			}
		}
	}
}
