package jobs

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/table"
)

// Data is one data set.
type Data struct {
	// Values are by name, of the types that [model.Set] takes: []float64, []int,
	// []bool, []string and mat.Matrix. For a [Stan] program they may also be single
	// numbers, nested slices and tuples, as [stan.ReadData] gives them.
	Values map[string]any
	// Table is for a [Formula], or a [Func] that reads it.
	Table *table.Table

	// unread says why a file gave no data set.
	unread error
}

// By is documented as [github.com/kurumi-mcmc/kurumi/batch.By].
func By(t *table.Table, columns ...string) (iter.Seq2[string, Data], error) {
	if len(columns) == 0 {
		return nil, failure.Errorf("batch", "no column to split the table by")
	}
	others := t.Columns()
	by := make([]*table.Column, len(columns))
	for i, name := range columns {
		var err error
		if by[i], err = t.Column(name); err == nil {
			err = cmp.Or(by[i].CheckComplete(), by[i].CheckCodes())
		}
		if err != nil {
			return nil, err
		}
		others = slices.DeleteFunc(others, func(c *table.Column) bool { return c == by[i] })
	}
	if len(others) == 0 {
		return nil, failure.Errorf("batch", "the table has no other columns to fit")
	}
	rest, err := table.New(others...)
	if err != nil {
		return nil, err
	}
	keys, rowsOf, err := group(by)
	if err != nil {
		return nil, err
	}
	return func(yield func(string, Data) bool) {
		for _, key := range keys {
			part, _ := rest.Select(rowsOf[key]) // The rows are the table's own.
			if !yield(key, Data{Table: part}) {
				return
			}
		}
	}, nil
}

func group(by []*table.Column) (keys []string, rowsOf map[string][]int, err error) {
	rowsOf = map[string][]int{}
	labels := make([]string, len(by))
	for row := range by[0].Len() {
		for i, c := range by {
			labels[i] = c.Text(row)
		}
		key := strings.Join(labels, ",")
		rows := rowsOf[key]
		if rows == nil {
			keys = append(keys, key)
		} else if slices.ContainsFunc(by[1:], func(c *table.Column) bool { return c.Text(row) != c.Text(rows[0]) }) {
			return nil, nil, failure.Errorf("batch", "%s and %s have other labels, but the same key %q", by[0].Where(rows[0]), by[0].Where(row), key)
		}
		rowsOf[key] = append(rows, row)
	}
	return keys, rowsOf, nil
}
