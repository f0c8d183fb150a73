package dist

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Domain is a set of allowed arguments.
type Domain uint16

// The domains of arguments that are one number for each observation.
const (
	Real        Domain = iota // any finite number
	Positive                  // finite and above 0
	NonNegative               // finite and at least 0
	Probability               // from 0 to 1
	Count                     // a whole number, at least 0, that is data
	indicator
	limit
	logWeight
	simplex
	increasing
	covariance
	lowerFactor
)

// The domains of arguments that are a vector for each observation: one that all
// share, or a matrix with a row for each.
const (
	RealVector        = Real + vector     // finite numbers
	PositiveVector    = Positive + vector // finite numbers above 0
	ProbabilityVector = simplex + vector  // probabilities that sum to 1
)

// A Domain is a set in its low bits, then a rank, then flags.
const (
	vector       Domain = 1 << 4
	matrix              = 2 * vector
	orScalar     Domain = 1 << 7 // a scalar repeats to fill the vector
	selfGuarding Domain = 1 << 8 // the density's formula is NaN outside the domain
	dataOnly     Domain = 1 << 9
	computed     Domain = 1 << 10 // a Count that need not be data

	// logged is for an argument whose log is a term of the density.
	logged = Positive | selfGuarding
)

// tolerance is how far rounding may take a sum or a matrix from its constraint.
const tolerance = 1e-6

func (d Domain) set() Domain { return d % vector }
func (d Domain) rank() int   { return int(d / vector % 8) }

func isZero(v float64) bool { return v == 0 }

// A numberSet is what a domain asks of each number, and of them together.
type numberSet struct {
	each     string
	has      func(v float64) bool
	together string
}

var numberSets = [vector]numberSet{
	Real:        {"finite", vec.Finite, ""},
	Positive:    {"positive and finite", func(v float64) bool { return v > 0 && vec.Finite(v) }, ""},
	NonNegative: {"finite and not negative", func(v float64) bool { return v >= 0 && vec.Finite(v) }, ""},
	Probability: {"from 0 to 1", func(v float64) bool { return v >= 0 && v <= 1 }, ""},
	Count:       {"a whole number, at least 0", func(v float64) bool { return v >= 0 && vec.Finite(v) && v == math.Floor(v) }, ""},
	indicator:   {"0 or 1", func(v float64) bool { return v == 0 || v == 1 }, ""},
	limit:       {"a number or an infinity", func(v float64) bool { return !math.IsNaN(v) }, ""},
	logWeight:   {"finite or -Inf", func(v float64) bool { return v <= math.MaxFloat64 }, ""},
	simplex:     {"from 0 to 1", func(v float64) bool { return v >= 0 && v <= 1+tolerance }, "sum to 1"},
	increasing:  {"finite", vec.Finite, "be in increasing order"},
	covariance:  {"finite", vec.Finite, "be symmetric"},
	lowerFactor: {"finite", vec.Finite, "be lower triangular with a positive diagonal"},
}

// admits is 1 where an argument is in the domain, for each element, row or
// matrix. It lets a positive number be 0, because the compiler can prove only
// that much of an exp.
func (d Domain) admits(x Expr) Expr {
	switch d.set() {
	case Positive, NonNegative, Count:
		return x.GreaterEq(zero)
	case Probability:
		return x.GreaterEq(zero).Mul(x.LessEq(one))
	case simplex:
		if isSoftmax(x) {
			return one
		}
		return all(x.GreaterEq(zero), rank(x)-1).Mul(near(rowTotals(x), one))
	case increasing:
		return all(differences(x).Greater(zero), rank(x)-1)
	case covariance:
		return x.Sub(x.T()).Abs().Sum().LessEq(x.Diagonal().Abs().Sum().Scale(tolerance))
	case lowerFactor:
		return x.Abs().Dot(triangle(width(x), Expr.Less)).Eq(zero).Mul(all(x.Diagonal().Greater(zero), 0))
	}
	return one
}

func isSoftmax(x Expr) bool {
	n := ir.Of(x)
	return x.Err() == nil && n.Op == ir.Exp && n.Args[0].Op == ir.Compose && n.Args[0].Attrs.Name == "LogSoftmax"
}

func near(x, target Expr) Expr { return x.Sub(target).Abs().LessEq(lift(tolerance)) }

func (param Param) checkShape(arg Expr) error {
	d, shape := param.Domain, arg.Shape()
	switch {
	case arg.Err() != nil:
		return fmt.Errorf("%s: %w", param.Name, arg.Err())
	case numberSets[d.set()].has == nil || d.rank() >= len(rankNames):
		return fmt.Errorf("%s has an unknown domain", param.Name)
	case len(shape) < d.rank() && (len(shape) > 0 || d&orScalar == 0):
		return fmt.Errorf("%s must be %s, not %v", param.Name, rankNames[d.rank()], shape)
	case d.rank() > 0 && width(arg) == 0:
		return fmt.Errorf("%s is empty", param.Name)
	case d.set() >= covariance && (len(shape) != 2 || shape[0] != shape[1]):
		return fmt.Errorf("%s must be square, not %v", param.Name, shape)
	case !arg.IsConst() && (d == Count || d&dataOnly != 0):
		return fmt.Errorf("%s must be data, not something that depends on a parameter", param.Name)
	}
	return nil
}

func (param Param) check(arg Expr) error {
	if err := param.checkShape(arg); err != nil || !arg.IsConst() {
		return err
	}
	values, err := arg.Eval()
	if err != nil {
		return err
	}
	return param.checkValues(values, arg.Shape())
}

// typical returns an unremarkable constant of the domain, in the shape of arg.
func (d Domain) typical(arg Expr) Expr {
	value := lift(0.625)
	switch d.set() {
	case simplex:
		value = lift(1 / float64(width(arg)))
	case increasing:
		value = inEachRow(counting(width(arg)), arg)
	case covariance, lowerFactor:
		value = triangle(width(arg), autodiff.Expr.Eq)
	}
	return value.Expand(arg)
}

// checkValues takes the elements of an argument, row by row.
func (param Param) checkValues(values []float64, shape autodiff.Shape) error {
	set := &numberSets[param.Domain.set()]
	for at, v := range values {
		if !set.has(v) {
			return fmt.Errorf("%s must be %s, but %s is %v", param.Name, set.each, shape.Place(at), v)
		}
	}
	if set.together == "" || len(values) == 0 || len(shape) == 0 {
		return nil
	}
	n := shape[len(shape)-1]
	for i := range len(values) / n {
		switch {
		case param.Domain.admitsRow(values, n, i):
		case len(shape) == 1:
			return fmt.Errorf("%s must %s", param.Name, set.together)
		default:
			return fmt.Errorf("%s must %s, which fails in row %d", param.Name, set.together, i)
		}
	}
	return nil
}

// admitsRow is admits for row i of a matrix with n columns.
func (d Domain) admitsRow(values []float64, n, i int) bool {
	row := values[i*n:][:n]
	switch d.set() {
	case simplex:
		return math.Abs(floats.Sum(row)-1) <= tolerance
	case increasing:
		for j := 1; j < n; j++ {
			if row[j] <= row[j-1] {
				return false
			}
		}
		return true
	case lowerFactor:
		return row[i] > 0 && floats.Norm(row[i+1:], 1) == 0
	}
	for j := range i {
		if math.Abs(row[j]-values[j*n+i]) > tolerance*(math.Abs(row[i])+math.Abs(values[j*n+j])) {
			return false
		}
	}
	return true
}
