package calibrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A plan says how a simulation's values pair up with a fit's.
type plan struct {
	simulator, fitted *model.Model
	fit               mcmc.Options
	responses         []response
	pairs             []pair
	// unknowns is the number of pairs that are parameters of the fitted model. They
	// come first, as in a draw.
	unknowns   int
	likelihood bool     // the log likelihood is ranked
	names      []string // of the pairs, and then the log likelihood
}

// A pair is one element's columns in a simulation and in a fit.
type pair struct{ simulated, fitted int }

// A response is an observation that each replication replaces.
type response struct {
	name    string
	shape   autodiff.Shape
	first   int   // column in a simulation
	missing []int // elements that the fit imputes
}

func newPlan(ctx context.Context, m *model.Model, options Options) (p *plan, err error) {
	defer failure.Catch(&err)
	posterior, err := target.Of(m, target.Recentred)
	if err != nil {
		return nil, err
	}
	p = &plan{simulator: cmp.Or(options.Simulator, m), fitted: m, fit: options.Fit}
	p.fit.Workers = 1
	p.fit.Record = nil // Every value is ranked.
	simulation, err := predict.Prior(ctx, p.simulator, predict.Options{Draws: 1})
	if simulation == nil {
		return nil, fmt.Errorf("simulating: %w", err)
	}
	simulated := simulation.Variables()
	if err := cmp.Or(checkCensoring(p.simulator), p.findResponses(simulated), p.pairUp(simulated, posterior.Variables())); err != nil {
		return nil, err
	}
	// A fit that is over before it starts checks the options, and costs nothing.
	over, cancel := context.WithCancel(ctx)
	cancel()
	if tr, err := mcmc.Sample(over, m, p.fit); tr == nil {
		return nil, err
	}
	return p, nil
}

// checkCensoring refuses flags of censoring, which would not follow the simulated responses.
func checkCensoring(simulator *model.Model) error {
	definition, err := simulator.Definition()
	for _, site := range definition.Sites {
		if site.Kind != target.Observation {
			continue
		}
		if name := site.Dist.Name(); strings.Contains(name, "RightCensored") || strings.Contains(name, "LeftCensored") {
			return fmt.Errorf("%v %q: %s does not say when a row is censored, so that cannot be simulated; use dist.Censored, with limits",
				site.Kind, site.Name, name)
		}
	}
	return err
}

func (p *plan) findResponses(simulated []trace.Variable) error {
	definition, err := p.fitted.Definition()
	if err != nil {
		return err
	}
	for _, site := range definition.Sites {
		if site.Kind != target.Observation {
			continue
		}
		source, first, err := trace.Locate(simulated, site.Name)
		if err != nil {
			return fmt.Errorf("the simulator has no observation %q", site.Name)
		}
		if err := sameShape(source, trace.Variable{Dims: site.Dims}); err != nil {
			return err
		}
		values, err := site.Responses.Eval()
		if err != nil {
			return err
		}
		if len(values) == 0 {
			continue
		}
		r := response{name: site.Name, shape: site.Value.Shape(), first: first, missing: site.Imputed}
		if p.fitted.With(r.set(values)).Err() != nil {
			return fmt.Errorf("the responses of %q cannot be replaced by simulated ones; give them to Observe or ObserveMatrix", site.Name)
		}
		p.responses = append(p.responses, r)
	}
	return nil
}

// set binds values to the response, after blanking the missing ones.
func (r response) set(values []float64) model.Binding {
	for _, i := range r.missing {
		values[i] = math.NaN()
	}
	return model.Set(r.name, autodiff.ConstArray(values, r.shape...))
}

func (p *plan) pairUp(simulated, fitted []trace.Variable) error {
	p.likelihood = len(p.responses) > 0
	column := 0
	for _, v := range fitted {
		if source, first, err := trace.Locate(simulated, v.Name); err == nil {
			if err := sameShape(source, v); err != nil {
				return err
			}
			for i := range v.Size() {
				p.pairs, p.names = append(p.pairs, pair{first + i, column + i}), append(p.names, v.ElementName(i))
			}
		} else if v.Role == trace.Parameter {
			p.likelihood = false
		}
		if column += v.Size(); v.Role == trace.Parameter {
			p.unknowns = len(p.pairs)
		}
	}
	if len(p.pairs) == 0 {
		return errors.New("the simulator and the model have no parameter or derived value of the same name")
	}
	if p.likelihood {
		p.names = append(p.names, LogLikelihood)
	}
	return nil
}

func sameShape(simulated, fitted trace.Variable) error {
	if !slices.EqualFunc(simulated.Dims, fitted.Dims, func(a, b trace.Dim) bool { return a.Size == b.Size }) {
		return fmt.Errorf("%q has one shape in the simulator, with %d elements, and another in the model, with %d",
			simulated.Name, simulated.Size(), fitted.Size())
	}
	return nil
}
