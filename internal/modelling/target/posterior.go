package target

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"sync"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/latent"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// ErrNoParameters refuses a model that has nothing to infer. A program may still be sampled.
var ErrNoParameters = errors.New("the model has no parameters")

// Posterior is a model compiled to a log density over unconstrained numbers. It
// is what samplers and optimisers work on, and is safe to share.
type Posterior struct {
	unknowns  []unknown
	terms     []term
	variables []trace.Variable
	priors    []trace.Prior
	density   *autodiff.Program
	record    *autodiff.Program
	mode      Mode
	// parameters is the start of record, if that has a program's derived values too.
	parameters *autodiff.Program

	logPrior, logLikelihood Expr // density is their sum
	// guides are normal terms that stand for some of the prior's, in the search for effects.
	guides []guide
	rest   []Expr // the terms of logPrior

	// These are prepared on first use.
	ancestry func() *ancestry
	bounded  func() []bool
	points   func() (*autodiff.Program, error)
	// The second plan integrates nothing out.
	plans [2]func() *latent.Plan
}

// unknown is a site that has coordinates in a position.
type unknown struct {
	Site                // in terms of the coordinates, though a plate's member keeps its declared prior
	declared  Site      // in terms of the values of earlier unknowns
	transform transform // the whole plate's, if it is in one
	free      Expr
	start     int
	depth     int // the length of the longest chain of unknowns that ends in it
	turn      int // it uses only unknowns of earlier turns
}

func (u unknown) variable() trace.Variable {
	v := u.Variable(trace.Parameter)
	v.Angle = u.support().Structure == dist.Circle
	return v
}

// term is a site's share of the log density, point by point.
type term struct {
	Site
	points Expr
}

// Mode is a way to compile a model.
type Mode uint8

const (
	// Plain is over each parameter's unconstrained form, with the Jacobians. An angle is its own coordinate.
	Plain Mode = iota
	// WithoutJacobian has its mode where the parameters have theirs, in their own scale.
	WithoutJacobian
	// AsWritten is Plain, except that an angle is a point in the plane, as a sampler needs.
	AsWritten
	// Recentred is AsWritten, with the priors whose width varies non-centred. Its [Marginal] goes further.
	Recentred
	firstRelease // as Recentred, but with no walls, and for location-scale families alone
)

// assembly is a posterior's expressions, as its sites are added in order.
type assembly struct {
	*Posterior
	constrained       autodiff.Substitution
	dim               int
	depths            generations
	likelihood        []Expr // the terms of logLikelihood
	centringJacobians []Expr // the part of rest that a model as written lacks
	values, topLevel  []Expr // of the unknowns, and their priors' log densities
	jacobians         []term
	derived           []Site
}

func assemble(sites []Site, how Mode) (*assembly, error) {
	if joined := joinPlates(sites); joined != nil {
		a, err := assembleInOrder(joined, how)
		if err == nil { // or else the mistake is found again, in the site that has it
			a.separate(sites)
			return a, nil
		}
	}
	return assembleInOrder(sites, how)
}

func assembleInOrder(sites []Site, how Mode) (*assembly, error) {
	a := &assembly{Posterior: &Posterior{mode: how}, constrained: autodiff.Substitution{}, depths: generations{}}
	a.unknowns, a.terms = make([]unknown, 0, len(sites)), make([]term, 0, len(sites))
	for _, site := range sites {
		if err := a.add(site); err != nil {
			return nil, fmt.Errorf("%s: %w", site.label(), err)
		}
	}
	if a.dim == 0 && !isProgram(sites) {
		return nil, ErrNoParameters
	}
	a.terms = append(a.terms, a.jacobians...) // last, since other terms can name a row
	return a, nil
}

// Compile returns the posterior of a model with the given sites.
func Compile(sites []Site, how Mode) (*Posterior, error) {
	sites = withPenalisedSimplexes(sites)
	a, err := assemble(sites, how)
	if err != nil {
		return nil, err
	}
	if walled := a.withWalls(sites); walled != nil && how != firstRelease {
		if a, err = assemble(walled, how); err != nil {
			return nil, err
		}
	}
	markNonCentred(a.priors, sites)
	a.logPrior = autodiff.Concat(a.rest...).Sum()
	a.logLikelihood = autodiff.Concat(a.likelihood...).Sum()
	if a.density, err = autodiff.Compile(a.logPrior.Add(a.logLikelihood), a.inputs()...); err != nil {
		return nil, blameSeed(sites, a.blameStranger(err))
	}
	if err := a.compileRecord(isProgram(sites)); err != nil {
		return nil, a.blameStranger(err)
	}
	a.points = sync.OnceValues(a.compilePoints)
	a.ancestry = sync.OnceValue(a.newAncestry)
	p := a.Posterior
	p.bounded = sync.OnceValue(p.findBounded)
	p.plans[0] = sync.OnceValue(func() *latent.Plan { return p.findEffects(true) })
	p.plans[1] = sync.OnceValue(func() *latent.Plan { return p.findEffects(false) })
	return p, nil
}

