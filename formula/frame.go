package formula

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/basis"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/table"
)

// frame evaluates expressions on the rows of a table.
type frame struct {
	*table.Table
	memory *memory
	// learning says that these rows fill the memory. Later ones only read it.
	learning bool
	// unused marks the rows whose values will not be read, and so need not be finite. It may be nil.
	unused []bool
	// Rows are dropped for a missing value, and excluded by a subset.
	dropped, excluded int
}

// only returns the frame for an expression that is read in some rows alone.
func (f frame) only(isUsed func(row int) bool) frame {
	unused := make([]bool, f.Len())
	for row := range unused {
		unused[row] = !f.uses(row) || !isUsed(row)
	}
	f.unused = unused
	return f
}

func (f frame) uses(row int) bool { return f.unused == nil || !f.unused[row] }

// memory is what a design has learnt from its data, by the text of each expression.
type memory struct {
	Levels  map[string][]string        `json:"levels,omitempty"`
	Groups  map[string][]string        `json:"groups,omitempty"`
	Scales  map[string]scaling         `json:"scales,omitempty"`
	Bases   map[string]placement       `json:"bases,omitempty"`
	Smooths map[string]basis.ThinPlate `json:"smooths,omitempty"`
}

func newMemory() memory {
	return memory{
		Levels: map[string][]string{}, Groups: map[string][]string{}, Scales: map[string]scaling{},
		Bases: map[string]placement{}, Smooths: map[string]basis.ThinPlate{},
	}
}

type scaling struct {
	Mean float64 `json:"mean"`
	SD   float64 `json:"sd"`
}

// complete keeps the rows that have a value in every named column.
func (f frame) complete(columns []*node, drop bool) (frame, error) {
	kept, err := completeRows(f.Table, columns, drop)
	if err != nil {
		return f, err
	}
	f.dropped += f.Len() - kept.Len()
	f.Table = kept
	return f, nil
}

func completeRows(t *table.Table, columns []*node, drop bool) (*table.Table, error) {
	var names []string
	for _, n := range columns {
		if slices.Contains(names, n.text) {
			continue
		}
		column, err := n.column(t)
		if err == nil && !drop {
			err = column.CheckComplete()
		}
		if err != nil {
			return nil, err
		}
		names = append(names, n.text)
	}
	if t.Len() == 0 {
		return nil, errors.New("the table has no rows")
	} else if !drop {
		return t, nil
	}
	complete, err := t.DropMissing(names...)
	if err == nil && complete.Len() == 0 {
		return nil, fmt.Errorf("all %d rows have a missing value in one of the columns %s", t.Len(), listed(names))
	}
	return complete, err
}

func (n *node) column(t *table.Table) (*table.Column, error) {
	column, err := t.Column(n.text)
	if err != nil {
		return nil, n.errorf("%w", err)
	}
	return column, nil
}

// hasColumns reports whether t has all the columns of n.
func hasColumns(t *table.Table, n *node) bool {
	return !slices.ContainsFunc(columnsIn(n), func(n *node) bool {
		_, err := t.Column(n.text)
		return err != nil
	})
}

// numbers returns a finite number for each row. The slice may be the table's own.
func (f frame) numbers(n *node) ([]float64, error) {
	switch n.kind {
	case number:
		if !vec.Finite(n.value) {
			return nil, n.errorf("expected a finite number")
		}
		return slices.Repeat([]float64{n.value}, f.Len()), nil
	case quoted:
		values, err := table.Parse("", []string{n.text}).Numbers()
		if err != nil {
			return nil, n.errorf("%v is not a number or a date", n)
		}
		return slices.Repeat(values, f.Len()), nil
	case name:
		column, err := n.column(f.Table)
		if err != nil {
			return nil, err
		}
		return column.Numbers()
	}
	if n.isLogical() {
		return f.truths(n)
	} else if n.calls("ifelse") {
		return choose(f, n, frame.numbers)
	}
	x, err := f.numbers(n.args[0])
	if err != nil || n.isTransparent() {
		return x, err
	}
	apply, err := f.operation(n, x)
	if err != nil {
		return nil, err
	}
	values := make([]float64, len(x))
	for row := range values {
		if values[row] = apply(row); !vec.Finite(values[row]) && f.uses(row) {
			return nil, fmt.Errorf("%s: %v is %v, because %v is %v; it must be a finite number",
				f.Where(row), n, values[row], n.args[0], x[row])
		}
	}
	return values, nil
}

// operation returns n as a function of the row, given its first argument.
func (f frame) operation(n *node, x []float64) (func(row int) float64, error) {
	switch op := arithmetic[n.text]; {
	case n.calls("scale"), n.calls("center"), n.calls("s"):
		s, err := f.scaling(n, x)
		return func(row int) float64 { return (x[row] - s.Mean) / s.SD }, err
	case n.kind == call:
		function := functions[n.text]
		return func(row int) float64 { return function(x[row]) }, nil
	case len(n.args) == 1:
		return func(row int) float64 { return op(0, x[row]) }, nil
	default:
		y, err := f.numbers(n.args[1])
		return func(row int) float64 { return op(x[row], y[row]) }, err
	}
}

func (f frame) scaling(n *node, x []float64) (scaling, error) {
	if !f.learning {
		s, ok := f.memory.Scales[n.String()]
		if !ok {
			return s, errNotStored("the mean and sd", n.String())
		}
		return s, nil
	}
	var s scaling
	if s.Mean, s.SD = stat.MeanStdDev(x, nil); n.calls("center") {
		s.SD = 1
	} else if vec.AllEqual(x) {
		return s, n.errorf("%v is %v in every row, so it cannot be scaled", n.args[0], x[0])
	}
	if !vec.Finite(s.SD) {
		return s, n.errorf("%v is too large to be scaled", n.args[0])
	}
	f.memory.Scales[n.String()] = s
	return s, nil
}

func errNotStored(what, of string) error {
	return fmt.Errorf("the design is damaged: it lacks %s of %s", what, of)
}
