package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// cutPercent returns the number in a word such as 17.5%.
func cutPercent(word string) (number string, ok bool) {
	if number, ok = strings.CutSuffix(word, "%"); !ok {
		number, ok = strings.CutSuffix(word, "％")
	}
	if !ok {
		return "", false
	}
	number = trim(number)
	if _, written := parsePlain(number); written != notNumber {
		return number, true
	}
	_, written, currency := parseNumber(number)
	return number, written != notNumber && currency == ""
}

// readPercentages gives 17.5% the value that a spreadsheet holds for it, 0.175. It keeps its label.
func (c *Column) readPercentages(marks decimalMarks) {
	var numbers []string
	example := ""
	for i, word := range c.words {
		if number, ok := cutPercent(word); ok {
			if numbers == nil {
				numbers, example = make([]string, len(c.words)), word
			}
			numbers[i] = number
		}
	}
	if numbers == nil {
		return
	}
	b := builder{name: c.name}
	b.add(numbers, 0, 1)
	percent := b.finishNumbers(c.origin.pick(c.firstRows()), marks)
	for i, value := range percent.values {
		percent.values[i] = hundredth(value)
	}
	c.numeric = true
	if c.doubt == nil {
		c.doubt = percent.doubt
	}
	if row := c.firstPlainNumber(func(value float64) bool { return value != 0 }); row >= 0 {
		c.doubt = c.errorAt(row, fmt.Errorf("%s has no percent sign, as %q has; write them alike", c.Text(row), example))
	}
	c.setWordValues(percent.values)
}

// hundredth moves the decimal point. Dividing would round twice, and 17.3% would not equal 0.173.
func hundredth(value float64) float64 {
	moved, err := strconv.ParseFloat(strconv.FormatFloat(value, 'f', -1, 64)+"e-2", 64)
	if err != nil {
		return math.NaN()
	}
	return moved
}
