package formula

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// tableGroup is the group of a store that holds the fitted rows, one to a draw, so
// that the model can be built again. Columns that the formula does not use stay out.
const tableGroup = "table"

// The table group has one of these variables, with each row's [table.Table.Line]: the first
// if the rows came from a file. A store of the first release has neither.
const (
	lineVariable = "line"
	rowVariable  = "row"
)

// savedColumn describes a column of the table group. Its values are numbers, or
// else count into Levels.
type savedColumn struct {
	Name   string   `json:"name"`
	Levels []string `json:"levels,omitempty"`
	// Numbers has the value of each level, if its label alone does not tell it.
	Numbers []float64 `json:"numbers,omitempty"`
}

func describeColumn(c *table.Column) savedColumn {
	saved := savedColumn{Name: c.Name()}
	numbers, err := c.Numbers()
	if err == nil && !c.HasWords() {
		return saved
	}
	levels, codes := c.Categories()
	saved.Levels = levels
	if err != nil {
		return saved
	}
	ofLevels := make([]float64, len(levels))
	for row, code := range codes {
		if code >= 0 {
			ofLevels[code] = numbers[row]
		}
	}
	if told, _ := table.Parse("", levels).Numbers(); !slices.Equal(told, ofLevels) {
		saved.Numbers = ofLevels
	}
	return saved
}

func (saved savedColumn) values(c *table.Column) []float64 {
	if saved.Levels != nil {
		_, codes := c.Categories()
		return model.Floats(codes)
	}
	numbers, _ := c.Numbers()
	return numbers
}

// AddTo makes a new store keep the fit and its rows, for [FitOf] and [Fit.Regression].
// With it, a Fit serves as mcmc.StoreOptions.About.
func (f *Fit) AddTo(contents *store.Options) error {
	rows, err := f.rowsAsDraws()
	if err != nil {
		return err
	}
	contents.Groups = map[string]trace.Source{tableGroup: rows}
	contents.Attributes, err = f.Attributes()
	return err
}

// SaveRows adds the fitted rows to a store that was made without them, for [Fit.Regression].
func (f *Fit) SaveRows(s *store.Store) error {
	rows, err := f.rowsAsDraws()
	if err != nil {
		return err
	}
	return s.SaveGroup(tableGroup, rows)
}

func (f *Fit) rowsAsDraws() (trace.Source, error) {
	r, err := f.Regression()
	if err != nil {
		return nil, err
	}
	rows := r.Table
	stream := draws.Stream{Chains: []int{rows.Len()}}
	for j := range f.columns {
		stream.Holds = append(stream.Holds, trace.Variable{Name: fmt.Sprint("column_", j), Role: trace.Derived})
	}
	numbering := trace.Variable{Name: rowVariable, Role: trace.Derived}
	if rows.HasLines() {
		numbering.Name = lineVariable
	}
	stream.Holds = append(stream.Holds, numbering)
	stream.Each = func(_ int, visit func([]float64) error) error { return f.eachRow(rows, visit) }
	return stream, nil
}

// eachRow gives the cells of each row, and then its number.
func (f *Fit) eachRow(rows *table.Table, visit func(cells []float64) error) error {
	values := make([][]float64, len(f.columns))
	for j, saved := range f.columns {
		column, err := rows.Column(saved.Name)
		if err != nil {
			return err
		}
		values[j] = saved.values(column)
	}
	cells := make([]float64, len(values)+1)
	for row := range rows.Len() {
		for j := range values {
			cells[j] = values[j][row]
		}
		cells[len(values)] = float64(rows.Line(row))
		if err := visit(cells); err != nil {
			return err
		}
	}
	return nil
}

// Regression returns the model on the rows that were fitted. A stored fit builds it anew.
// Its Table gives the lines of the source file, unless [table.Table.HasLines] is false.
func (f *Fit) Regression() (*Regression, error) {
	if f == nil || f.Design.isEmpty() {
		return nil, errNoFit
	}
	if f.regression != nil {
		return f.regression, nil
	}
	s := f.store
	group, err := s.OpenGroup(tableGroup)
	if errors.Is(err, fs.ErrNotExist) || err == nil && group.Len() != f.RowsUsed {
		return nil, fmt.Errorf("%s lacks the rows that it was fitted to; fit it again", s.Path())
	} else if err != nil {
		return nil, err
	}
	var columns []*table.Column
	for j, saved := range f.columns {
		values, err := group.Values(fmt.Sprint("column_", j))
		if err != nil {
			return nil, err
		}
		columns = append(columns, saved.restore(values))
	}
	rows, err := table.New(columns...)
	if err != nil {
		return nil, err
	}
	rows, err = renumber(rows, group)
	if err != nil {
		return nil, err
	}
	return f.Design.Rebuild(rows, false)
}

// renumber gives rows the numbers that they had in their source, if the group has them.
func renumber(rows *table.Table, group *store.Group) (*table.Table, error) {
	variables := group.Variables()
	name := variables[len(variables)-1].Name
	if name != lineVariable && name != rowVariable {
		return rows, nil
	}
	values, err := group.Values(name)
	if err != nil {
		return nil, err
	}
	numbers := make([]int, len(values))
	for row, value := range values {
		numbers[row] = int(value)
	}
	return rows.Renumber(numbers, name == lineVariable)
}

func (saved savedColumn) restore(values []float64) *table.Column {
	if saved.Levels == nil {
		return table.Numbers(saved.Name, values)
	}
	cells := make([]string, len(values))
	for row, value := range values {
		if code := int(value); code >= 0 && code < len(saved.Levels) {
			cells[row] = saved.Levels[code]
		}
	}
	column := table.Parse(saved.Name, cells)
	if len(saved.Numbers) != len(saved.Levels) {
		return column
	}
	numbers := slices.Repeat([]float64{math.NaN()}, len(values))
	for row, value := range values {
		if cells[row] != "" {
			numbers[row] = saved.Numbers[int(value)]
		}
	}
	return column.WithNumbers(numbers)
}
