package posterior

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/data"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Columns describes a row of CmdStan's CSV files, less the sampler's own columns.
type Columns struct {
	Names []string
	// The first Parameters columns are those of the parameters block. Generated quantities begin at Generated.
	Parameters, Generated int

	outputs []output
	// positions has the column of each element of each output.
	positions [][]int
}

// Columns returns those of the parameters, transformed parameters and generated quantities.
// The first index of each varies fastest.
func (p *Posterior) Columns() *Columns {
	var (
		elements []element
		unsorted []string
	)
	c := &Columns{outputs: p.outputs}
	for owner, o := range p.outputs {
		for i := range o.Value.Cells {
			name, key := column(o, i)
			elements = append(elements, element{owner, i, o.variable, key})
			unsorted = append(unsorted, name)
		}
		if o.variable.Block == syntax.Parameters {
			c.Parameters = len(elements)
		}
		if o.variable.Block < syntax.GeneratedQuantities {
			c.Generated = len(elements)
		}
	}
	c.Names, c.positions = make([]string, len(elements)), layout(elements)
	for source, position := range slices.Concat(c.positions...) {
		c.Names[position] = unsorted[source]
	}
	return c
}

// In returns where each column lies in a draw of some variables, which must have all of the program's.
func (c *Columns) In(variables []trace.Variable) []int {
	firsts, width := map[string]int{}, 0
	for _, v := range variables {
		firsts[v.Name] = width
		width += v.Size()
	}
	places := make([]int, len(c.Names))
	for k, o := range c.outputs {
		for i, position := range c.positions[k] {
			places[position] = firsts[o.Name] + i
		}
	}
	return places
}

// row returns the first so many columns, which end with a block, and then a 0.
func (c *Columns) row(parameters autodiff.Substitution, width int) expr {
	values, order, next := []expr{zero}, make([]int, width+1), 1
	for k, o := range c.outputs {
		if next > width {
			break
		}
		values = append(values, parameters.Apply(o.expr).Reshape(-1))
		for _, position := range c.positions[k] {
			order[position] = next
			next++
		}
	}
	return autodiff.Concat(values...).Gather(autodiff.Const(order))
}

// Named returns the parameters of a row as a start takes them, without those that have no freedom.
func (c *Columns) Named(row []float64) map[string][]float64 {
	values := map[string][]float64{}
	for k, o := range c.outputs {
		if o.variable.Block != syntax.Parameters || value.AllKnown(o.Value.Cells) {
			continue
		}
		for _, position := range c.positions[k] {
			values[o.Name] = append(values[o.Name], row[position])
		}
	}
	return values
}

// Row returns the parameters' columns of some values by name. Its error names a parameter that they lack.
func (c *Columns) Row(values map[string][]float64) ([]float64, error) {
	row := make([]float64, c.Parameters)
	for k, o := range c.outputs {
		if o.variable.Block != syntax.Parameters {
			break
		}
		cells := values[o.Name]
		if value.AllKnown(o.Value.Cells) {
			cells = o.Value.Cells
		}
		if len(cells) != len(o.Value.Cells) {
			return nil, fmt.Errorf("the parameter %s has no value", o.Name)
		}
		for i, position := range c.positions[k] {
			row[position] = cells[i]
		}
	}
	return row, nil
}

// Start fits the contents of a JSON file to the parameters. Those that it lacks are left out, and other names are ignored.
func (p *Posterior) Start(given map[string]any) (map[string][]float64, error) {
	values := map[string][]float64{}
	for _, parameter := range p.parameters {
		o := p.outputs[parameter.output]
		if given[o.variable.Name] == nil {
			continue
		}
		v, err := data.Bind(o.variable.Name, given[o.variable.Name], o.variable.Type, p.declared[o.variable])
		if err != nil {
			return nil, err
		}
		for _, holder := range o.Path {
			v = v.Fields[holder.Field]
		}
		if slices.ContainsFunc(v.Cells, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
			return nil, errors.New(o.Name + " has a value that is not finite")
		}
		values[o.Name] = v.Cells
	}
	return values, nil
}

// column returns the name of an element, such as beta.2 or pair.3:1.2, and its key.
func column(o output, i int) (name string, key []int) {
	indexes := make([]int, len(o.Value.Shape))
	for axis, n := range slices.Backward(o.Value.Shape) {
		indexes[axis] = i % n
		i /= n
	}
	name = o.variable.Name
	add := func(indexes []int) {
		for _, index := range indexes {
			name += "." + strconv.Itoa(index+1)
		}
		slices.Reverse(indexes)
		key = append(key, indexes...)
	}
	from := 0
	for _, holder := range o.Path {
		add(indexes[from:holder.Axes])
		name += ":" + strconv.Itoa(holder.Field+1)
		key = append(key, holder.Field)
		from = holder.Axes
	}
	add(indexes[from:])
	return name, key
}

// Whole returns a row, given the way to a variable's elements.
func (c *Columns) Whole(elements func(name string) ([]float64, error)) ([]float64, error) {
	row := make([]float64, len(c.Names))
	for k, o := range c.outputs {
		cells, err := elements(o.Name)
		if err != nil {
			return nil, err
		}
		for i, position := range c.positions[k] {
			row[position] = cells[i]
		}
	}
	return row, nil
}

// CoordinateNames names CmdStan's coordinates, each after its element, or by its number in a variable that has fewer.
func (p *Posterior) CoordinateNames(c *Columns) []string {
	names := make([]string, p.Dim())
	for owner, positions := range layout(p.freeElements()) {
		parameter := p.parameters[owner]
		o := p.outputs[parameter.output]
		for i, position := range positions {
			switch shape := o.Value.Shape; {
			case len(positions) < len(o.Value.Cells):
				names[position] = o.Name + "." + strconv.Itoa(i+1)
			case parameter.constraint.Matrix: // Its coordinates go column by column.
				rows, columns := shape[len(shape)-2], shape[len(shape)-1]
				within := i % (rows * columns)
				names[position] = c.Names[c.positions[parameter.output][i-within+within%rows*columns+within/rows]]
			default:
				names[position] = c.Names[c.positions[parameter.output][i]]
			}
		}
	}
	return names
}
