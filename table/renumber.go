package table

import (
	"fmt"
	"slices"
)

// HasLines reports whether [Table.Line] gives lines of a file. Otherwise it counts rows from 0.
func (t *Table) HasLines() bool { return t != nil && t.origin.fromFile }

// Renumber returns the table with another [Table.Line] for each row, for rows that were
// kept apart from their source. lines says whether the numbers are lines of a file.
func (t *Table) Renumber(numbers []int, lines bool) (*Table, error) {
	if len(numbers) != t.Len() {
		return nil, fmt.Errorf("there are %d numbers for %d rows", len(numbers), t.Len())
	}
	renumbered := &Table{origin: origin{numbers: slices.Clone(numbers), fromFile: lines}}
	for _, c := range t.Columns() {
		column := *c
		column.origin = renumbered.origin
		renumbered.columns = append(renumbered.columns, &column)
	}
	return renumbered, nil
}
