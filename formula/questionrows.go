package formula

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/display"
	room "github.com/kurumi-mcmc/kurumi/internal/storage/memory"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/table"
)

// An inquiry is a question with its rows made ready.
type inquiry struct {
	Query
	design *Design // reduced
	fit    *predict.Fit
	rows   *table.Table
	scale  responseView
	answer *Answer
	// available counts the posterior's draws.
	available int
}

func (q *Questions) inquire(query Query, r reduction) (*inquiry, error) {
	if err := q.check(query); err != nil {
		return nil, err
	}
	design, dropped := q.design.reduced(r)
	in := &inquiry{Query: query, design: design, rows: query.Rows}
	if in.rows == nil {
		fitted, err := q.fitted()
		if err != nil {
			return nil, err
		}
		in.rows = fitted.Table
	}
	if err := in.setColumns(); err != nil {
		return nil, err
	}
	if err := checkUnits(in.rows, q.columns); err != nil {
		return nil, err
	}
	given := in.rows.Len()
	if err := in.keepComplete(); err != nil {
		return nil, err
	}
	next, err := design.ForPrediction(in.rows, query.DropMissing)
	if err != nil {
		return nil, whileSet(query.At, err)
	}
	in.rows = next.Table
	next.Dropped = given - in.rows.Len()
	in.fit, err = q.join(next.Model, dropped)
	if err != nil {
		return nil, err
	}
	in.scale = design.view(next.Model, query.AsWritten)
	in.available = q.draws.Len()
	unit := ""
	if r.perTrial && design.family == binomial {
		unit = " per trial"
	}
	in.answer = &Answer{
		Of: labelOf(in.scale.of) + unit, Untransformed: labelOf(design.view(next.Model, false).of) + unit,
		NoMean: in.scale.median, Rows: in.rows, Columns: next.Columns(), RowsUsed: in.rows.Len(),
	}
	for _, finding := range next.Describe("").Findings {
		in.answer.Warnings = append(in.answer.Warnings, finding.Message)
	}
	if in.scale.median {
		in.answer.Warnings = append(in.answer.Warnings,
			fmt.Sprintf("The family's heavy tails leave %s with no mean, so its median stands for the expected value.", in.answer.Of))
	}
	return in, nil
}

// setColumns applies At, and keeps the averages of its several values apart.
func (in *inquiry) setColumns() error {
	for _, given := range slices.Sorted(maps.Keys(in.At)) {
		name, err := findName(given, in.design.inputs(in.rows), "input")
		if err != nil {
			return err
		}
		values, err := parseValues(name, in.At[given])
		if err != nil {
			return err
		}
		in.rows, err = crossed(in.rows, values)
		if err != nil {
			return err
		}
		if values.Len() > 1 && !slices.Contains(in.By, name) {
			in.By = append(slices.Clone(in.By), name)
		}
	}
	return nil
}

// whileSet keeps an error from blaming a row for a value that the question gave it.
func whileSet(at map[string][]string, err error) error {
	for _, name := range slices.Sorted(maps.Keys(at)) {
		err = fmt.Errorf("with %s set to %s: %w", name, strings.Join(at[name], " and "), err)
	}
	return err
}

func parseValues(name string, cells []string) (*table.Column, error) {
	if len(cells) == 0 || slices.Contains(cells, "") {
		return nil, fmt.Errorf("%s is set to an empty value", name)
	}
	return table.Parse(name, cells), nil
}

