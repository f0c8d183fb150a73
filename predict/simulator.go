package predict

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A simulator fills one row of a trace at a time: it draws the random sites in
// the order of their declaration, and then computes the rest.
type simulator struct {
	variables []trace.Variable
	row       []float64
	steps     []step
}

// A step fills in one site's part of the row.
type step struct {
	site target.Site
	run  func(r *rand.Rand) error
}

func (s *simulator) simulate(r *rand.Rand) error {
	for _, step := range s.steps {
		if err := step.run(r); err != nil {
			return blame(step.site, err)
		}
	}
	return nil
}

func blame(site target.Site, err error) error {
	return fmt.Errorf("%v %q: %w", site.Kind, site.Name, err)
}

func newSimulator(m *model.Model) (*simulator, error) {
	definition, err := m.Definition()
	if err != nil {
		return nil, err
	}
	s, sites := &simulator{}, definition.Sites
	places := s.layOut(sites)
	values := newScope()
	for i, site := range sites {
		if isRandom(site) {
			if err := values.declare(site, places[i]); err != nil {
				return nil, blame(site, err)
			}
		}
	}
	s.addSeed(values, sites)
	for _, random := range []bool{true, false} {
		for i, site := range sites {
			if isRandom(site) != random {
				continue
			}
			if err := s.add(values, sites[i:], places[i]); err != nil {
				return nil, blame(site, err)
			}
		}
	}
	if len(s.variables) == 0 {
		return nil, errors.New("the model has nothing to simulate")
	}
	return s, nil
}

// addSeed draws the seed of a program's random derived values, if it has any.
func (s *simulator) addSeed(values *scope, sites []target.Site) {
	if !target.UsesSeed(sites) {
		return
	}
	seed := make([]float64, 1)
	values.bind("seed", target.Seed, seed).drawn = true
	s.steps = append(s.steps, step{run: func(r *rand.Rand) error {
		seed[0] = target.NewSeed(r)
		return nil
	}})
}

func isRandom(site target.Site) bool {
	return site.Kind == target.Parameter || site.Kind == target.Observation
}

var roles = map[target.Kind]trace.Role{
	target.Parameter:    trace.Parameter,
	target.Missing:      trace.Parameter,
	target.DerivedValue: trace.Derived,
	target.Observation:  trace.Simulated,
}

func isAngle(site target.Site) bool { return site.Dist.Support().Structure == dist.Circle }

// layOut orders the variables as a fit does, with the observations last, and
// returns each site's part of the row.
func (s *simulator) layOut(sites []target.Site) [][]float64 {
	listed := make([]int, len(sites))
	for i := range listed {
		listed[i] = i
	}
	slices.SortStableFunc(listed, func(i, j int) int { return target.ByPlace(sites[i], sites[j]) })
	var order []int
	width := 0
	for _, wanted := range []trace.Role{trace.Parameter, trace.Derived, trace.Simulated} {
		for _, i := range listed {
			site := sites[i]
			if role, recorded := roles[site.Kind]; recorded && role == wanted {
				v := site.Variable(role)
				v.Angle = isAngle(site)
				s.variables = append(s.variables, v)
				order, width = append(order, i), width+site.Value.Shape().Size()
			}
		}
	}
	s.row = make([]float64, width)
	places, rest := make([][]float64, len(sites)), s.row
	for _, i := range order {
		size := sites[i].Value.Shape().Size()
		places[i], rest = rest[:size], rest[size:]
	}
	return places
}

// add appends the step for the first of the sites.
func (s *simulator) add(values *scope, sites []target.Site, place []float64) error {
	switch site := sites[0]; site.Kind {
	case target.Parameter, target.Observation:
		return s.addDraw(values, site, place)
	case target.DerivedValue:
		return s.addValue(values, site, site.Value, place)
	case target.Missing: // its observation comes next
		return s.addValue(values, site, sites[1].Value.Reshape(-1).Gather(autodiff.Const(site.Imputed)), place)
	default:
		if values.apply(site.Value).IsConst() {
			return nil
		}
		return errors.New("an added log-density term cannot be simulated; write it as a distribution, for Param or Observe")
	}
}

func (s *simulator) addDraw(values *scope, site target.Site, place []float64) error {
	draw, err := values.sampler(site.Dist, site.Value.Shape(), place)
	values.markDrawn(site)
	s.steps = append(s.steps, step{site, draw})
	return err
}

func (s *simulator) addValue(values *scope, site target.Site, value autodiff.Expr, place []float64) error {
	evaluate, err := values.compile([]autodiff.Expr{value})
	s.steps = append(s.steps, step{site, func(*rand.Rand) error {
		copy(place, evaluate())
		return nil
	}})
	return err
}
