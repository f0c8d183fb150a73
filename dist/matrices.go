package dist

import (
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// A matrixSet is a [Structure] of one matrix, with its map from a vector of free numbers.
type matrixSet struct {
	free     func(rows, cols int) int
	to       func(free Expr, rows, cols int) (value, logJacobian Expr)
	from     func(value Expr) Expr
	contains func(x Expr) Expr
	failure  string
}

// matrixSets has the structures from [CorrelationFactor] on, but for [UnitLength].
var matrixSets = map[Structure]matrixSet{
	CorrelationFactor: {
		free: pairs, to: toCorrelationFactor, from: fromCorrelationFactor,
		contains: func(x Expr) Expr { return lowerFactor.admits(x).Mul(all(near(x.Square().RowSums(), one), 0)) },
		failure:  "is not the Cholesky factor of a correlation matrix",
	},
	Correlation: {
		free: pairs, to: toCorrelation, from: fromCorrelation,
		contains: func(x Expr) Expr { return isCovariance(x).Mul(all(near(x.Diagonal(), one), 0)) },
		failure:  "is not a correlation matrix",
	},
	CovarianceFactor: {
		free: lowerCount, to: toCovarianceFactor, from: fromCovarianceFactor,
		contains: func(x Expr) Expr { return lowerFactor.admits(x.Slice(0, width(x))) },
		failure:  "is not lower triangular with a positive diagonal",
	},
	Covariance: {
		free: lowerCount, to: toCovariance,
		from:     func(value Expr) Expr { return fromCovarianceFactor(value.Cholesky()) },
		contains: isCovariance,
		failure:  "is not symmetric and positive definite",
	},
	SimplexColumns: {
		free: func(rows, cols int) int { return (rows - 1) * cols },
		to: func(free Expr, rows, cols int) (Expr, Expr) {
			value, logJacobian := toSimplex(free.Reshape(cols, rows-1))
			return value.T(), logJacobian
		},
		from:     func(value Expr) Expr { return flatten(fromSimplex(value.T())) },
		contains: func(x Expr) Expr { return all(simplex.admits(x.T()), 0) },
		failure:  "has a column that does not sum to 1",
	},
	ZeroSumMargins: {
		free: func(rows, cols int) int { return (rows - 1) * (cols - 1) },
		to: func(free Expr, rows, cols int) (Expr, Expr) {
			return toZeroSum(toZeroSum(free.Reshape(cols-1, rows-1)).T()), zero
		},
		from:     func(value Expr) Expr { return flatten(fromZeroSum(fromZeroSum(value).T())) },
		contains: func(x Expr) Expr { return all(sumsToZero(x), 0).Mul(all(sumsToZero(x.T()), 0)) },
		failure:  "has a row or column that does not sum to 0",
	},
}

// rank returns the number of axes that the structure ties together.
func (s Structure) rank() int {
	switch {
	case s <= Circle:
		return 0
	case s < CorrelationFactor, s == UnitLength:
		return 1
	}
	return 2
}

// fits returns an error unless a value of the shape can have the structure.
func (s Structure) fits(name string, shape autodiff.Shape) error {
	if s.rank() < 2 || s == SimplexColumns || s == ZeroSumMargins {
		return nil
	}
	switch n := len(shape); {
	case s == CovarianceFactor && (n < 2 || shape[n-2] < shape[n-1]):
		return fmt.Errorf("%s needs a matrix with no more columns than rows, but the value is %v", name, shape)
	case s != CovarianceFactor && (n < 2 || shape[n-2] != shape[n-1]):
		return fmt.Errorf("%s needs a square matrix, but the value is %v", name, shape)
	}
	return nil
}

// constrain maps each run along the last axis of free to a matrix.
func (m matrixSet) constrain(free Expr, shape autodiff.Shape) (value, logJacobian Expr) {
	logJacobian = zero
	value = each(free, 1, func(free Expr) Expr {
		value, own := m.to(free, shape[len(shape)-2], shape[len(shape)-1])
		if logJacobian == zero {
			logJacobian = own
		} else {
			logJacobian = logJacobian.Add(own)
		}
		return value
	})
	return value, logJacobian
}

// each applies f to every part of x that has its last few axes, and stacks the results.
func each(x Expr, axes int, f func(part Expr) Expr) Expr {
	if rank(x) <= axes {
		return f(x)
	}
	parts := make([]Expr, x.Shape()[0])
	for i := range parts {
		parts[i] = each(x.At(i), axes, f)
	}
	return autodiff.Stack(parts...)
}

// inEachMatrix repeats a matrix for each of those in like.
func inEachMatrix(shared, like Expr) Expr { return each(like, 2, func(Expr) Expr { return shared }) }

func flatten(x Expr) Expr { return x.Reshape(x.Shape().Size()) }

func pairs(n, _ int) int { return n * (n - 1) / 2 }

func lowerCount(rows, cols int) int { return rows*cols - pairs(cols, cols) }

func isCovariance(x Expr) Expr {
	return covariance.admits(x).Mul(all(x.Cholesky().Diagonal().Greater(zero), 0))
}

func sumsToZero(x Expr) Expr { return x.RowSums().Abs().LessEq(x.Abs().RowSums().Scale(tolerance)) }

// positions lists, row by row, the places in a matrix where keep holds.
func positions(rows, cols int, keep func(i, j int) bool) []int {
	kept := []int{}
	for at := range rows * cols {
		if keep(at/cols, at%cols) {
			kept = append(kept, at)
		}
	}
	return kept
}

func belowDiagonal(size int) []int {
	return positions(size, size, func(i, j int) bool { return j < i })
}

func lowerTriangle(rows, cols int) []int {
	return positions(rows, cols, func(i, j int) bool { return j <= i })
}

// scatter returns a matrix that has the elements of x at the given places, and 0 elsewhere.
func scatter(x Expr, places []int, rows, cols int) Expr {
	source := slices.Repeat([]int{len(places)}, rows*cols)
	for k, at := range places {
		source[at] = k
	}
	return autodiff.Concat(x, zero).Gather(lift(source)).Reshape(rows, cols)
}

func toCorrelationFactor(free Expr, size, _ int) (value, logJacobian Expr) {
	value, logJacobian, _ = fromPartialCorrelations(free, belowDiagonal(size), size)
	return value, logJacobian
}

// fromPartialCorrelations takes the tanh of each free number as the partial correlation at
// its place. What is left of a row's length is kept as a sum of log sech, which
// cannot cancel to 0 or below as 1 − Σ L² can.
func fromPartialCorrelations(free Expr, places []int, size int) (factor, logJacobian, logDiagonal Expr) {
	logSech := free.LogAddExp(free.Neg()).Neg().Shift(math.Ln2)
	logLeft := scatter(logSech, places, size, size).MatMul(triangle(size, Expr.Less))
	factor = scatter(free.Tanh(), places, size, size).AddDiag(one).Mul(logLeft.Exp())
	return factor, logSech.Sum().Scale(2).Add(logLeft.Dot(triangle(size, Expr.Greater))), logLeft.Diagonal()
}

func fromCorrelationFactor(value Expr) Expr {
	return partialCorrelations(value, belowDiagonal(width(value)))
}

// partialCorrelations returns the inverse tanh of those at the given places.
func partialCorrelations(factor Expr, places []int) Expr {
	sinh := factor.Div(factor.Square().MatMul(triangle(width(factor), Expr.Greater)).Sqrt()).Reshape(-1).Gather(lift(places))
	magnitude := sinh.Abs().Add(sinh.Square().Shift(1).Sqrt()).Log()
	return autodiff.Where(sinh.Less(zero), magnitude.Neg(), magnitude)
}

// downColumns lists the places under the diagonal, column by column.
func downColumns(size int) []int {
	places := belowDiagonal(size)
	slices.SortStableFunc(places, func(a, b int) int { return a%size - b%size })
	return places
}

// correlationJacobian is the log Jacobian of squaring a correlation matrix's factor: Π L[i,i]^(n − 1 − i).
func correlationJacobian(logDiagonal Expr) Expr {
	return logDiagonal.Dot(reversed(counting(width(logDiagonal))))
}

// covarianceJacobian is that for a covariance's factor: 2ⁿ·Π L[i,i]^(n − i).
func covarianceJacobian(logDiagonal Expr) Expr {
	return correlationJacobian(logDiagonal).Add(logDiagonal.Shift(math.Ln2).Sum())
}

func toCorrelation(free Expr, size, _ int) (value, logJacobian Expr) {
	factor, logJacobian, logDiagonal := fromPartialCorrelations(free, downColumns(size), size)
	value = autodiff.Where(triangle(size, Expr.Eq), one, factor.MatMul(factor.T()))
	return value, logJacobian.Add(correlationJacobian(logDiagonal))
}

func fromCorrelation(value Expr) Expr {
	return partialCorrelations(value.Cholesky(), downColumns(width(value)))
}

// toCovarianceFactor fills the lower triangle row by row, and takes the exp of the diagonal.
func toCovarianceFactor(free Expr, rows, cols int) (value, logJacobian Expr) {
	value, logDiagonal := withLogDiagonal(free, rows, cols)
	return value, logDiagonal.Sum()
}

func withLogDiagonal(free Expr, rows, cols int) (factor, logDiagonal Expr) {
	places := lowerTriangle(rows, cols)
	count := len(places)
	source := slices.Repeat([]int{count + cols}, rows*cols)
	var diagonal []int
	for k, at := range places {
		source[at] = k
		if at/cols == at%cols {
			source[at] = count + len(diagonal)
			diagonal = append(diagonal, k)
		}
	}
	logDiagonal = free.Gather(lift(diagonal))
	return autodiff.Concat(free, logDiagonal.Exp(), zero).Gather(lift(source)).Reshape(rows, cols), logDiagonal
}

func fromCovarianceFactor(value Expr) Expr {
	rows, cols := value.Shape()[0], width(value)
	onDiagonal := counting(rows).ExpandCols(value).Eq(counting(cols).ExpandRows(value))
	return autodiff.Where(onDiagonal, value.Log(), value).Reshape(-1).Gather(lift(lowerTriangle(rows, cols)))
}

func toCovariance(free Expr, size, _ int) (value, logJacobian Expr) {
	factor, logDiagonal := withLogDiagonal(free, size, size)
	return factor.MatMul(factor.T()), covarianceJacobian(logDiagonal).Add(logDiagonal.Sum())
}
