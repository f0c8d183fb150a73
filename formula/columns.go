package formula

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/table"
)

// Columns returns the columns of the table that the formula names, in its order.
func (r *Regression) Columns() (used []*table.Column) {
	if r == nil || r.Design.isEmpty() {
		return nil
	}
	for _, n := range columnsIn(r.Design.formula.tree) {
		if column, err := r.Table.Column(n.text); err == nil && !slices.Contains(used, column) {
			used = append(used, column)
		}
	}
	return used
}
