package special

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// maxTerms bounds every series and continued fraction. The slowest needs a few hundred terms.
const maxTerms = 2000

// A Jet is a function's value, and then its derivative in each argument.
type Jet = [4]float64

// A dual is a number with its derivatives in the two shape parameters.
type dual struct{ value, da, db float64 }

func (x dual) add(y dual) dual      { return dual{x.value + y.value, x.da + y.da, x.db + y.db} }
func (x dual) shift(c float64) dual { return dual{x.value + c, x.da, x.db} }
func (x dual) scale(c float64) dual { return dual{x.value * c, x.da * c, x.db * c} }

func (x dual) mul(y dual) dual {
	return dual{x.value * y.value, x.da*y.value + x.value*y.da, x.db*y.value + x.value*y.db}
}

func (x dual) div(y dual) dual {
	inverse := 1 / y.value
	q := x.value * inverse
	return dual{q, (x.da - q*y.da) * inverse, (x.db - q*y.db) * inverse}
}

func (x dual) inverse() dual {
	inverse := 1 / x.value
	return dual{inverse, -x.da * inverse * inverse, -x.db * inverse * inverse}
}

func (x dual) log() dual { return dual{vec.ScalarLog(x.value), x.da / x.value, x.db / x.value} }

func (x dual) log1p() dual {
	return dual{vec.ScalarLog1p(x.value), x.da / (1 + x.value), x.db / (1 + x.value)}
}

// negligible reports whether adding x would change neither sum nor its derivatives.
func (x dual) negligible(sum dual) bool {
	const tolerance = 0x1p-56
	return !(math.Abs(x.value) > tolerance*math.Abs(sum.value) ||
		math.Abs(x.da) > tolerance*math.Abs(sum.da) ||
		math.Abs(x.db) > tolerance*math.Abs(sum.db))
}

// sumSeries returns term(1) + term(2) + ..., calling term in that order.
func sumSeries(term func(n float64) dual) dual {
	var sum dual
	for n := 1.0; n <= maxTerms; n++ {
		next := term(n)
		if sum = sum.add(next); next.negligible(sum) {
			break
		}
	}
	return sum
}

// continuedFraction returns first + p1/(q1 + p2/(q2 + ...)) by Steed's method, whose corrections
// shrink to zero with no floor of rounding noise, in the derivatives too.
func continuedFraction(first dual, terms func(n float64) (p, q dual)) dual {
	p, q := terms(1)
	inverse := q.inverse()
	correction := p.mul(inverse)
	sum := first.add(correction)
	for n := 2.0; n <= maxTerms && !correction.negligible(sum); n++ {
		p, q := terms(n)
		carried := p.mul(inverse)
		inverse = q.add(carried).inverse()
		correction = correction.mul(carried.mul(inverse)).scale(-1)
		sum = sum.add(correction)
	}
	return sum
}
