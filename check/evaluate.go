package check

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A posterior is the unknowns of a model, and their draws.
type posterior struct {
	unknowns []autodiff.Expr
	draws    *trace.Trace
}

func newPosterior(d target.Definition, draws *trace.Trace) posterior {
	p := posterior{draws: draws}
	for _, site := range d.Sites {
		if site.Kind == target.Parameter || site.Kind == target.Missing {
			p.unknowns = append(p.unknowns, site.Value)
		}
	}
	return p
}

// read stores draw k of so many, which are evenly spaced through the chains.
func (p posterior) read(draw []float64, k, count int) {
	at := (2*k + 1) * p.draws.Len() / (2 * count)
	for chain, length := range p.draws.Lengths() {
		if at < length {
			_ = p.draws.ReadDraw(draw, chain, at) // the place and width are the trace's own
			return
		}
		at -= length
	}
}

// arguments computes those of a subject's distribution that depend on parameters.
type arguments struct {
	posterior
	evaluator *autodiff.Evaluator
	cost      float64
	draw      []float64
}

func newArguments(s *subject, p posterior) (*arguments, error) {
	var varying []autodiff.Expr
	for _, arg := range s.dist.Args() {
		if !arg.IsConst() {
			varying = append(varying, arg)
		}
	}
	program, err := autodiff.CompileValues(varying, p.unknowns...)
	if err != nil {
		return nil, err
	}
	return &arguments{p, program.NewEvaluator(), program.Cost(), make([]float64, p.draws.Width())}, nil
}

// at returns the arguments end to end, at draw k of so many. They are good until the next call.
func (a *arguments) at(k, count int) []float64 {
	a.read(a.draw, k, count)
	return a.evaluator.Values(a.draw)
}

// A view is a subject's distribution on some of its rows, as a function of the arguments
// that vary. So a costly formula runs on those rows alone, and the model is compiled once.
type view struct {
	dist      dist.Distribution
	responses autodiff.Expr
	inputs    []autodiff.Expr
	picks     []int // the places of the inputs' elements among the arguments of all rows; nil if they are all
	point     []float64
}

// view takes nil for all rows.
func (s *subject) view(rows []int) *view {
	v := &view{responses: autodiff.Const(pick(s.responses, rows))}
	args, start := s.dist.Args(), 0
	for i, arg := range args {
		shape, size := arg.Shape(), arg.Shape().Size()
		var places []int
		if rows != nil && len(shape) > families.ArgRank(s.dist, i) {
			places = elementsOf(rows, size/shape[0])
			shape[0] = len(rows)
		} else if rows != nil {
			places = elementsOf([]int{0}, size)
		}
		if arg.IsConst() {
			values, _ := arg.Eval() // the model has been compiled
			args[i] = autodiff.ConstArray(pick(values, places), shape...)
			continue
		}
		args[i] = autodiff.Input(fmt.Sprint("argument ", i), shape...)
		v.inputs = append(v.inputs, args[i])
		for _, place := range places {
			v.picks = append(v.picks, start+place)
		}
		start += size
	}
	v.dist = families.WithArgs(s.dist, args...)
	v.point = make([]float64, len(v.picks))
	return v
}

// distinct returns one row of each kind, and the kind of each row. Rows are of a kind if their
// responses are equal and so are the posterior means of their arguments.
func (v *view) distinct(rows []int, centre []float64) (firsts, kinds []int) {
	responses, _ := v.responses.Eval()
	columns := [][]float64{responses}
	point := pick(centre, v.picks)
	for i, arg := range v.dist.Args() {
		values, err := arg.Eval()
		if size := arg.Shape().Size(); err != nil {
			values, point = point[:size], point[size:]
		}
		if len(arg.Shape()) > families.ArgRank(v.dist, i) {
			columns = append(columns, values)
		}
	}
	seen := map[string]int{}
	var key []byte
	for i, row := range rows {
		key = key[:0]
		for _, values := range columns {
			width := len(values) / len(rows)
			for _, value := range values[i*width:][:width] {
				key = binary.LittleEndian.AppendUint64(key, math.Float64bits(value))
			}
		}
		kind, known := seen[string(key)]
		if !known {
			kind = len(firsts)
			seen[string(key)] = kind
			firsts = append(firsts, row)
		}
		kinds = append(kinds, kind)
	}
	return firsts, kinds
}

func elementsOf(rows []int, width int) []int {
	places := make([]int, 0, len(rows)*width)
	for _, row := range rows {
		for j := range width {
			places = append(places, row*width+j)
		}
	}
	return places
}

// pick returns x itself if places is nil.
func pick(x []float64, places []int) []float64 {
	if places == nil {
		return x
	}
	picked := make([]float64, len(places))
	for i, at := range places {
		picked[i] = x[at]
	}
	return picked
}

// A formula gives some vectors, each with an element for each row of a view, from the
// arguments of all rows. They are good until the next call.
type formula func(arguments []float64) [][]float64

func (v *view) compile(outputs ...autodiff.Expr) (formula, error) {
	evaluate, err := v.compileJoined(outputs)
	if err != nil {
		return nil, err
	}
	rows := v.responses.Shape().Size()
	vectors := make([][]float64, len(outputs))
	return func(arguments []float64) [][]float64 {
		values := evaluate(arguments)
		for k := range vectors {
			vectors[k] = values[k*rows:][:rows]
		}
		return vectors
	}, nil
}

// compileJoined returns a function that gives outputs of any shape, end to end.
func (v *view) compileJoined(outputs []autodiff.Expr) (func(arguments []float64) []float64, error) {
	program, err := autodiff.CompileValues(outputs, v.inputs...)
	if err != nil {
		return nil, err
	}
	evaluator := program.NewEvaluator()
	return func(arguments []float64) []float64 {
		if v.picks == nil {
			return evaluator.Values(arguments)
		}
		for i, at := range v.picks {
			v.point[i] = arguments[at]
		}
		return evaluator.Values(v.point)
	}, nil
}
