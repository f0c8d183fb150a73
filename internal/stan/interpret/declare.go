package interpret

import (
	"math"
	"slices"
	"strconv"

	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// declaration is a compiled [syntax.SizedType].
type declaration struct {
	*syntax.SizedType
	lengths []scalarCode
	fields  []*declaration
	// bounds are the lower and upper bound, the offset and the multiplier. Only a block's own variables have any.
	bounds [4]valueCode
}

// A Part is a variable that is no tuple, or one field of a tuple, with its constraint.
type Part struct {
	Name string
	Type *syntax.SizedType
	// Value shares the variable's cells.
	Value value.Value
	// Each of these has no cells if it is absent, and otherwise is a scalar or has the shape of Value.
	Lower, Upper, Offset, Multiplier value.Value
	// Path has the tuples that hold it, outermost first.
	Path []Holder
}

// A Holder is an array of tuples, perhaps of no axes, and the field of it that has a part.
type Holder struct {
	// Axes counts those of the part's value that belong to this array or to those outside it.
	Axes, Field int
}

func (in *Interpreter) sized(t *syntax.SizedType) *declaration {
	d := &declaration{SizedType: t}
	for _, e := range slices.Concat(t.Dims, t.Sizes) {
		d.lengths = append(d.lengths, in.scalar(e))
	}
	for _, field := range t.Fields {
		d.fields = append(d.fields, in.sized(field))
	}
	for i, e := range []syntax.Expr{t.Lower, t.Upper, t.Offset, t.Multiplier} {
		if e != nil {
			d.bounds[i] = in.value(e)
		}
	}
	return d
}

func (in *Interpreter) declarationOf(s *syntax.Declaration) *declaration {
	if in.declarations[s] == nil {
		in.declarations[s] = in.sized(s.Sized)
	}
	return in.declarations[s]
}

// undefined is what Stan fills a new variable with.
func undefined(kind types.Kind) cell {
	if kind == types.Int {
		return math.MinInt32
	}
	return math.NaN()
}

// measure returns a value without cells, for each element of an array of some shape.
func (in *Interpreter) measure(f *frame, d *declaration, name string, outer []int) value.Value {
	v := value.Value{Shape: slices.Grow(slices.Clone(outer), len(d.lengths))}
	for _, length := range d.lengths {
		n := in.integer(length(f))
		if in.at = d.At; n < 0 {
			value.Fail("%s is declared with size %d, which must not be negative", name, n)
		}
		v.Shape = append(v.Shape, n)
	}
	value.Size(v.Shape)
	for _, field := range d.fields {
		v.Fields = append(v.Fields, in.measure(f, field, name, v.Shape))
	}
	return v
}

// filled gives undefined cells to a value that has none.
func (d *declaration) filled(v value.Value) value.Value {
	for k, field := range d.fields {
		v.Fields[k] = field.filled(v.Fields[k])
	}
	if d.fields == nil {
		v.Cells = slices.Repeat([]cell{undefined(d.Kind)}, value.Size(v.Shape))
	}
	return v
}

func (in *Interpreter) declare(s *syntax.Declaration) code {
	slot := s.Variable.Slot
	if s.Variable.Type.IsScalar() {
		fill, initial := undefined(s.Sized.Kind), in.optional(s.Value)
		return func(f *frame) flow {
			if f.scalars[slot] = fill; initial != nil {
				f.scalars[slot] = initial(f)
			}
			return onward
		}
	}
	d, name := in.declarationOf(s), &syntax.Name{Name: s.Variable.Name, Variable: s.Variable}
	name.At = s.Variable.At
	var initial valueCode
	if s.Value != nil {
		initial = in.value(s.Value)
	}
	return func(f *frame) flow {
		f.values[slot] = d.filled(in.measure(f, d, name.Name, nil))
		if initial != nil {
			branches := f.branches
			v := initial(f)
			f.branches = 0 // no other branch sees a new variable
			in.assignWhole(f, name, v)
			f.branches = branches
		}
		return onward
	}
}

// Measure returns the declared sizes of a block's own variable, as a value without cells.
func (in *Interpreter) Measure(s *syntax.Declaration) value.Value {
	d := in.declarationOf(s)
	return in.measure(in.mainFrame(), d, s.Variable.Name, nil)
}

// Allocate makes a block's own variable undefined, in its declared sizes.
func (in *Interpreter) Allocate(s *syntax.Declaration) {
	in.Set(s, in.declarationOf(s).filled(in.Measure(s)))
}

// Set gives a block's own variable a value, which it keeps.
func (in *Interpreter) Set(s *syntax.Declaration, v value.Value) { in.main.set(s.Variable, v) }

// Cells appends those of a block's own variable to a list, part by part. They are not copies.
func (in *Interpreter) Cells(to [][]value.Cell, s *syntax.Declaration) [][]value.Cell {
	var collect func(v value.Value)
	collect = func(v value.Value) {
		if v.Fields == nil {
			to = append(to, v.Cells)
		}
		for _, field := range v.Fields {
			collect(field)
		}
	}
	collect(variable(s.Variable)(&in.main))
	return to
}

// Parts returns those of a block's own variable, and evaluates their bounds.
func (in *Interpreter) Parts(s *syntax.Declaration) []Part {
	d := in.declarationOf(s)
	return in.parts(d, s.Variable.Name, variable(s.Variable)(in.mainFrame()), nil)
}

func (in *Interpreter) parts(d *declaration, name string, v value.Value, path []Holder) []Part {
	var parts []Part
	for k, field := range d.fields {
		parts = append(parts, in.parts(field, name+"."+strconv.Itoa(k+1), v.Fields[k], append(slices.Clip(path), Holder{len(v.Shape), k}))...)
	}
	if d.fields != nil {
		return parts
	}
	part := Part{Name: name, Type: d.SizedType, Value: v, Path: path}
	for i, to := range []*value.Value{&part.Lower, &part.Upper, &part.Offset, &part.Multiplier} {
		if d.bounds[i] != nil && len(v.Cells) > 0 {
			bound := d.bounds[i](&in.main)
			in.at = d.At
			*to = spread(name, bound, v)
		}
	}
	return []Part{part}
}

// spread repeats a bound for each element of the arrays that it lacks.
func spread(name string, bound, over value.Value) value.Value {
	if len(bound.Shape) == 0 {
		return clone(bound)
	}
	if !slices.Equal(bound.Shape, over.Shape[len(over.Shape)-len(bound.Shape):]) {
		value.Fail("%s has size %s, but its constraint has size %s", name, sizeText(over.Shape), sizeText(bound.Shape))
	}
	return value.Value{Shape: over.Shape, Cells: slices.Repeat(bound.Cells, len(over.Cells)/len(bound.Cells))}
}
