package predict

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
)

// A model can be rebuilt on new rows and yet mean something else there, as when it
// centres a column by its mean. It keeps its meaning if adding rows at the end
// leaves the distributions of the earlier ones as they were.

var (
	errPooled = errors.New("its distribution pools over rows or groups, as a mean, sum or largest value does, so new data " +
		"would change what the fitted parameters mean; compute that summary outside the model")
	errOrdered = errors.New("its distribution depends on the rows or groups that come before, " +
		"so new ones cannot stand alone; use Forecast to carry on from the fitted ones")
)

// A filter says whether what a node does with an axis of an argument counts.
type filter = func(n *ir.Node, arg, axis int) bool

// pooling finds the operations that pool over the classes.
func (p *plan) pooling(classes classSet, counts filter) func(*ir.Node) (ir.Coupling, bool) {
	couplings := p.axes.RowsWhere(counts, classes.list()...)
	return func(n *ir.Node) (ir.Coupling, bool) { return couplings(n).Beyond(ir.Scans, ir.Selects, ir.Gathers) }
}

// checkMeaning refuses a distribution or a score that would mean something else on the new data.
func (p *plan) checkMeaning() error {
	if len(p.given) == 0 && !p.forecast {
		return nil
	}
	j, seen := newJudge(p), ir.Set{}
	for _, site := range p.sites {
		fitted := p.named[site.Name]
		for i, arg := range ir.Nodes(fitted.Dist.Args()...) {
			if n := p.poolsInGo(arg, ir.Of(site.Dist.Args()[i]), seen); n != nil {
				return blame(site, fmt.Errorf("%w (%v)", errPooled, ir.Coupling{Node: n}))
			}
			if err := j.check(fitted, arg, j.arguments); err != nil {
				return blame(site, err)
			}
		}
		if !p.scoring {
			continue
		}
		for _, value := range j.rowsUnder(scoredBy(fitted)) {
			if err := j.check(fitted, value, j.scores); err != nil {
				return blame(site, err)
			}
		}
	}
	return nil
}

// scoredBy returns what a site's log likelihood reads, besides its distribution.
func scoredBy(site target.Site) []*ir.Node {
	if !isScored(site) {
		return nil
	}
	return slices.DeleteFunc(ir.Nodes(site.Value, site.Weights), func(n *ir.Node) bool { return n == nil })
}

// poolsInGo returns a Compose under a fitted node whose function made other constants
// for the node's new form, unless it made them row by row.
func (p *plan) poolsInGo(fitted, next *ir.Node, seen ir.Set) *ir.Node {
	for queue := [][2]*ir.Node{{fitted, next}}; len(queue) > 0; queue = queue[1:] {
		a, b := queue[0][0], queue[0][1]
		if seen[a] || p.axes.leaves[a] || !p.reaches(a) || a.Op != b.Op || len(a.Args) != len(b.Args) {
			continue
		}
		seen[a] = true
		if a.Op == ir.Compose && !p.composesByRow(a, b) {
			return a
		} else if a.Op == ir.Compose {
			p.replaceColumns(a)
		}
		for i := range a.Args {
			queue = append(queue, [2]*ir.Node{a.Args[i], b.Args[i]})
		}
	}
	return nil
}

// replaceColumns counts as new data the arrays that a function made from new data.
func (p *plan) replaceColumns(compose *ir.Node) {
	for _, n := range compose.OwnConstants() {
		if len(n.Axes) > 0 {
			p.replaced[n] = true
		}
	}
}

// composesByRow compares the constants that a function made from the fitted and from
// the new data. Its code cannot be read, so where they differ it is called on both
// together, to see that it makes the same of whichever come first.
func (p *plan) composesByRow(fitted, next *ir.Node) bool {
	if leads(fitted, next) && (p.forecast || leads(next, fitted)) {
		return true
	}
	return !p.forecast && leads(fitted, joined(fitted, next)) && leads(next, joined(next, fitted))
}

// joined returns a Compose of the constant arguments of first followed by those of
// second, or nil if there is none.
func joined(first, second *ir.Node) *ir.Node {
	args := slices.Clone(first.Args)
	for i, arg := range args {
		if other := second.Args[i]; arg != other && arg.IsConst() && other.IsConst() && len(arg.Axes) > 0 {
			both, _ := appended(ir.As[autodiff.Expr](arg), ir.As[autodiff.Expr](other), 0) // a misfit fails below
			args[i] = ir.Of(both)
		}
	}
	n, _ := ir.New(ir.Compose, first.Attrs, first.Pos, args...)
	return n
}

// leads reports whether each constant that one Compose made is the first part of the
// one that another made.
func leads(part, whole *ir.Node) bool {
	return whole.Err() == nil && slices.EqualFunc(part.OwnConstants(), whole.OwnConstants(), func(a, b *ir.Node) bool {
		if a == b || len(a.Axes) != len(b.Axes) {
			return a == b
		}
		for k, axis := range a.Axes {
			if axis.Len > b.Axes[k].Len {
				return false
			}
			b = ir.Cut(b, k, 0, axis.Len)
		}
		x, y := ir.As[autodiff.Expr](a), ir.As[autodiff.Expr](b)
		at, _ := x.Eq(y).Add(x.Eq(x).Add(y.Eq(y)).Eq(autodiff.Const(0))).Find(func(same float64) bool { return same == 0 })
		return at < 0
	})
}
