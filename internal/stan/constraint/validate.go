package constraint

import (
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// tolerance is how far Stan lets a sum or a matrix be from its constraint.
const tolerance = 1e-8

// A requirement is one thing that a constraint asks of a value.
type requirement struct {
	// met is 1 or 0 for each of the numbers in found. Its first axes are the value's.
	met, found Expr
	// format takes the name of the part of the value that those axes pick, and the number.
	format string
	axes   int
}

// Holds returns a scalar that is 1 if a value passes Stan's validation, and 0 if not.
func (c Constraint) Holds(value Expr) Expr {
	holds := one
	all := func(met Expr) { holds = holds.Mul(met.Sum().Eq(met.Count())) }
	if c.Lower != none {
		all(value.GreaterEq(c.Lower))
	}
	if c.Upper != none {
		all(value.LessEq(c.Upper))
	}
	for _, r := range c.requirements(value) {
		all(r.met)
	}
	return holds
}

// Violation says how the elements of a variable, row by row, fail Stan's validation, or returns nil.
// The bounds must be constants.
func (c Constraint) Violation(name string, cells []float64) error {
	if err := c.crossed(name, cells, "lower", c.Lower, 1); err != nil {
		return err
	}
	if err := c.crossed(name, cells, "upper", c.Upper, -1); err != nil || c.Kind == syntax.Unconstrained {
		return err
	}
	for _, r := range c.requirements(autodiff.ConstArray(cells, c.Shape...)) {
		met, err := r.met.Eval()
		if err != nil {
			return err
		}
		for at, ok := range met {
			if ok != 0 {
				continue
			}
			found, _ := r.found.Eval() // met was computed from it
			part := elementName(name, c.Shape[:r.axes], at/(len(met)/autodiff.Shape(c.Shape[:r.axes]).Size()))
			return fmt.Errorf("%s is declared %s, but "+r.format, name, c.Kind, part, found[at])
		}
	}
	return nil
}

// crossed finds the first element on the wrong side of a bound. sign is 1 for a lower one.
func (c Constraint) crossed(name string, cells []float64, side string, bound Expr, sign float64) error {
	if bound == none {
		return nil
	}
	limits, err := bound.Eval()
	if err != nil {
		return err
	}
	for at, v := range cells {
		if limit := limits[min(at, len(limits)-1)]; !(sign*v >= sign*limit) {
			return fmt.Errorf("%s is %s, but is declared with %s=%s", elementName(name, c.Shape, at), number(v), side, number(limit))
		}
	}
	return nil
}

// number spells whole numbers in full, since they may be a program's integers.
func number(v float64) string {
	if v == math.Trunc(v) && math.Abs(v) < 1e15 {
		return fmt.Sprintf("%.0f", v)
	}
	return fmt.Sprint(v)
}

func elementName(name string, shape []int, at int) string {
	v := trace.Variable{Name: name}
	for _, size := range shape {
		v.Dims = append(v.Dims, trace.Dim{Size: size, FromOne: true})
	}
	return v.ElementName(at)
}

func near(x Expr, target float64) Expr {
	return x.Shift(-target).Abs().LessEq(autodiff.Const(tolerance))
}

func (c Constraint) requirements(x Expr) []requirement {
	rank := len(c.Shape)
	elements := func(met Expr, fault string) requirement { return requirement{met, x, "%s is %v" + fault, rank} }
	rows := func(of Expr, target float64, format string) requirement {
		sums := of.RowSums()
		return requirement{near(sums, target), sums, format, rank - 1}
	}
	columns := func(target float64) requirement {
		sums := x.SumOver(autodiff.Axis(-2))
		return requirement{near(sums, target), sums, "a column of %s sums to %v", rank - 2}
	}
	notNegative := func() requirement { return elements(x.GreaterEq(zero), "") }
	const sums, squares = "%s sums to %v", "the squares of %s sum to %v"
	switch c.Kind {
	case syntax.Unconstrained:
		return nil
	case syntax.Ordered:
		return []requirement{elements(rises(x), ", which is not above the element before it")}
	case syntax.PositiveOrdered:
		return []requirement{notNegative(), elements(rises(x), ", which is not above the element before it")}
	case syntax.Simplex, syntax.RowStochasticMatrix:
		return []requirement{notNegative(), rows(x, 1, sums)}
	case syntax.ColumnStochasticMatrix:
		return []requirement{notNegative(), columns(1)}
	case syntax.UnitVector:
		return []requirement{rows(x.Square(), 1, squares)}
	case syntax.SumToZeroVector:
		return []requirement{rows(x, 0, sums)}
	case syntax.SumToZeroMatrix:
		return []requirement{rows(x, 0, sums), columns(0)}
	}
	place := func(j float64) float64 { return j }
	row, col := swapped(byPlace(swapped(x), place)), byPlace(x, place)
	onDiagonal := func(met Expr) Expr { return autodiff.Where(row.Eq(col), met, one) }
	if c.Kind == syntax.CholeskyFactorCov || c.Kind == syntax.CholeskyFactorCorr {
		all := []requirement{
			elements(autodiff.Where(row.Less(col), x.Eq(zero), one), ", above the diagonal"),
			elements(onDiagonal(x.Greater(zero)), ", on the diagonal"),
		}
		if c.Kind == syntax.CholeskyFactorCorr {
			all = append(all, rows(x.Square(), 1, squares))
		}
		return all
	}
	all := []requirement{elements(near(x.Sub(swapped(x)), 0), ", which differs from the element across the diagonal")}
	if c.Kind == syntax.CorrMatrix {
		all = append(all, elements(onDiagonal(near(x, 1)), ", on the diagonal"))
	}
	pivots := choleskyDiagonals(x)
	return append(all, requirement{pivots.Greater(zero), pivots, "%[3]s is not positive definite", rank - 2})
}

// rises is 1 for the first element of each run along the last axis, and for each that is above the one before.
func rises(x Expr) Expr {
	before := make([]int, width(x))
	for j := range before {
		before[j] = max(0, j-1)
	}
	first := byPlace(x, func(j float64) float64 { return 1 - min(j, 1) })
	return autodiff.Where(first, one, x.Greater(x.GatherAlong(lastAxis, autodiff.Const(before))))
}

func choleskyDiagonals(x Expr) Expr {
	shape := x.Shape()
	if len(shape) <= 2 {
		return x.Cholesky().Diagonal()
	}
	parts := make([]Expr, shape[0])
	for i := range parts {
		parts[i] = choleskyDiagonals(x.At(i))
	}
	return autodiff.Stack(parts...)
}
