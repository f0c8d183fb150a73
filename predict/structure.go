package predict

import (
	"maps"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/family"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
)

var families = family.Of[dist.Distribution, dist.Support, dist.LocationScale]()

// A structure says which axes of a fitted model grow and shrink together, as the
// rows of a predictor, of its lagged copy and of the responses do.
type structure struct {
	*ir.Classes
	leaves ir.Set
	nodes  []*ir.Node           // arguments first
	dims   map[string]ir.Origin // one axis of each named dimension
	// written holds the arguments of all distributions, and the nodes under them that
	// the user wrote: not those that a Compose returned.
	written []*ir.Node
	stacks  []*ir.Node // each is a Reshape of a Concat, which together do what Stack does
}

// newStructure ties the axes of the distributions, and of any other values that are scored.
func newStructure(sites []target.Site, inputs []target.Input, scored []*ir.Node) *structure {
	s := &structure{leaves: ir.Set{}, dims: map[string]ir.Origin{}}
	var roots, args []*ir.Node
	indexOf := map[*ir.Node]string{}
	for _, in := range inputs {
		if !in.IsDim {
			s.leaves[ir.Of(in.Value)] = true
			indexOf[ir.Of(in.Value)] = in.IndexOf
			roots = append(roots, ir.Of(in.Value))
		}
	}
	isComputed := ir.Mention(ir.SetOf(roots...))
	sites = slices.DeleteFunc(slices.Clone(sites), func(site target.Site) bool { return !isRandom(site) })
	for _, site := range sites {
		value := ir.Of(site.Value)
		if site.Imputed != nil || !isComputed(value) {
			s.leaves[value] = true
		}
		roots = append(roots, value)
		args = append(args, ir.Nodes(site.Dist.Args()...)...)
		for _, origin := range site.Follows {
			roots = append(roots, origin.Node)
		}
	}
	s.written = ir.Written(s.leaves, args...)
	s.nodes = ir.All(s.leaves, slices.Concat(roots, args, scored)...)
	s.Classes = ir.Tie(s.leaves, s.nodes...)
	s.JoinSelected()
	s.tieStacks(slices.Concat(roots, args, scored))
	for _, site := range sites {
		s.tieSite(site)
	}
	for _, n := range s.written {
		for k, axis := range n.Axes {
			s.tieDim(axis.Name, n, k)
		}
		if n.Op == ir.Gather {
			s.tieDim(indexOf[n.Args[1]], n.Args[0], n.Along())
		}
	}
	return s
}

// tieStacks finds each Concat of k equally long vectors that only Reshape(k, -1) reads, and
// ties their axes to its columns.
func (s *structure) tieStacks(roots []*ir.Node) {
	readFlat := ir.SetOf(roots...)
	for _, n := range s.nodes {
		for _, operand := range n.Operands() {
			if operand.Op == ir.Concat && !stacksRows(n) {
				readFlat[operand] = true
			}
		}
	}
	for _, n := range s.nodes {
		if s.leaves[n] || !stacksRows(n) || readFlat[n.Args[0]] {
			continue
		}
		s.stacks = append(s.stacks, n)
		for _, row := range n.Args[0].Args {
			s.Join(s.Of(row, 0), s.Of(n, 1))
		}
	}
}

func stacksRows(n *ir.Node) bool {
	if n.Op != ir.Reshape || n.Args[0].Op != ir.Concat {
		return false
	}
	rows := n.Args[0].Args
	return slices.Equal(n.Attrs.Ints, []int{len(rows), -1}) &&
		!slices.ContainsFunc(rows, func(row *ir.Node) bool { return len(row.Axes) != 1 || row.Axes[0].Len != n.Axes[1].Len })
}

// tieSite ties the axes of a site to its dimensions, to its distribution's arguments,
// and to whatever gave it its size.
func (s *structure) tieSite(site target.Site) {
	for k, dim := range site.Dims {
		s.tieDim(dim.Name, ir.Of(site.Value), k)
	}
	for i, arg := range site.Dist.Args() {
		for j, k := range families.Along(site.Dist, i, len(site.Dims)) {
			s.Join(s.of(arg, j), s.of(site.Value, k))
		}
	}
	for k, origin := range site.Follows {
		s.Join(s.Of(origin.Node, origin.Axis), s.of(site.Value, k))
	}
}

func (s *structure) tieDim(name string, n *ir.Node, axis int) {
	if name != "" {
		s.Join(s.ofDim(name), s.Of(n, axis))
		s.dims[name] = ir.Origin{Node: n, Axis: axis}
	}
}

func (s *structure) of(x autodiff.Expr, axis int) ir.Class { return s.Of(ir.Of(x), axis) }

// all returns the class of each axis.
func (s *structure) all(x autodiff.Expr) []ir.Class {
	classes := make([]ir.Class, len(x.Shape()))
	for k := range classes {
		classes[k] = s.of(x, k)
	}
	return classes
}

func (s *structure) ofDim(name string) ir.Class { return s.Of(s.dims[name].Node, s.dims[name].Axis) }

type classSet map[ir.Class]bool

func (c classSet) list() []ir.Class { return slices.Collect(maps.Keys(c)) }

func (c classSet) add(classes ...ir.Class) {
	for _, class := range classes {
		c[class] = true
	}
}

// observed returns the classes along which independent observations lie.
func (p *plan) observed() classSet {
	classes := classSet{}
	for _, site := range p.Fit.sites {
		for k := 0; site.Kind == target.Observation && k < len(site.Dims)-site.Dist.Rank(); k++ {
			classes[p.axes.of(site.Value, k)] = true
		}
	}
	return classes
}

// leftBehind returns the classes along which a distribution reads data or labels that
// were not set, or constants that cannot be.
func (p *plan) leftBehind() classSet {
	classes, unset := classSet{}, ir.Set{}
	for _, in := range p.inputs {
		if _, set := p.given[in.Name]; !set && in.IsDim {
			classes[p.axes.ofDim(in.Name)] = true
		} else if !set {
			unset[ir.Of(in.Value)] = true
		}
	}
	for _, n := range p.axes.written {
		for k := range n.Axes {
			if unset[n] || n.Op == ir.Const && !p.axes.leaves[n] {
				classes[p.axes.Of(n, k)] = true
			}
		}
	}
	return classes
}

// sized returns the classes in which a parameter has a length given by [model.Size].
func (p *plan) sized() classSet {
	classes := classSet{}
	for _, site := range p.Fit.sites {
		for k, dim := range site.Dims {
			if site.Kind == target.Parameter && dim.Name == "" && site.Follows[k].Node == nil {
				classes[p.axes.of(site.Value, k)] = true
			}
		}
	}
	return classes
}

// mentions reports whether replacing any of the values would change any of the expressions.
func mentions(values []autodiff.Expr, exprs ...autodiff.Expr) bool {
	return slices.ContainsFunc(ir.Nodes(exprs...), ir.Mention(ir.SetOf(ir.Nodes(values...)...)))
}
