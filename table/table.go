package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/kurumi-mcmc/kurumi/internal/display"
)

// ErrNoColumn matches the error for a name that no column has.
var ErrNoColumn = errors.New("no column")

// Table is a set of named columns of one length.
type Table struct {
	columns []*Column
	origin  origin
	layout  layout // of the file, if it was read from one
}

// New makes a table of columns that have one length and different names.
func New(columns ...*Column) (*Table, error) {
	t := &Table{columns: slices.Clone(columns)}
	seen := map[string]bool{}
	for i, c := range columns {
		switch {
		case c == nil:
			return nil, fmt.Errorf("column %d is nil", i)
		case c.mistake != nil:
			return nil, c.mistake
		case seen[c.name]:
			return nil, fmt.Errorf("two columns are named %q", c.name)
		case c.Len() != t.Len():
			return nil, fmt.Errorf("column %q has %d rows, but %q has %d", c.name, c.Len(), columns[0].name, t.Len())
		}
		seen[c.name] = true
		t.origin = columns[0].origin
	}
	return t, nil
}

// Len returns the number of rows.
func (t *Table) Len() int {
	if t == nil || len(t.columns) == 0 {
		return 0
	}
	return t.columns[0].Len()
}

// Columns returns the columns in order.
func (t *Table) Columns() []*Column {
	if t == nil {
		return nil
	}
	return slices.Clone(t.columns)
}

// Names returns the columns' names in order.
func (t *Table) Names() []string {
	var names []string
	for _, c := range t.Columns() {
		names = append(names, c.name)
	}
	return names
}

// Where names a row for a message: "line 12" if it was read from a file, else
// "row 11", counted from 0 in the slices that it came from.
func (t *Table) Where(row int) string { return t.origin.where(row) }

// Line returns the number that [Table.Where] gives a row.
func (t *Table) Line(row int) int { return t.origin.number(row) }

// Column finds a column by name. Failing an exact match, it forgives padding
// and letter case, provided that only one column then fits.
func (t *Table) Column(name string) (*Column, error) {
	for _, simplify := range []func(string) string{tidy, fold} {
		found := slices.DeleteFunc(t.Columns(), func(c *Column) bool { return simplify(c.name) != simplify(name) })
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return nil, fmt.Errorf("%q could mean column %d (%q) or column %d (%q); rename one", name,
				slices.Index(t.columns, found[0])+1, found[0].name, slices.Index(t.columns, found[1])+1, found[1].name)
		}
	}
	var file layout
	if t != nil {
		file = t.layout
	}
	header := ""
	if file.headerLine > 1 {
		header = fmt.Sprintf(" in the header on line %d", file.headerLine)
	}
	return nil, file.explain(fmt.Errorf("%w %q%s%s", ErrNoColumn, name, header, display.Suggest(name, t.Names())))
}

// Select returns the given rows, in that order. They keep their line numbers.
func (t *Table) Select(rows []int) (*Table, error) {
	if t == nil {
		return nil, errors.New("the table is nil")
	}
	for _, row := range rows {
		if row < 0 || row >= t.Len() {
			return nil, fmt.Errorf("no row %d in a table of %d rows", row, t.Len())
		}
	}
	selected := &Table{origin: t.origin.pick(rows), layout: t.layout}
	for _, c := range t.columns {
		part := *c
		part.values, part.wordOf, part.origin = pick(c.values, rows), pick(c.wordOf, rows), selected.origin
		part.endings = pick(c.endings, rows)
		selected.columns = append(selected.columns, &part)
	}
	return selected, nil
}

// DropMissing returns the rows that have a value in each of the named columns.
func (t *Table) DropMissing(names ...string) (*Table, error) {
	rows := make([]int, t.Len())
	for row := range rows {
		rows[row] = row
	}
	for _, name := range names {
		c, err := t.Column(name)
		if err != nil {
			return nil, err
		}
		rows = slices.DeleteFunc(rows, c.Missing)
	}
	if len(rows) == t.Len() {
		return t, nil
	}
	return t.Select(rows)
}

// tidy removes the differences between two texts that a reader cannot see.
func tidy(text string) string {
	return norm.NFC.String(strings.Join(strings.Fields(trim(text)), " "))
}

// fold also removes letter case and the width of East Asian forms.
func fold(text string) string { return cases.Fold().String(norm.NFKC.String(tidy(text))) }

// trim removes padding: spaces of any kind, and the marks that have no width.
func trim(text string) string {
	for {
		trimmed := strings.Trim(strings.TrimSpace(text), "\x00\u200b\u200e\u200f\u2060\ufeff")
		if len(trimmed) == len(text) {
			return text
		}
		text = trimmed
	}
}
