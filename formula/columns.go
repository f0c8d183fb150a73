package formula

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/table"
)

// Columns returns the columns of the table that the formula and the subset name, in their order.
func (r *Regression) Columns() (used []*table.Column) {
	if r == nil || r.Design.isEmpty() {
		return nil
	}
	for _, n := range slices.Concat(r.Design.formula.columns(), columnsIn(present(r.Design.subset)...)) {
		if column, err := r.Table.Column(n.text); err == nil && !slices.Contains(used, column) {
			used = append(used, column)
		}
	}
	return used
}
