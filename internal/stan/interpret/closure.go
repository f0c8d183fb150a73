package interpret

import (
	"errors"
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/stan/eager"
	"github.com/kurumi-mcmc/kurumi/internal/stan/record"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// closure is a function of the program that is passed to a built-in one.
type closure struct {
	in *Interpreter
	fn *function
}

// Call runs the function as part of the built-in one's call.
func (c *closure) Call(args ...value.Value) value.Value {
	if r := c.in.recorder; r != nil {
		defer r.Resume(r.Place())
	}
	return c.in.enter(c.fn, args)
}

// Lower records the function by itself, and builds its result. That is NaN where it rejects.
func (c *closure) Lower(args ...value.Expr) (result value.Expr) {
	in, recorder := New(c.in.program, nil), record.New(eager.New(0))
	values := make([]value.Value, len(args))
	for i, arg := range args {
		switch numbers, err := constant(arg); {
		case arg == value.Expr{}:
			values[i].Shape = make([]int, c.fn.Params[i].Type.Rank())
		case err == nil:
			values[i] = value.Value{Shape: arg.Shape(), Cells: numbers}
		default:
			values[i] = recorder.Leaf(arg.Shape()...)
		}
	}
	_, err := in.With(recorder, func() {
		p := in.newPlace(c.fn.At)
		fn := in.function(c.fn.Function)
		in.visit(in.mainFrame(), p)
		v := clone(in.enter(fn, values))
		for _, r := range in.effects.Rejections {
			in.visit(&in.main, p)
			when := value.Total(recorder, value.Vector(r.When))
			v = recorder.Apply(value.Select, when, value.Scalar(math.NaN()), v)
		}
		builder := recorder.Builder()
		for i, leaf := range values {
			if !value.AllKnown(leaf.Cells) {
				builder.Bind(leaf, args[i])
			}
		}
		if len(v.Cells) > 0 {
			result = builder.Expr(v)
		}
	})
	c.raise(err)
	return result
}

var errVaries = errors.New("not a constant")

func constant(x value.Expr) ([]float64, error) {
	if x == (value.Expr{}) || !x.IsConst() {
		return nil, errVaries
	}
	return x.Eval()
}

// raise passes the error of the function's own run on to its caller's.
func (c *closure) raise(err error) {
	if rejected, ok := errors.AsType[Rejected](err); ok {
		value.Reject("%s: %s", c.fn.Name, rejected.Cause.Message)
	}
	if errors.Is(err, ErrUndecided) {
		refusal := c.fn.At.Errorf("%s is passed to a solver, so its loops, sizes and recursion must not depend on what that varies", c.fn.Name)
		refusal.Unsupported = "a solver's function whose course varies"
		panic(refusal)
	}
	if err != nil {
		panic(err)
	}
}