// keepComplete looks at the columns that only an average uses.
func (in *inquiry) keepComplete() error {
	names := in.By
	if in.Weights != "" {
		names = append(slices.Clone(names), in.Weights)
	}
	for _, name := range names {
		column, err := in.rows.Column(name)
		if err != nil && in.Rows == nil {
			return fmt.Errorf("%w; a fit keeps only the columns of its formula, so give a table for others", err)
		}
		if err == nil && in.DropMissing {
			in.rows, err = in.rows.DropMissing(name)
		} else if err == nil {
			err = column.CheckComplete()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// namesIn returns the columns of expressions, once each.
func namesIn(nodes ...*node) (names []string) {
	for _, n := range columnsIn(nodes...) {
		if !slices.Contains(names, n.text) {
			names = append(names, n.text)
		}
	}
	return names
}

// findName forgives what a table does in the name of a column.
func findName(name string, known []string, kind string) (string, error) {
	columns := make([]*table.Column, len(known))
	for i, k := range known {
		columns[i] = table.Numbers(k, nil)
	}
	if header, err := table.New(columns...); err == nil {
		if column, err := header.Column(name); err == nil {
			return column.Name(), nil
		}
	}
	return "", fmt.Errorf("the model has no %s %q%s", kind, name, display.Suggest(name, known))
}

// crossed repeats the rows of t for each of a column's values.
func crossed(t *table.Table, values *table.Column) (*table.Table, error) {
	count := t.Len() * values.Len()
	if err := room.Check(32 * float64(count) * float64(1+len(t.Columns()))); err != nil {
		return nil, fmt.Errorf("%d rows for each of %d values of %s: %w", t.Len(), values.Len(), values.Name(), err)
	}
	rows, picks := make([]int, count), make([]int, count)
	for i := range count {
		rows[i] = i % t.Len()
		picks[i] = i / t.Len()
	}
	repeated, err := t.Select(rows)
	if err != nil {
		return nil, err
	}
	spread, err := selected(picks, values)
	if err != nil {
		return nil, err
	}
	return withColumn(repeated, spread.Columns()[0])
}

// selected returns a table of some rows of the columns.
func selected(rows []int, columns ...*table.Column) (*table.Table, error) {
	t, err := table.New(columns...)
	if err != nil {
		return nil, err
	}
	return t.Select(rows)
}

// withColumn adds a column, in place of any that its name would find.
func withColumn(t *table.Table, column *table.Column) (*table.Table, error) {
	old, _ := t.Column(column.Name()) // nil if there is none
	others := slices.DeleteFunc(slices.Clone(t.Columns()), func(c *table.Column) bool { return c == old })
	joined, err := table.New(append(others, column)...)
	if err != nil {
		return nil, err
	}
	lines := make([]int, t.Len())
	for row := range lines {
		lines[row] = t.Line(row)
	}
	return joined.Renumber(lines, t.HasLines())
}

func columnsNamed(t *table.Table, names []string) (columns []*table.Column, err error) {
	for _, name := range names {
		column, err := t.Column(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	return columns, nil
}

// classify numbers the combinations of the columns' values in their order, and returns each
// row's number and the first row of each.
func classify(columns []*table.Column, count int) (classes, firsts []int) {
	codes := make([][]int, len(columns))
	for j, column := range columns {
		_, codes[j] = column.Categories()
	}
	compare := func(a, b int) int {
		for _, code := range codes {
			if code[a] != code[b] {
				return code[a] - code[b]
			}
		}
		return 0
	}
	order := make([]int, count)
	for row := range order {
		order[row] = row
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(compare(a, b), a-b) })
	classes = make([]int, count)
	for i, row := range order {
		if i == 0 || compare(order[i-1], row) != 0 {
			firsts = append(firsts, row)
		}
		classes[row] = len(firsts) - 1
	}
	return classes, firsts
}

// averages returns the sum that makes each of them, and gives the answer their labels.
func (in *inquiry) averages() ([]rowSum, error) {
	by, err := columnsNamed(in.rows, in.By)
	if err != nil {
		return nil, err
	}
	weights, err := in.weights()
	if err != nil {
		return nil, err
	}
	classes, firsts := classify(by, in.rows.Len())
	sums, totals := make([]rowSum, len(firsts)), make([]float64, len(firsts))
	for row, class := range classes {
		totals[class] += weights[row]
	}
	if class := slices.Index(totals, 0); class >= 0 {
		return nil, fmt.Errorf("%s: %s is 0 in every row of this average", in.rows.Where(firsts[class]), in.Weights)
	}
	for row, class := range classes {
		sums[class] = append(sums[class], weighted{row, weights[row] / totals[class]})
	}
	in.answer.Rows = nil
	if len(by) > 0 {
		in.answer.Rows, err = selected(firsts, by...)
	}
	in.answer.Columns = in.answer.Rows.Columns()
	return sums, err
}

func (in *inquiry) weights() ([]float64, error) {
	if in.Weights == "" {
		return slices.Repeat([]float64{1}, in.rows.Len()), nil
	}
	column, _ := in.rows.Column(in.Weights) // keepComplete has found it.
	weights, err := column.Numbers()
	if row := slices.IndexFunc(weights, func(w float64) bool { return w < 0 }); row >= 0 {
		return nil, fmt.Errorf("%s: %s is %v, but a weight cannot be negative", column.Where(row), column.Name(), weights[row])
	}
	return weights, err
}
