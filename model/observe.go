package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/family"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Observe declares a vector of responses and their likelihood, and copies it.
// On several dimensions, values holds them row by row, as for [Model.Array].
// It returns the responses, with imputed values where any are missing.
func (m *Model) Observe(name string, likelihood dist.Distribution, values []float64, options ...Option) Expr {
	return m.observe(name, likelihood, autodiff.Const(values), true, options)
}

// ObserveMatrix is like [Model.Observe] for a matrix. Under a multivariate
// likelihood each row is one observation.
func (m *Model) ObserveMatrix(name string, likelihood dist.Distribution, values mat.Matrix, options ...Option) Expr {
	return m.observe(name, likelihood, autodiff.ConstMatrix(values), true, options)
}

// ObserveExpr is like [Model.Observe] for responses that are computed from the
// model's data, as when a series is its own predictor. They follow that data
// when it is rebound.
func (m *Model) ObserveExpr(name string, likelihood dist.Distribution, values Expr, options ...Option) Expr {
	return m.observe(name, likelihood, values, false, options)
}

func (m *Model) observe(name string, likelihood dist.Distribution, declared Expr, rebindable bool, options []Option) Expr {
	options = slices.Clone(options)
	return m.declare(declaration{kind: target.Observation.String(), name: name, rebindable: rebindable, build: func(m *Model) (Expr, error) {
		site := target.Site{Kind: target.Observation, Name: name, Dist: likelihood.Substitute(m.rebound)}
		s, errOptions := m.settle(options, true)
		data, errData := m.bound(name, m.rebound.Apply(declared), s.dims)
		data, dims, errDims := m.place(data, s.dims)
		if isStrict(data) {
			s.dims = dims
		}
		if m.resize != nil {
			return m.unobserved(site, s.dims, data, declared)
		}
		site.Dist = m.expand(site.Dist, s.dims)
		weights, errWeights := m.align(cmp.Or(s.weights, autodiff.Const(1)), dims, site.Dist.Rank())
		if err := cmp.Or(errData, site.Dist.Fits(data.Shape()), errOptions, errDims, errWeights); err != nil {
			return Expr{}, err
		}
		if !data.IsConst() {
			return Expr{}, errors.New("responses must be data; use AddLogLikelihood for a value that depends on a parameter")
		}
		site.Dims, site.Weights = dims, weights
		site.Value, site.Responses = data, data
		if err := m.admit(&site, s.impute); err != nil {
			return Expr{}, err
		}
		m.sites = append(m.sites, site)
		// A node of its own, so that rebinding can tell it from the data it came from.
		return site.Value.Expand(site.Value), nil
	}})
}

// admit checks an observation's data, and makes unknowns of the missing ones.
func (m *Model) admit(site *target.Site, impute bool) error {
	data, counted := site.Value, site.Weights
	points := site.Dist.LogDensityWithin(data)
	if points.Err() != nil {
		return points.Err()
	}
	if shape := counted.Shape(); len(shape) > 0 && !shape.Equal(points.Shape()) {
		return fmt.Errorf("the weights are %v, but the observations are %v", shape, points.Shape())
	}
	if len(counted.Shape()) > 0 && site.Dist.Rank() > 0 {
		counted = alongEvents(counted, data)
	}
	if impute {
		if err := m.impute(site, counted); err != nil {
			return err
		}
	}
	if impute || family.Of[dist.Distribution, dist.Support, dist.LocationScale]().SkipsMissing(site.Dist) {
		counted = counted.Mul(data.Eq(data))
	}
	at, v := data.Find(vec.NotFinite)
	if at >= 0 { // it may be in a row that does not count
		at, v = autodiff.Where(counted, data, autodiff.Const(0)).Find(vec.NotFinite)
	}
	if at >= 0 {
		hint := ""
		if math.IsNaN(v) && !site.Dist.Support().Discrete {
			hint = "; if it is missing, drop the row or pass model.ImputeMissing()"
		}
		return fmt.Errorf("%s is %v, but data must be finite%s", data.Shape().Place(at), v, hint)
	}
	return site.Dist.Check(data, counted)
}

// alongEvents repeats a number for each observation along the last axes of the data.
func alongEvents(perObservation, data Expr) Expr {
	if len(perObservation.Shape()) < len(data.Shape())-1 {
		perObservation = alongEvents(perObservation, data.AtAlong(autodiff.Axis(-1), 0))
	}
	return perObservation.ExpandAlong(autodiff.Axis(-1), data)
}

// impute adds a site for the NaNs that count, and puts it in their place.
func (m *Model) impute(site *target.Site, counted Expr) error {
	data := site.Value
	values, err := autodiff.Where(counted, data, autodiff.Const(0)).Eval()
	if err != nil {
		return err
	}
	whole := trace.Variable{Dims: site.Dims}
	var rows []int
	var labels []string
	source := make([]int, len(values))
	for i, v := range values {
		if source[i] = i; math.IsNaN(v) {
			name := whole.ElementName(i)
			source[i], rows, labels = len(values)+len(rows), append(rows, i), append(labels, name[1:len(name)-1])
		}
	}
	switch {
	case len(rows) == 0:
		return nil
	case len(site.Dims) == 0:
		return errors.New("the only response is missing")
	case site.Dist.Support().Discrete:
		return fmt.Errorf("%s is missing, but %s is discrete and cannot be imputed; drop the row, and predict it afterwards",
			data.Shape().Place(rows[0]), site.Dist.Name())
	case site.Dist.Support().PointMasses, site.Dist.Support().Structure > dist.Circle:
		return fmt.Errorf("%s is missing, but single values of %s cannot be imputed; drop the row, and predict it afterwards",
			data.Shape().Place(rows[0]), site.Dist.Name())
	}
	if err := countMissingOnce(site, counted); err != nil {
		return err
	}
	site.Imputed = rows
	missing := target.Site{Kind: target.Missing, Name: site.Name + "_missing", Dist: site.Dist, Imputed: rows}
	missing.Dims = []trace.Dim{{Size: len(rows), Labels: labels}}
	missing.Value = autodiff.Input(missing.Name, len(rows))
	m.sites = append(m.sites, missing)
	known := autodiff.Where(data.Abs().Less(autodiff.Const(math.Inf(1))), data, autodiff.Const(0))
	site.Value = autodiff.Concat(known.Reshape(-1), missing.Value).Gather(autodiff.Const(source)).Reshape(data.Shape()...)
	return m.claim(missing.Name)
}

// countMissingOnce gives missing responses the weight 1. Any other power of a
// density has an integral that depends on the parameters, and would bias them.
func countMissingOnce(s *target.Site, weights Expr) error {
	one := autodiff.Const(1)
	skewed := autodiff.Where(s.Value.Eq(s.Value), zero, autodiff.Where(weights.Eq(one), zero, weights))
	at, weight := skewed.Find(func(v float64) bool { return v != 0 })
	switch {
	case at < 0:
	case s.Dist.Rank() > 0:
		return fmt.Errorf("%s is missing from an observation of weight %v, but part of a value of %s can be imputed only at weight 1",
			s.Value.Shape().Place(at), weight, s.Dist.Name())
	default:
		s.Weights = autodiff.Where(skewed, one, weights)
	}
	return nil
}
