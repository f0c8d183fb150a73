package dist

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// Flat is the improper prior with density 1 on all real numbers.
func Flat() Distribution { return flat.New() }

// HalfFlat is the improper prior with density 1 for x ≥ 0.
func HalfFlat() Distribution { return halfFlat.New() }

var flat, halfFlat = improper("Flat", nil), improper("HalfFlat", nonNegative)

// flatOn is the prior with density 1 on a support that has only a structure. With none, it is that of a series.
func (s Support) flatOn() Distribution {
	f := improper("Flat", func([]Expr) Support { return Support{Structure: s.Structure} })
	f.Rank = max(1, s.Structure.rank())
	return f.New()
}

func improper(name string, support func([]Expr) Support) *Family {
	return &Family{
		improper:   true,
		Name:       name,
		Support:    support,
		LogDensity: func(Expr, []Expr) Expr { return zero },
		newDrawer:  func([]Expr, autodiff.Shape) (drawer, error) { return nil, errImproper(name) },
	}
}

func errImproper(name string) error {
	return fmt.Errorf("%s is improper, so it cannot be drawn from; give the parameter a proper prior", name)
}

// Uniform has density 1/(upper − lower) between its bounds.
func Uniform[L, U Arg](lower L, upper U) Distribution { return uniform.New(lift(lower), lift(upper)) }

var uniform = &Family{
	Name:       "Uniform",
	Params:     []Param{{"lower", Real}, {"upper", Real}},
	Support:    func(p []Expr) Support { return Support{Lower: p[0], Upper: p[1]} },
	LogDensity: func(_ Expr, p []Expr) Expr { return p[1].Sub(p[0]).Log().Neg() },
	LogTails: func(x Expr, p []Expr) (Expr, Expr) {
		logSpan := p[1].Sub(p[0]).Log()
		return x.Sub(p[0]).Log().Sub(logSpan), p[1].Sub(x).Log().Sub(logSpan)
	},
	Moments: func(p []Expr) (Expr, Expr) { return p[0].Add(p[1]).Scale(0.5), p[1].Sub(p[0]).Scale(1 / math.Sqrt(12)) },
	newDrawer: func([]Expr, autodiff.Shape) (drawer, error) {
		return func(r *rand.Rand, x []float64, p [][]float64) error {
			lower, upper := p[0][0], p[1][0]
			if lower > upper {
				return errCrossed
			}
			x[0] = lower + (upper-lower)*r.Float64()
			return nil
		}, nil
	},
}

var errCrossed = errors.New("the lower bound is above the upper bound")
