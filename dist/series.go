package dist

import (
	"fmt"
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// GaussianRandomWalk is a series whose first value is from init, and whose steps
// x[t] − x[t−1] are Normal(mu, sigma). A matrix has a series in each row, and mu
// and sigma may then differ by row.
func GaussianRandomWalk[M, S Arg](mu M, sigma S, init Distribution) Distribution {
	return autoregression("GaussianRandomWalk", []Param{{"mu", Real}, {"sigma", Positive}}, []Expr{lift(mu), lift(sigma)}, init)
}

// AR is a series in which x[t] is Normal(constant + Σ rho[j]·x[t−1−j], sigma).
// The length of rho is its order, and that many first values are from init: each
// on its own, or together if init is multivariate. A [Flat] init conditions on
// them. A matrix has a series in each row, and the arguments may then differ by row.
func AR[C, R, S Arg](constant C, rho R, sigma S, init Distribution) Distribution {
	params := []Param{{"constant", Real}, {"rho", RealVector | orScalar}, {"sigma", Positive}}
	return autoregression("AR", params, []Expr{lift(constant), lift(rho), lift(sigma)}, init)
}

func autoregression(name string, params []Param, args []Expr, init Distribution) Distribution {
	return combine(name, params, args, []Distribution{init}, func(f *Family) error {
		s := series{f.parts[0]}
		f.Rank, f.LogDensity, f.newDrawer, f.following = 1, s.logDensity, s.newDrawer, s.following
		f.event = func([]Expr) (autodiff.Shape, error) { return autodiff.Shape{anyLength}, nil }
		f.Check = func(p []Expr) error {
			if _, rho, _ := s.coefficients(p); s.init.Rank == 1 {
				batch, _, _ := s.init.shapes(s.init.args(p)) // parts are checked first
				return s.init.fits(s.init.args(p), append(batch, width(rho)))
			}
			return nil
		}
		if support := init.Support(); support.Discrete || support.PointMasses || support.Structure > Circle || init.Rank() > 1 {
			return fmt.Errorf("%s cannot start a series of real numbers", init.Name())
		}
		return nil
	})
}

// series is an autoregression. Without the argument rho it is a random walk.
type series struct{ init part }

func (s series) hasRho() bool { return s.init.from == 3 }

func (s series) coefficients(p []Expr) (constant, rho, sigma Expr) {
	if s.hasRho() {
		return p[0], p[1], p[2]
	}
	return p[0], one, p[1]
}

func (s series) needLength(length, order int) error {
	if length < order {
		return fmt.Errorf("a series of order %d needs at least that many values, not %d", order, length)
	}
	return nil
}

func (s series) logDensity(x Expr, p []Expr) Expr {
	constant, rho, sigma := s.coefficients(p)
	length, order := width(x), width(rho)
	if err := s.needLength(length, order); err != nil {
		return refuse("AR", err)
	}
	later := columns(x, order, length)
	mean, start := alongRows(constant, later), zero
	for j := range order {
		mean = mean.Add(alongRows(column(rho, j), later).Mul(columns(x, order-1-j, length-1-j)))
		if s.init.Rank == 0 {
			start = start.Add(s.init.masked(column(x, j), s.init.args(p)))
		}
	}
	if s.init.Rank == 1 {
		start = s.init.masked(columns(x, 0, order), s.init.args(p))
	}
	return start.Add(normalLogDensity(later.Sub(mean), alongRows(sigma, later)).RowSums())
}

func (s series) newDrawer(p []Expr, event autodiff.Shape) (drawer, error) {
	_, rho, _ := s.coefficients(p)
	order := width(rho)
	if err := s.needLength(event[0], order); err != nil {
		return nil, err
	}
	first := autodiff.Shape{order}[:s.init.Rank]
	start, err := s.init.drawer(s.init.args(p), first)
	unit := []float64{1}
	return func(r *rand.Rand, x []float64, p [][]float64) error {
		for t := 0; t < order; t += first.Size() {
			if err := start(r, x[t:][:first.Size()], s.init.values(p)); err != nil {
				return err
			}
		}
		rho, sigma := unit, p[s.init.from-1][0]
		if s.hasRho() {
			rho = p[1]
		}
		recur(r, x, p[0][0], rho, sigma)
		return nil
	}, err
}

// recur draws the values of x after the first len(rho).
func recur(r *rand.Rand, x []float64, constant float64, rho []float64, sigma float64) {
	for t := len(rho); t < len(x); t++ {
		x[t] = constant + sigma*r.NormFloat64()
		for j, coefficient := range rho {
			x[t] += coefficient * x[t-1-j]
		}
	}
}
