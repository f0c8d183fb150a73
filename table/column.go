package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

var (
	// ErrMissing matches the error for a cell that has no value.
	ErrMissing = errors.New("the value is missing")
	// ErrMarked also matches it if the cell has a mark such as NA, which may be a label. See [Options].Missing.
	ErrMarked = errors.New("is taken for a mark of that")
	// ErrNotNumber matches the error for text in a column taken as numbers.
	ErrNotNumber = errors.New("is not a number")
)

// Column is one named column. Each cell is a number, a word or missing.
type Column struct {
	name   string
	origin origin
	// values is NaN where a cell is missing or is no number.
	values []float64
	// wordOf counts from 1 into words, and is 0 where the value says it all. It
	// is nil if there are no words. A cell such as 007 has a value and a word.
	wordOf []int32
	words  []string
	// endings is nil if every number ends plainly.
	endings []ending
	marks   []string // how missing values are written

	numeric bool
	dates   bool
	ordered bool  // the words are in the order of the levels
	mistake error // why the column cannot be in a table
	doubt   error // why its numbers cannot be trusted
}

// Numbers makes a numeric column, in which NaN marks a missing value. It keeps
// the slice, which must not change afterwards.
func Numbers(name string, values []float64) *Column {
	return &Column{name: name, values: values, numeric: true}
}

// Name returns the name as the header spells it, without padding.
func (c *Column) Name() string { return c.name }

// Len returns the number of rows.
func (c *Column) Len() int { return len(c.values) }

// Where names a row for a message, as [Table.Where] does.
func (c *Column) Where(row int) string { return c.origin.where(row) }

// IsNumeric reports whether the column is meant as numbers. One number among
// its cells is enough, so that a stray word becomes an error from
// [Column.Numbers] instead of turning the column into categories. Dates and
// percentages are numbers, and a scale such as 0, 1, 2, 3+ is not.
func (c *Column) IsNumeric() bool { return c.numeric }

// HasWords reports whether the column may hold more than [Column.Numbers] can
// give: words, dates, percentages, or codes such as 007.
func (c *Column) HasWords() bool { return c.wordOf != nil }

// Missing reports whether a row has no value.
func (c *Column) Missing(row int) bool {
	return row < 0 || row >= c.Len() || math.IsNaN(c.values[row]) && c.word(row) == 0
}

// CheckComplete returns an error that matches [ErrMissing] and names the first
// row with no value, if there is one.
func (c *Column) CheckComplete() error {
	row := c.firstMissing()
	switch {
	case row < 0:
		return nil
	case c.endings == nil || c.endings[row] == 0 || int(c.endings[row]) > len(c.marks):
		return c.errorAt(row, ErrMissing)
	}
	mark := c.marks[c.endings[row]-1]
	if c.numeric || sheetError.MatchString(mark) {
		return c.errorAt(row, fmt.Errorf("%w: the cell holds %q", ErrMissing, mark))
	}
	return c.errorAt(row, fmt.Errorf("%w, as %q %w", ErrMissing, mark, ErrMarked))
}

func (c *Column) firstMissing() int {
	for row, value := range c.values {
		if math.IsNaN(value) && c.Missing(row) {
			return row
		}
	}
	return -1
}

// Numbers returns the column as finite numbers, with NaN where a value is
// missing. The slice is shared and must not be changed. A cell that is not a
// number, or could be either of two, is an error that names its line.
func (c *Column) Numbers() ([]float64, error) {
	if c.doubt != nil {
		return nil, c.doubt
	}
	for row, value := range c.values {
		if math.IsInf(value, 0) || math.IsNaN(value) && c.word(row) != 0 {
			return nil, c.errorAt(row, fmt.Errorf("%.60q %w", c.Text(row), ErrNotNumber))
		}
	}
	return c.values, nil
}

// Text returns a cell as a label: a word without its padding, a number in its
// shortest form, and "" for a missing value.
func (c *Column) Text(row int) string {
	switch {
	case c.Missing(row):
		return ""
	case c.word(row) != 0:
		return c.words[c.word(row)-1]
	case c.values[row] == 0:
		return "0" // whatever its sign
	}
	return strconv.FormatFloat(c.values[row], 'f', -1, 64)
}

func (c *Column) word(row int) int32 {
	if c.wordOf == nil {
		return 0
	}
	return c.wordOf[row]
}

func (c *Column) errorAt(row int, err error) error {
	return fmt.Errorf("%s, column %q: %w", c.Where(row), c.name, err)
}

// Strings makes a column of categories, in which "" marks a missing value. If
// levels are given they fix the order, and every value must be one of them.
// Without levels, dates are dates, as they are in a file.
func Strings(name string, values []string, levels ...string) *Column {
	c := &Column{name: name, ordered: len(levels) > 0, wordOf: make([]int32, len(values))}
	c.values = slices.Repeat([]float64{math.NaN()}, len(values))
	var known dictionary
	for _, level := range levels {
		known.add(level)
	}
	allowed := int32(len(known.words))
	for row, value := range values {
		if value == "" {
			continue
		}
		c.wordOf[row] = known.add(value)
		if c.ordered && c.wordOf[row] > allowed && c.mistake == nil {
			c.mistake = c.errorAt(row, fmt.Errorf("%q is not one of the levels %q", value, levels))
		}
	}
	c.words = known.words
	if !c.ordered && bandsOf(c.words) == nil && mostlyDates(c.words) {
		c.readDates(0)
	}
	return c
}
