package table

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/storage/plain"
)

type savedTable struct {
	Columns    []savedColumn
	Origin     savedOrigin
	HeaderLine int
}

type savedOrigin struct {
	Numbers  []int
	FromFile bool
}

type savedColumn struct {
	Name             string
	Values           []float64
	WordOf           []int32
	Words, Marks     []string
	Endings          []ending
	Numeric, Ordered bool
	Dates            bool
	Doubt            string
	DoubtKind        int // counts from 1 into doubtKinds
}

var doubtKinds = []error{ErrDecimalMark, ErrDateOrder, ErrNotNumber}

// MarshalBinary encodes the table exactly, with its line numbers, for another
// process of the same version of Kurumi.
func (t *Table) MarshalBinary() ([]byte, error) {
	if t == nil {
		return nil, errors.New("the table is nil")
	}
	saved := savedTable{Origin: savedOrigin{t.origin.numbers, t.origin.fromFile}, HeaderLine: t.layout.headerLine}
	for _, c := range t.columns {
		column := savedColumn{Name: c.name, Values: c.values, Endings: c.endings, Numeric: c.numeric, Ordered: c.ordered, Marks: c.marks, Dates: c.dates}
		if column.WordOf, column.Words = c.wordsInUse(); c.doubt != nil {
			column.Doubt = c.doubt.Error()
			column.DoubtKind = 1 + slices.IndexFunc(doubtKinds, func(kind error) bool { return errors.Is(c.doubt, kind) })
		}
		saved.Columns = append(saved.Columns, column)
	}
	return plain.Marshal(&saved)
}

// wordsInUse renumbers the words that occur, in their order. A few selected rows
// share the words of their whole table.
func (c *Column) wordsInUse() (wordOf []int32, words []string) {
	used := slices.Compact(slices.Sorted(slices.Values(append([]int32{0}, c.wordOf...))))
	if len(used) == 1 {
		return nil, nil
	}
	for _, word := range used[1:] {
		words = append(words, c.words[word-1])
	}
	wordOf = slices.Clone(c.wordOf)
	for row, word := range wordOf {
		place, _ := slices.BinarySearch(used, word)
		wordOf[row] = int32(place)
	}
	return wordOf, words
}

// UnmarshalBinary reads what [Table.MarshalBinary] wrote.
func (t *Table) UnmarshalBinary(data []byte) error {
	var saved savedTable
	if err := plain.Unmarshal(data, &saved); err != nil {
		return fmt.Errorf("reading a table: %w", err)
	}
	next := Table{origin: origin{saved.Origin.Numbers, saved.Origin.FromFile}, layout: layout{headerLine: saved.HeaderLine}}
	for _, s := range saved.Columns {
		unknown := func(word int32) bool { return word < 0 || int(word) > len(s.Words) }
		rows := len(saved.Columns[0].Values)
		if len(s.Values) != rows || s.WordOf != nil && len(s.WordOf) != rows || s.Endings != nil && len(s.Endings) != rows ||
			slices.ContainsFunc(s.WordOf, unknown) || s.DoubtKind < 0 || s.DoubtKind > len(doubtKinds) {
			return fmt.Errorf("reading a table: column %q is damaged", s.Name)
		}
		c := &Column{name: s.Name, origin: next.origin, values: s.Values, endings: s.Endings, wordOf: s.WordOf, words: s.Words, numeric: s.Numeric, ordered: s.Ordered}
		c.marks, c.dates = s.Marks, s.Dates
		if s.DoubtKind > 0 {
			c.doubt = fmt.Errorf("%s%.0w", s.Doubt, doubtKinds[s.DoubtKind-1])
		} else if s.Doubt != "" {
			c.doubt = errors.New(s.Doubt)
		}
		next.columns = append(next.columns, c)
	}
	*t = next
	return nil
}
