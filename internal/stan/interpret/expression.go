package interpret

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

type (
	scalarCode = func(f *frame) cell
	// The result of a valueCode may share its cells with a variable.
	valueCode = func(f *frame) value.Value
)

// compiler is what is kept while the syntax tree is turned into closures.
type compiler struct {
	blocks       [syntax.GeneratedQuantities + 1]code
	functions    map[*syntax.Function]*function
	declarations map[*syntax.Declaration]*declaration
	// sites counts those of the function being compiled, or those outside functions.
	sites int
	// calls counts the calls of the program's functions, through which a closure may be entered again.
	calls     int
	inMessage bool
}

// scalar compiles an int or a real.
func (in *Interpreter) scalar(e syntax.Expr) scalarCode {
	switch e := e.(type) {
	case *syntax.Number:
		return func(*frame) cell { return e.Value }
	case *syntax.Name:
		slot := e.Variable.Slot
		return func(f *frame) cell { return f.scalars[slot] }
	case *syntax.Logical:
		return in.logical(e)
	case *syntax.Target:
		return in.target(e)
	case *syntax.Index:
		return in.element(e)
	case *syntax.Call:
		if operator := in.operator(e); operator != nil {
			return operator
		}
		call := in.call(e)
		return func(f *frame) cell { return call(f).Cells[0] }
	}
	whole := in.value(e)
	return func(f *frame) cell { return whole(f).Cells[0] }
}

// value compiles an expression of any type.
func (in *Interpreter) value(e syntax.Expr) valueCode {
	switch e := e.(type) {
	case *syntax.Name:
		return variable(e.Variable)
	case *syntax.Conditional:
		return in.conditional(e)
	case *syntax.Field:
		base := in.value(e.Base)
		return func(f *frame) value.Value { return base(f).Fields[e.Number] }
	case *syntax.Tuple:
		fields := in.values(e.Elements)
		return func(f *frame) value.Value { return value.Value{Fields: evaluate(f, fields)} }
	case *syntax.Array:
		return in.literal(e.Pos(), e.Elements)
	case *syntax.Row:
		return in.literal(e.Pos(), e.Elements)
	}
	if e.Type().IsScalar() {
		scalar := in.scalar(e)
		return func(f *frame) value.Value { return value.Scalar(scalar(f)) }
	}
	if e, ok := e.(*syntax.Index); ok {
		return in.part(e)
	}
	return in.call(e.(*syntax.Call))
}

func (in *Interpreter) values(list []syntax.Expr) []valueCode {
	codes := make([]valueCode, len(list))
	for i, e := range list {
		codes[i] = in.value(e)
	}
	return codes
}

func evaluate(f *frame, codes []valueCode) []value.Value {
	values := make([]value.Value, len(codes))
	for i, code := range codes {
		values[i] = code(f)
	}
	return values
}

func variable(v *syntax.Variable) valueCode {
	slot := v.Slot
	if v.Type.IsScalar() {
		return func(f *frame) value.Value { return value.Value{Cells: f.scalars[slot : slot+1 : slot+1]} }
	}
	return func(f *frame) value.Value { return f.values[slot] }
}

// set makes a value that of a variable. A container is not copied.
func (f *frame) set(v *syntax.Variable, to value.Value) {
	if v.Type.IsScalar() {
		f.scalars[v.Slot] = to.Cells[0]
	} else {
		f.values[v.Slot] = to
	}
}

func (in *Interpreter) literal(at syntax.Pos, elements []syntax.Expr) valueCode {
	codes := in.values(elements)
	return func(f *frame) value.Value {
		parts := evaluate(f, codes)
		in.at = at
		return stack(parts)
	}
}

// stack puts values of one shape along a new first axis.
func stack(parts []value.Value) value.Value {
	if len(parts) == 0 {
		return value.New(0)
	}
	first := parts[0]
	whole := value.Value{Shape: append([]int{len(parts)}, first.Shape...)}
	if first.Fields == nil {
		whole.Cells = make([]cell, 0, value.Size(whole.Shape))
	}
	for i, part := range parts {
		if !slices.Equal(part.Shape, first.Shape) {
			value.Fail("the elements must be of one size, but element 1 has size %s and element %d has size %s",
				sizeText(first.Shape), i+1, sizeText(part.Shape))
		}
		whole.Cells = append(whole.Cells, part.Cells...)
	}
	for k := range first.Fields {
		fields := make([]value.Value, len(parts))
		for i, part := range parts {
			fields[i] = part.Fields[k]
		}
		whole.Fields = append(whole.Fields, stack(fields))
	}
	return whole
}

func clone(v value.Value) value.Value {
	v.Cells = slices.Clone(v.Cells)
	v.Fields = slices.Clone(v.Fields)
	for k, field := range v.Fields {
		v.Fields[k] = clone(field)
	}
	return v
}

func (in *Interpreter) target(e *syntax.Target) scalarCode {
	if !in.inMessage {
		err := e.At.Errorf("target() is supported only in a message, since its value depends on the sampler's coordinates")
		err.Unsupported = "target()"
		panic(err)
	}
	p := in.newPlace(e.At)
	return func(f *frame) cell {
		in.visit(f, p)
		return value.Total(in.machine, value.Vector(slices.Concat(in.effects.Target, in.effects.Jacobian))).Cells[0]
	}
}

// operator compiles the operators on scalars that loops spend their time in, or returns nil.
func (in *Interpreter) operator(e *syntax.Call) scalarCode {
	if e.Callee.Function != nil || len(e.Args) != 2 || !e.Args[0].Type().IsScalar() || !e.Args[1].Type().IsScalar() {
		return nil
	}
	op := map[string]*value.Op{"add": value.Add, "subtract": value.Sub, "multiply": value.Mul, "divide": value.Div}[e.Name]
	integer := e.Type().Kind == types.Int
	if op == nil || op == value.Div && integer {
		return nil
	}
	left, right, p := in.scalar(e.Args[0]), in.scalar(e.Args[1]), in.newPlace(e.At)
	pair := make([]cell, 2)
	return func(f *frame) cell {
		x, y := left(f), right(f)
		pair[0], pair[1] = x, y
		switch {
		case !value.IsKnown(x) || !value.IsKnown(y):
			in.visit(f, p)
			return in.machine.Scalar(op, pair...)
		case integer && op == value.Mul:
			return float64(int32(int64(x)) * int32(int64(y)))
		case integer:
			return float64(int32(int64(op.Exact(pair))))
		}
		return op.Exact(pair)
	}
}
