package target

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// This file has what sets a Stan program's model apart: the order of its variables, and its random derived values.

// Seed is a whole number below 2⁵² that is new for each draw. Only derived values may use it.
var Seed = autodiff.Input("seed of the draw")

// NewSeed draws a value for [Seed].
func NewSeed(r interface{ Uint64() uint64 }) float64 { return float64(r.Uint64() >> 12) }

// UsesSeed reports whether a derived value among the sites is random.
func UsesSeed(sites []Site) bool {
	return usesSeed(sites, func(s Site) bool { return s.Kind == DerivedValue })
}

func usesSeed(sites []Site, among func(Site) bool) bool {
	var roots []Expr
	for _, s := range sites {
		if among(s) && s.Value.Err() == nil {
			roots = append(append(roots, s.Value), s.Dist.Args()...)
		}
	}
	return slices.Contains(ir.All(nil, ir.Nodes(roots...)...), ir.Of(Seed))
}

// blameSeed replaces a compiler's error if the log density is random.
func blameSeed(sites []Site, err error) error {
	for i, s := range sites {
		if usesSeed(sites[i:i+1], func(s Site) bool { return s.Kind != DerivedValue }) {
			return fmt.Errorf("%s: only a derived value may be random", s.label())
		}
	}
	return err
}

// A Listing is the part that a site plays in a program.
type Listing struct {
	InProgram bool
	// Place orders the parameters in a draw, and the derived values. Hidden sites have no name in the program, and come last.
	Place  int
	Hidden bool
}

// AsProgram makes the sites those of a program that declares these variables, in this order.
func AsProgram(sites []Site, names []string) {
	places := make(map[string]int, len(names))
	for place, name := range names {
		places[name] = place
	}
	for i := range sites {
		s := &sites[i]
		place, listed := places[s.Name]
		if !listed {
			place = len(names)
		}
		s.Listing = Listing{InProgram: true, Place: place, Hidden: !listed}
		s.Dims = slices.Clone(s.Dims)
		for k := range s.Dims {
			s.Dims[k].FromOne = true
		}
	}
}

func isProgram(sites []Site) bool {
	return slices.ContainsFunc(sites, func(s Site) bool { return s.InProgram })
}

// Variable describes a site's value in a trace.
func (s Site) Variable(role trace.Role) trace.Variable {
	return trace.Variable{Name: s.Name, Role: role, Dims: s.Dims, MayBeNaN: s.InProgram && role == trace.Derived}
}

// ByPlace orders sites as a draw does. It ties all those of a model that is no program.
func ByPlace(a, b Site) int { return cmp.Compare(a.Place, b.Place) }

// listed returns the unknowns in the order of a draw, which need not be that of a position.
func (p *Posterior) listed() []*unknown {
	listed := make([]*unknown, len(p.unknowns))
	for i := range listed {
		listed[i] = &p.unknowns[i]
	}
	slices.SortStableFunc(listed, func(a, b *unknown) int { return cmp.Compare(a.Place, b.Place) })
	return listed
}

// Reseed gives [Seed] its value for a draw of a chain, in the calls of [Evaluator.Record] that follow.
func (e *Evaluator) Reseed(seed uint64, chain, draw int) {
	if e.seeded == nil {
		return
	}
	if e.seeds == nil {
		e.seeds = new(stream.Stream)
	}
	e.seeds.Restart(seed, -1-chain, draw) // A chain has the streams of its own number for its effects.
	e.seeded[len(e.seeded)-1] = NewSeed(e.seeds)
}

// Parameters returns the parameters of a draw. It computes none of a program's derived values.
func (e *Evaluator) Parameters(position []float64) []float64 {
	size := 0
	for _, u := range e.posterior.unknowns {
		size += u.Value.Shape().Size()
	}
	values := e.record
	if e.posterior.parameters != nil {
		values = e.posterior.parameters.NewEvaluator()
	}
	return slices.Clone(values.Values(position)[:size])
}
