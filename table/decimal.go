package table

import (
	"fmt"
	"strings"
)

// decimalMarks is what a file as a whole shows of its decimal mark.
type decimalMarks struct {
	given, separator rune
	points, commas   bool
}

// note takes the evidence of a column, if it holds nothing but numbers.
func (m *decimalMarks) note(b *builder) {
	if b.first[notNumber].text == "" {
		m.points = m.points || b.first[point].text != ""
		m.commas = m.commas || b.first[comma].text != ""
	}
}

// decide returns the form whose mark groups thousands in a column: 1.234 or 1,234.
// It goes by the option, else by the column's other numbers, else by the file's.
func (m decimalMarks) decide(b *builder, c *Column) (grouping form, doubt error) {
	withPoint, withComma := b.first[point], b.first[comma]
	points, commas := withPoint.text != "", withComma.text != ""
	unclear := func(e example, format string, args ...any) (form, error) {
		return forms, c.errorAt(e.row, fmt.Errorf("%w: %q %s", ErrDecimalMark, e.text, fmt.Sprintf(format, args...)))
	}
	switch {
	case m.given == '.' && commas:
		return unclear(withComma, "is not written with a decimal point")
	case m.given == ',' && points:
		return unclear(withPoint, "is not written with a decimal comma")
	case m.given != 0:
		points, commas = m.given == '.', m.given == ','
	case points && commas:
		return unclear(withComma, "has a decimal comma, but %q on %s has a point", withPoint.text, c.Where(withPoint.row))
	case !points && !commas:
		points, commas = m.points, m.commas
	}
	if points != commas {
		if points {
			return commaOrGroup, nil
		}
		return pointOrGroup, nil
	}
	either := b.first[commaOrGroup]
	if either.text == "" && m.separator != ',' { // in plain CSV, 1.234 is what it seems
		either = b.first[pointOrGroup]
	}
	if either.text == "" {
		return forms, nil
	}
	return unclear(either, "could be %s or %s", strings.ReplaceAll(either.text, ",", "."),
		strings.NewReplacer(",", "", ".", "").Replace(either.text))
}
