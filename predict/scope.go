package predict

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
)

// A scope compiles a model's expressions to read its random sites, responses
// included, from the row that is being simulated.
type scope struct {
	standIns autodiff.Substitution     // for the sites' values
	sources  map[autodiff.Expr]*source // by stand-in
	read     map[*float64][]bool       // by the start of a place: the elements that are read from it
}

// A source is where the value of a random site is found.
type source struct {
	name  string
	order int
	input autodiff.Expr
	place []float64
	drawn bool // by the steps so far
}

var errComputed = errors.New("its responses are computed from other data, which would not follow the simulated values; " +
	"give the responses themselves to Observe, with dist.AR for an autoregression")

func newScope() *scope {
	return &scope{standIns: autodiff.Substitution{}, sources: map[autodiff.Expr]*source{}, read: map[*float64][]bool{}}
}

// declare makes a site's value readable from place. Call it for every site first.
func (s *scope) declare(site target.Site, place []float64) error {
	if earlier, ok := s.standIns[site.Value]; ok {
		return fmt.Errorf("its responses are also those of %q, so they have no one distribution to draw from", s.sources[earlier].name)
	}
	if site.Kind == target.Observation && isComputed(ir.Of(site.Responses)) {
		return errComputed
	}
	s.bind(site.Name, site.Value, place)
	return nil
}

// isComputed reports whether a constant is more than data under some names.
func isComputed(n *ir.Node) bool {
	return len(n.Args) > 0 && (n.Op != ir.Rename || isComputed(n.Args[0]))
}

// bind makes any value readable from place, once it is marked as drawn.
func (s *scope) bind(name string, value autodiff.Expr, place []float64) *source {
	input := ir.As[autodiff.Expr](ir.InputLike(name, ir.Of(value)))
	s.standIns[value] = input
	s.sources[input] = &source{name: name, order: len(s.sources), input: input, place: place}
	return s.sources[input]
}

func (s *scope) markDrawn(site target.Site) { s.sources[s.standIns[site.Value]].drawn = true }

// sampler returns a function that stores a draw of the given shape in place.
func (s *scope) sampler(d dist.Distribution, shape autodiff.Shape, place []float64) (func(*rand.Rand) error, error) {
	// Simulated responses make some constants vary, which can rule a draw out. But
	// an argument that must be data, such as a count of trials, may be one of them.
	varying := d.Substitute(s.standIns)
	if varying.Err() != nil {
		varying = d
	}
	sampler, err := varying.NewSampler(shape)
	if err != nil {
		return nil, err
	}
	args, failure, err := s.compileSolves(d.Args())
	return func(r *rand.Rand) error {
		if err := sampler.Draw(r, place, args()); err != nil {
			return cmp.Or(failure(), err)
		}
		return nil
	}, err
}

func (s *scope) apply(x autodiff.Expr) autodiff.Expr { return s.standIns.Apply(x) }

// compile returns a function that gives the elements of the expressions, end to
// end. It reads only the sites that they use, so many sites cost no more than their sum.
func (s *scope) compile(exprs []autodiff.Expr) (func() []float64, error) {
	values, _, err := s.compileSolves(exprs)
	return values, err
}

// compileSolves also returns a function that says why a solve failed in the last call, if one did.
func (s *scope) compileSolves(exprs []autodiff.Expr) (values func() []float64, failure func() error, err error) {
	outputs := make([]autodiff.Expr, len(exprs))
	for i, x := range exprs {
		if outputs[i] = s.apply(x); outputs[i].Err() != nil {
			return nil, nil, fmt.Errorf("it cannot follow simulated responses: %w", outputs[i].Err())
		}
	}
	drawn, undrawn := s.usedBy(outputs)
	inputs := make([]autodiff.Expr, len(drawn))
	for i, source := range drawn {
		inputs[i] = source.input
	}
	program, err := autodiff.CompileValues(outputs, inputs...)
	if err != nil && len(undrawn) > 0 { // without an error, only their shapes were used
		return nil, nil, fmt.Errorf("its distribution reads the responses %q before they are drawn; "+
			"for an autoregression use dist.AR", undrawn[0].name)
	} else if err != nil {
		return nil, nil, err
	}
	evaluator, point := program.NewEvaluator(), make([]float64, program.Dim())
	var moves [][2][]float64
	reads, start := program.Reads(), 0
	for _, source := range drawn {
		end, marks := start+len(source.place), s.marks(source.place)
		for ; len(reads) > 0 && reads[0][0] < end; reads = reads[1:] {
			from, to := max(reads[0][0], start), min(reads[0][1], end)
			moves = append(moves, [2][]float64{point[from:to], source.place[from-start : to-start]})
			for i := from; i < to; i++ {
				marks[i-start] = true
			}
			if reads[0][1] > end { // it goes on into the next source
				break
			}
		}
		start = end
	}
	return func() []float64 {
		for _, move := range moves {
			copy(move[0], move[1])
		}
		return evaluator.Values(point)
	}, evaluator.Failure, nil
}

// marks returns the record of which elements of a place are read.
func (s *scope) marks(place []float64) []bool {
	if len(place) == 0 {
		return nil
	}
	if s.read[&place[0]] == nil {
		s.read[&place[0]] = make([]bool, len(place))
	}
	return s.read[&place[0]]
}

// usedBy returns the sources that the expressions mention, in the model's order.
func (s *scope) usedBy(exprs []autodiff.Expr) (drawn, undrawn []*source) {
	for _, n := range ir.All(nil, ir.Nodes(exprs...)...) {
		if source := s.sources[ir.As[autodiff.Expr](n)]; source != nil && source.drawn {
			drawn = append(drawn, source)
		} else if source != nil {
			undrawn = append(undrawn, source)
		}
	}
	byOrder := func(a, b *source) int { return cmp.Compare(a.order, b.order) }
	slices.SortFunc(drawn, byOrder)
	slices.SortFunc(undrawn, byOrder)
	return drawn, undrawn
}