// compileRecord lays out a draw, and compiles what computes it.
func (a *assembly) compileRecord(isProgram bool) (err error) {
	var values []Expr
	for _, u := range a.listed() {
		a.variables = append(a.variables, u.variable())
		values = append(values, u.Value)
	}
	inputs := a.inputs()
	if isProgram && len(a.derived) > 0 {
		if a.parameters, err = autodiff.CompileValues(values, inputs...); err != nil {
			return err
		}
		inputs = append(inputs, Seed)
	}
	slices.SortStableFunc(a.derived, ByPlace)
	for _, site := range a.derived {
		a.variables = append(a.variables, site.Variable(trace.Derived))
		values = append(values, site.Value)
	}
	totals := []Expr{a.logPrior, autodiff.Concat(a.centringJacobians...).Sum()}
	a.record, err = autodiff.CompileValues(slices.Concat(values, a.topLevel, totals), inputs...)
	return err
}

func (a *assembly) add(site Site) error {
	if site.unknown() {
		return a.addUnknown(site)
	}
	site.Dist = site.Dist.Substitute(a.constrained)
	site.Value = a.constrained.Apply(site.Value)
	switch site.Kind {
	case DerivedValue:
		a.derived = append(a.derived, site)
		return site.Value.Err()
	case PriorTerm:
		return a.addTerm(&a.rest, site, site.Value)
	}
	return a.addTerm(&a.likelihood, site, site.LogLikelihood())
}

func (a *assembly) addTerm(part *[]Expr, site Site, points Expr) error {
	a.terms, *part = append(a.terms, term{site, points}), append(*part, points.Sum())
	return points.Err()
}

func (a *assembly) addUnknown(declared Site) error {
	site := declared
	site.Dist = site.Dist.Substitute(a.constrained)
	depth := a.depths.add(declared)
	transform, shape := a.mode.transformOf(site, depth), site.Value.Shape()
	free := site.coordinates(transform.FreeShape(shape))
	value, logJacobian := transform.Constrain(free, shape)
	site.bind(a.constrained, value)
	site.Value = value
	u := unknown{site, declared, transform, free, a.dim, depth, len(a.unknowns)}
	a.unknowns = append(a.unknowns, u)
	a.values = append(a.values, value)
	a.dim += free.Shape().Size()
	if s, ok := transform.(standardised); ok {
		a.centringJacobians = append(a.centringJacobians, s.logScale(free))
		if s.exact {
			return a.addTerm(&a.rest, site, s.logDensity(free))
		}
		// The Jacobian and the prior come next.
		a.guides = append(a.guides, guide{from: len(a.rest), to: len(a.rest) + 2, term: free.Square().Sum().Scale(-0.5)})
	}
	if c, ok := transform.(softClamp); ok {
		a.centringJacobians = append(a.centringJacobians, logJacobian.Sub(c.logitJacobian(value)))
		a.guides = append(a.guides, guide{from: len(a.rest), to: len(a.rest) + 1, term: zero})
	}
	if s, ok := transform.(stickBreaking); ok {
		a.centringJacobians = append(a.centringJacobians, s.logRatioJacobian(shape))
	}
	// Without its term, the length of a direction's coordinates would have no mode.
	if (a.mode != WithoutJacobian || site.support().Structure == dist.UnitLength) && logJacobian != zero {
		a.rest = append(a.rest, logJacobian)
		a.jacobians = append(a.jacobians, term{site, logJacobian})
	}
	if site.Kind == Missing { // its density is part of its observation's
		return value.Err()
	}
	if err := a.addTerm(&a.rest, site, site.Dist.LogDensityWithin(value)); err != nil || !site.Dist.IsConst() {
		return err
	}
	prior, err := describePrior(site)
	a.priors = append(a.priors, prior)
	a.topLevel = append(a.topLevel, a.rest[len(a.rest)-1])
	return err
}

// CompileApart returns the two parts of the log density as programs of their own,
// over the same positions: the log prior with the Jacobians, and the log likelihood.
func (p *Posterior) CompileApart() (prior, likelihood *autodiff.Program, err error) {
	prior, err = autodiff.Compile(p.logPrior, p.inputs()...)
	if err != nil {
		return nil, nil, err
	}
	likelihood, err = autodiff.Compile(p.logLikelihood, p.inputs()...)
	return prior, likelihood, err
}

func (p *Posterior) inputs() []Expr {
	inputs := make([]Expr, len(p.unknowns))
	for i, u := range p.unknowns {
		inputs[i] = u.free
	}
	return inputs
}

// Dim returns the number of coordinates in a position.
func (p *Posterior) Dim() int { return p.density.Dim() }

// Variables describes the values of a draw: the parameters, then the derived
// values. Do not change their dimensions.
func (p *Posterior) Variables() []trace.Variable { return slices.Clone(p.variables) }

// Priors describes the top-level priors: those that have no parameter in them.
func (p *Posterior) Priors() []trace.Prior { return slices.Clone(p.priors) }

// CoordinateName names the element that coordinate i of a position stands for,
// or the whole parameter if its coordinates and elements do not pair up.
func (p *Posterior) CoordinateName(i int) string {
	if i < 0 || i >= p.Dim() {
		return ""
	}
	k := sort.Search(len(p.unknowns), func(k int) bool { return p.unknowns[k].start > i }) - 1
	if u := p.unknowns[k]; !u.free.Shape().Equal(u.Value.Shape()) {
		return u.Name
	}
	return p.unknowns[k].variable().ElementName(i - p.unknowns[k].start)
}

// String lists the compiled program of the log density and its gradient.
func (p *Posterior) String() string { return p.density.String() }
