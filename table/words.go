package table

import (
	"errors"
	"math"
	"slices"
	"strings"
)

// readWords settles what a column's words are: a scale, dates, percentages, truth or mere labels.
func (c *Column) readWords(marks decimalMarks, order DateOrder) {
	switch at := slices.Index(c.words, uncalculated); {
	case at >= 0:
		c.numeric = true
		c.doubt = c.errorInWord(at, errUncalculated)
	case c.isBanded(), areSeasons(c.words):
		c.numeric = false
	case mostlyDates(c.words):
		c.readDates(order)
	default:
		c.readPercentages(marks)
		c.numeric = c.numeric || areQuantities(c.words)
		c.unifyTruth()
	}
}

// uncalculated stands in for a formula whose result the workbook lacks.
const uncalculated = "(a formula with no result)"

var errUncalculated = errors.New("the formula's result is not in the file; open the workbook in a spreadsheet, recalculate it and save it")

// firstRows returns the row in which each word first occurs.
func (c *Column) firstRows() []int {
	rows := make([]int, len(c.words)+1)
	for row, word := range slices.Backward(c.wordOf) {
		rows[word] = row
	}
	return rows[1:]
}

func (c *Column) errorInWord(index int, err error) error { return c.errorAt(c.firstRows()[index], err) }

// firstPlainNumber returns the first row with a number that has no word and meets a condition, or −1.
func (c *Column) firstPlainNumber(meets func(float64) bool) int {
	for row, value := range c.values {
		if c.word(row) == 0 && !math.IsNaN(value) && meets(value) {
			return row
		}
	}
	return -1
}

func (c *Column) setWordValues(values []float64) {
	for row, word := range c.wordOf {
		if word != 0 {
			c.values[row] = values[word-1]
		}
	}
}

// WithNumbers returns the column with the same labels and these numbers, one for each row.
// It restores labels whose numbers took other rows to settle, such as the date 01/02/2024.
func (c *Column) WithNumbers(values []float64) *Column {
	next := *c
	next.values, next.numeric, next.doubt = values, true, nil
	if len(values) != c.Len() {
		next.values, next.mistake = c.values, errors.New("the column has another number of rows")
	}
	return &next
}

// unifyTruth spells a column of true and false as spreadsheets and R do, since
// saving it again changes its letter case.
func (c *Column) unifyTruth() {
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
