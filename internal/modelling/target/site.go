package target

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/family"
	"github.com/kurumi-mcmc/kurumi/trace"
)

var families = family.Of[dist.Distribution, dist.Support, dist.LocationScale]()

// Expr is an expression of package autodiff.
type Expr = autodiff.Expr

// Kind says what part a [Site] plays in a model.
type Kind uint8

// The kinds of site.
const (
	Parameter      Kind = iota // declared by Param
	Missing                    // the unknowns that ImputeMissing adds
	Observation                // declared by Observe
	DerivedValue               // declared by Derived
	PriorTerm                  // declared by AddLogPrior
	LikelihoodTerm             // declared by AddLogLikelihood
)

// String names the kind as error messages do.
func (k Kind) String() string {
	return [...]string{"parameter", "missing values", "observation", "derived value", "prior term", "likelihood term"}[k]
}

// Site is a named part of a model.
type Site struct {
	Kind Kind
	Name string
	Dims []trace.Dim
	// Value is an [autodiff.Input] for an unknown. Otherwise it is computed from
	// data and the Values of earlier sites.
	Value Expr
	// Dist is the prior of an unknown, or the likelihood of an observation.
	Dist dist.Distribution
	// Weights multiply an observation's log density.
	Weights Expr
	// Responses are an observation's data as they were given, so NaN where one is missing.
	Responses Expr
	// Imputed lists the elements of an observation, counted row by row, that the
	// [Missing] site before it stands for. Both sites have it. Do not change it.
	Imputed []int
	// Follows has, for each dimension of a parameter whose length follows data, an axis
	// that it is as long as. It has none for a Dim or a Size.
	Follows map[int]ir.Origin
	Listing

	walls *walls // of a parameter that is being compiled, if it has any
	// penalised says that a prior term reads a simplex, which so is no Dirichlet.
	penalised bool
	plate     *plate // the sites that it joins, if it was not declared
}

// LogLikelihood returns the points of an observation or likelihood term, each
// multiplied by its weight.
func (s Site) LogLikelihood() Expr {
	if s.Kind == Observation {
		return s.Weights.MulOrZero(s.Dist.LogDensity(s.Value))
	}
	return s.Value
}

func (s Site) unknown() bool { return s.Kind == Parameter || s.Kind == Missing }

func (s Site) label() string { return fmt.Sprintf("%v %q", s.Kind, s.Name) }

// support returns the set in which an unknown lies.
func (s Site) support() dist.Support {
	support := s.Dist.Support()
	if s.walls != nil {
		support, _ = families.Narrowed(support, s.walls.lower, s.walls.upper) // withWalls has checked them
	}
	for _, bound := range []*Expr{&support.Lower, &support.Upper} {
		if s.Kind == Missing && len(bound.Shape()) > 0 {
			elements := make([]int, len(s.Imputed))
			for i, at := range s.Imputed {
				elements[i] = at % bound.Shape().Size() // a vector holds in each row of a matrix
			}
			*bound = bound.Reshape(-1).Gather(autodiff.Const(elements))
		}
	}
	return support
}
