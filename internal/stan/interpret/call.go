package interpret

import (
	"github.com/kurumi-mcmc/kurumi/internal/stan/library"
	"github.com/kurumi-mcmc/kurumi/internal/stan/record"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// function is one of the program's, compiled.
type function struct {
	*syntax.Function
	body    code
	sites   int
	returns *place
	// entry is the points that were active at the start of its call in progress, or 0 if there is none.
	entry cell
}

// exit is a return, and the points that take it.
type exit struct {
	when   cell
	result value.Value
}

// callee runs a function at the place that was last visited.
type callee = func(args []value.Value) value.Value

func (in *Interpreter) call(e *syntax.Call) valueCode {
	var (
		passed value.Closure
		listed []syntax.Expr
	)
	for _, arg := range e.Args {
		if name, ok := arg.(*syntax.Name); ok && name.Function != nil {
			passed = &closure{in, in.function(name.Function)}
		} else {
			listed = append(listed, arg)
		}
	}
	args := in.arguments(listed, passed == nil && e.Callee.Function == nil && e.Type().IsScalar())
	run, p := in.callee(e.At, e.Callee, passed), in.newPlace(e.At)
	if term := library.BindJacobian(e.Callee.Name, e.Callee.Signature); term != nil && e.Callee.Function == nil {
		adds := in.newPlace(e.At)
		return func(f *frame) value.Value {
			values := args(f)
			in.visit(f, p)
			result := run(values)
			in.add(f, adds, &in.effects.Jacobian, term(in.machine, values).Cells[0])
			return result
		}
	}
	return func(f *frame) value.Value {
		values := args(f)
		in.visit(f, p)
		return run(values)
	}
}

// arguments compiles a list of values. If they are used up at once, the list may be used again for the next call.
func (in *Interpreter) arguments(list []syntax.Expr, usedUp bool) func(f *frame) []value.Value {
	calls := in.calls
	scalars, others := make([]scalarCode, len(list)), make([]valueCode, len(list))
	for i, e := range list {
		if e.Type().IsScalar() {
			scalars[i] = in.scalar(e)
		} else {
			others[i] = in.value(e)
		}
	}
	fill := func(f *frame, values []value.Value, cells []cell) []value.Value {
		for i, scalar := range scalars {
			if scalar == nil {
				values[i] = others[i](f)
			} else {
				cells[i] = scalar(f)
				values[i] = value.Value{Cells: cells[i : i+1 : i+1]}
			}
		}
		return values
	}
	if usedUp && in.calls == calls {
		values, cells := make([]value.Value, len(list)), make([]cell, len(list))
		return func(f *frame) []value.Value { return fill(f, values, cells) }
	}
	return func(f *frame) []value.Value { return fill(f, make([]value.Value, len(list)), make([]cell, len(list))) }
}

func (in *Interpreter) callee(at syntax.Pos, c syntax.Callee, passed value.Closure) callee {
	if c.Function != nil {
		fn := in.function(c.Function)
		return func(args []value.Value) value.Value { return in.enter(fn, args) }
	}
	builtin := library.Bind(c.Name, c.Signature, passed)
	if builtin == nil {
		err := at.Errorf("%s is not supported for arguments of these types", c.Name)
		err.Unsupported = c.Name
		panic(err)
	}
	return func(args []value.Value) value.Value { return builtin(in.machine, args) }
}

func (in *Interpreter) function(source *syntax.Function) *function {
	in.calls++
	if fn := in.functions[source]; fn != nil {
		return fn
	}
	fn := &function{Function: source}
	in.functions[source] = fn
	sites, inMessage := in.sites, in.inMessage
	in.sites, in.inMessage = 0, false
	fn.body, fn.returns = returning(source, in.statement(source.Body)), in.newPlace(source.At)
	fn.sites = in.sites
	in.sites, in.inMessage = sites, inMessage
	return fn
}

// returning makes a function's body end with a return, which a loop that has no turns may have skipped.
func returning(source *syntax.Function, body code) code {
	if source.Result.Kind == types.Void {
		return body
	}
	return func(f *frame) flow {
		if body(f) != returned {
			value.Fail("%s has reached its end without returning a value", source.Name)
		}
		return returned
	}
}

// enter calls one of the program's functions.
func (in *Interpreter) enter(fn *function, args []value.Value) value.Value {
	at := in.at
	in.turn(&at)
	if in.depth++; in.depth > MaxDepth {
		panic(at.Errorf("calls are nested over the limit of %d deep", MaxDepth))
	}
	f := &frame{scalars: make([]cell, fn.Slots), values: make([]value.Value, fn.Slots)}
	for i, param := range fn.Params {
		f.set(param, args[i])
	}
	if in.recorder == nil {
		fn.body(f)
	} else {
		in.recordCall(fn, f)
	}
	in.depth--
	in.at = at
	return f.result
}

func (in *Interpreter) recordCall(fn *function, f *frame) {
	if fn.entry != 0 && !value.Same(fn.entry, in.active) {
		panic(record.Undecided{}) // a recursion that parameters end
	}
	site, active, earlier := in.site, in.active, fn.entry
	fn.entry = active
	defer func() { fn.entry = earlier }()
	f.sites = site.Within(fn.sites)
	if in.guarded(f, fn.body) == rejected && len(f.exits) == 0 && fn.Result.Kind != types.Void {
		in.active = active
		value.Reject("%s rejects the point", fn.Name)
	}
	for i := len(f.exits) - 1; i >= 0; i-- {
		if e := f.exits[i]; i == len(f.exits)-1 {
			f.result = e.result
		} else {
			f.result = in.choose(f, fn.returns, e.when, e.result, f.result)
		}
	}
	if earlier != 0 { // or a recursion on data would keep its whole tree of calls
		site.Prune()
	}
	in.site, in.active = site, active
}

func (in *Interpreter) exit(s *syntax.Return) code {
	result := func(*frame) value.Value { return value.Value{} }
	if s.Value != nil {
		result = in.value(s.Value)
	}
	return func(f *frame) flow {
		f.result = result(f)
		if f.branches > 0 || f.exits != nil {
			f.exits = append(f.exits, exit{in.active, clone(f.result)})
		}
		return returned
	}
}
