package table

import (
	"fmt"
	"math"
	"strings"
)

// An ending tells apart spellings of one number that may be different labels. It counts the
// zeros that end the decimals, or marks a whole number with an exponent. That of a missing
// value counts from 1 into its column's marks.
type ending uint8

const withExponent ending = math.MaxUint8

func endingOf(text string, written form) ending {
	if written != whole {
		return ending(min(len(text)-len(strings.TrimRight(text, "0")), int(withExponent)-1))
	}
	for _, char := range []byte(text) {
		if char|0x20 == 'e' {
			return withExponent
		}
	}
	return 0
}

// CheckCodes returns an error if [Column.Categories] would make one label of cells that may be
// meant as two, such as 1.1 and 1.10, or 1000 and 1E3. It takes 2 and 2.0 for the same.
func (c *Column) CheckCodes() error {
	firstRow := map[float64]int{}
	for row, e := range c.endings {
		value := c.values[row]
		if c.word(row) != 0 || math.IsNaN(value) {
			continue
		}
		first, seen := firstRow[value]
		if !seen {
			firstRow[value] = row
		} else if other := c.endings[first]; e != other && (value != math.Trunc(value) || max(e, other) == withExponent) {
			return c.errorAt(row, fmt.Errorf("the label %s is written in another way on %s; "+
				"write both alike if they are one label, or else put a letter before each", c.Text(row), c.Where(first)))
		}
	}
	return nil
}
