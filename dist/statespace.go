package dist

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// StateSpace is a linear-Gaussian model of a series y, with a hidden vector x of k states:
//
//	x[0]   = InitialMean + InitialScale·z
//	x[t+1] = Transition·x[t] + Shocks·z
//	y[t]   = Mean[t] + Design·x[t] + Noise·z
//
// Each z is new, and standard normal. Transition and Design are needed, and the other fields are 0 if left out.
type StateSpace struct {
	// Transition is k×k.
	Transition Expr
	// Design is a vector of k if y is a vector. If it is p×k, y has a row for each step and p columns.
	Design Expr
	// Shocks and InitialScale are one standard deviation for all states, one for each, or a
	// matrix R of k rows for the covariance R·R'. They may be 0 for some states.
	Shocks, InitialScale Expr
	// InitialMean is a scalar, or a vector of k.
	InitialMean Expr
	// Noise is one standard deviation, or one for each column of y.
	Noise Expr
	// Mean is a scalar, or has the shape of y.
	Mean Expr
}

// Distribution returns that of y, with the states integrated out by a Kalman filter.
// A NaN in y is a missing value, and is integrated out too.
func (s StateSpace) Distribution() Distribution {
	if s.Transition == none || s.Design == none {
		return failed("StateSpace", errors.New("needs a Transition and a Design"))
	}
	covariance := func(name string, scale Expr) Expr {
		return autodiff.Compose("StateSpace: "+name, covarianceOfScale, cmp.Or(scale, zero), s.Transition)
	}
	family := singleStateSpace
	if rank(s.Design) > 1 {
		family = multipleStateSpace
	}
	return family.New(s.Transition, s.Design, covariance("Shocks", s.Shocks), cmp.Or(s.InitialMean, zero),
		covariance("InitialScale", s.InitialScale), cmp.Or(s.Noise, zero), cmp.Or(s.Mean, zero))
}

// Filter returns the mean and standard deviation of the states given y up to and
// including each step. They have a row for each step, and a column for each state.
func (s StateSpace) Filter(y Expr) (mean, sd Expr) { return s.states(y, kalman.filtered) }

// Smooth is like [StateSpace.Filter], given all of y.
func (s StateSpace) Smooth(y Expr) (mean, sd Expr) { return s.states(y, kalman.smoothed) }

func (s StateSpace) states(y Expr, estimate func(kalman, Expr) (mean, variance Expr)) (mean, sd Expr) {
	both := s.Distribution().at(y, func(y Expr, p []Expr) Expr {
		mean, variance := estimate(newKalman(p), y)
		return autodiff.Stack(mean, variance.Max(zero).Sqrt())
	})
	return both.At(0), both.At(1)
}

func covarianceOfScale(args ...Expr) (Expr, error) {
	scale, k := unnamed(args[0]), width(args[1])
	switch {
	case rank(scale) > 2, rank(scale) > 0 && scale.Shape()[0] != k:
		return none, fmt.Errorf("there are %d states, but it is %v", k, scale.Shape())
	case rank(scale) == 2:
		return scale.MatMul(scale.T()), nil
	}
	return scale.Square().Broadcast(k).Diag(), nil
}

var singleStateSpace, multipleStateSpace = stateSpaceFamily(1), stateSpaceFamily(2)

// stateSpaceFamily returns the family whose series have the given rank.
func stateSpaceFamily(seriesRank int) *Family {
	like := Real + Domain(seriesRank)*vector
	f := &Family{
		Name: "StateSpace",
		Params: []Param{
			{"Transition", Real + matrix}, {"Design", like}, {"Shocks", Real + matrix}, {"InitialMean", RealVector | orScalar},
			{"InitialScale", Real + matrix}, {"Noise", NonNegative + vector | orScalar}, {"Mean", like | orScalar},
		},
		Rank:         seriesRank,
		LogDensity:   func(y Expr, p []Expr) Expr { return newKalman(p).logDensity(y) },
		skipsMissing: true,
		newDrawer:    newStateSpaceDrawer,
	}
	f.event = func(p []Expr) (autodiff.Shape, error) {
		event := append(autodiff.Shape{anyLength}, rowsOf(p[1])...)
		if rank(p[6]) == len(event) {
			return agree(event, p[6].Shape())
		}
		return event, nil
	}
	f.Check = func(p []Expr) error {
		k, series := width(p[0]), rowsOf(p[1])
		for i, want := range []autodiff.Shape{{k, k}, append(slices.Clone(series), k), {k, k}, {k}, {k, k}, series} {
			if rank(p[i]) > 0 && !p[i].Shape().Equal(want) {
				return fmt.Errorf("%s must be %v, not %v", f.Params[i].Name, want, p[i].Shape())
			}
		}
		if rank(p[6]) > seriesRank || len(series) >= seriesRank {
			return errOneSeries
		}
		return nil
	}
	// The rest of a series starts from the state that the filter predicts.
	f.following = func(past Expr, p []Expr) Distribution {
		before, after := slices.Clone(p), slices.Clone(p)
		if steps := past.Shape()[0]; rank(p[6]) > 0 {
			before[6], after[6] = p[6].Slice(0, steps), p[6].Slice(steps, autodiff.End)
		}
		pass := newKalman(before).filter(past, false)
		after[3], after[4] = pass.nextMean.At(-1), pass.nextCovariance.At(-1)
		return f.New(after...)
	}
	return f
}

var errOneSeries = errors.New("it is one series, with a column for each row of Design; observe others apart")

func newStateSpaceDrawer(p []Expr, event autodiff.Shape) (drawer, error) {
	k, series := width(p[0]), event[1:].Size()
	state, next := make([]float64, k), make([]float64, k)
	return func(r *rand.Rand, y []float64, p [][]float64) error {
		transition, design, initial, noise, mean := p[0], p[1], p[3], p[5], p[6]
		shocks, errShocks := normalAxes(p[2], k)
		spread, errSpread := normalAxes(p[4], k)
		for i := range next {
			next[i] = initial[i%len(initial)]
		}
		for t := range event[0] {
			copy(state, next)
			for _, axis := range spread {
				floats.AddScaled(state, r.NormFloat64(), axis)
			}
			for j := range series {
				at := t*series + j
				y[at] = mean[at%len(mean)] + floats.Dot(design[j*k:][:k], state) + noise[j%len(noise)]*r.NormFloat64()
			}
			for i := range next {
				next[i] = floats.Dot(transition[i*k:][:k], state)
			}
			spread = shocks
		}
		return cmp.Or(errShocks, errSpread)
	}, nil
}

// normalAxes returns vectors whose outer products sum to a covariance, which may be singular.
func normalAxes(covariance []float64, k int) ([][]float64, error) {
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(k, covariance), true) {
		return nil, errors.New("a covariance has no eigenvectors")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	var axes [][]float64
	for j, variance := range eigen.RawValues() {
		if variance > 0 {
			axis := mat.Col(nil, j, &vectors)
			floats.Scale(math.Sqrt(variance), axis)
			axes = append(axes, axis)
		}
	}
	return axes, nil
}
