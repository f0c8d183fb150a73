package dist

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// Expand returns the distribution for values on the dimensions of like. Arguments that are on
// some of them, in any order, are repeated along the others. The axes of one observation
// are the last, whatever their names. Models, densities and moments do this for themselves.
func (d Distribution) Expand(like Expr) Distribution {
	if d.Err() != nil || like.Err() != nil {
		return d
	}
	args, err := d.family.aligned(d.args, like)
	switch {
	case err != nil:
		return failed(d.Name(), err)
	case slices.Equal(args, d.args):
		return d
	}
	return d.family.New(args...)
}

// aligned puts the arguments on the same dimensions, which are those of x unless it is none.
func (f *Family) aligned(p []Expr, x Expr) ([]Expr, error) {
	if len(p) != len(f.Params) || !slices.ContainsFunc(p, func(arg Expr) bool { return axesOf(arg).HasNames() }) {
		return p, nil
	}
	var nodes []*ir.Node
	var kept []int
	if rank(x) > f.Rank {
		nodes, kept = []*ir.Node{ir.Of(x)}, []int{f.Rank}
	}
	for i, param := range f.Params {
		nodes = append(nodes, ir.Of(p[i]))
		kept = append(kept, param.Domain.rank())
	}
	nodes, err := ir.Align(nodes, kept)
	if err != nil {
		return p, err
	}
	if len(nodes) > len(p) && nodes[0] != ir.Of(x) {
		return p, fmt.Errorf("its arguments make a value on the dimensions %q, but the value is on %q", nodes[0].Axes.Names(), x.Dims())
	}
	aligned := make([]Expr, len(p))
	for i, n := range nodes[len(nodes)-len(p):] {
		aligned[i] = ir.As[Expr](n)
	}
	return aligned, cmp.Or(f.needEventLast(aligned, x), f.needOneOrder(aligned, x))
}

// needOneOrder returns an error if strict names say that a matrix argument is a matrix x transposed.
func (f *Family) needOneOrder(p []Expr, x Expr) error {
	if f.Rank != 2 || rank(x) != 2 {
		return nil
	}
	names := x.Dims()
	if slices.Contains(names, "") || len(slices.Compact(slices.Clone(names))) != 2 {
		return nil
	}
	for i, arg := range p {
		if (isStrict(x) || isStrict(arg)) && slices.Equal(arg.Dims(), []string{names[1], names[0]}) {
			return fmt.Errorf("%s is on the dimensions %q, but the value is on %q; transpose it", f.Params[i].Name, arg.Dims(), names)
		}
	}
	return nil
}

// needEventLast returns an error if an argument runs along one observation, but strict
// names say that it runs along an axis of x that counts observations.
func (f *Family) needEventLast(p []Expr, x Expr) error {
	batch := rank(x) - f.Rank
	if f.Rank == 0 || batch <= 0 {
		return nil
	}
	axes := axesOf(x)
	for i, arg := range p {
		if !isStrict(x) && !isStrict(arg) {
			continue
		}
		for k, along := range f.along(p, i, len(axes)) {
			name := axesOf(arg)[k].Name
			if along >= batch && name != "" && axes[:batch].Index(name) >= 0 && axes[batch:].Index(name) < 0 {
				return fmt.Errorf("%s is on the dimension %q, which must then come last, but the value is on %q; "+
					"reorder the value's dimensions, or rename the argument's with On", f.Params[i].Name, name, x.Dims())
			}
		}
	}
	return nil
}

// byPosition drops the names within one observation's share of each argument, if names
// would otherwise decide. A formula pairs those axes by position, as in x − x'.
func (f *Family) byPosition(p []Expr, x Expr) []Expr {
	if !isStrict(x) && !slices.ContainsFunc(p, isStrict) {
		return p
	}
	p = slices.Clone(p)
	for i, param := range f.Params {
		axes := slices.Clone(axesOf(p[i]))
		clear(axes[max(0, len(axes)-param.Domain.rank()):])
		p[i] = ir.As[Expr](ir.Of(p[i]).Renamed(axes, ir.Of(p[i]).Naming()))
	}
	return p
}

func isStrict(x Expr) bool { return x != none && ir.Of(x).Naming() == ir.Strict }
