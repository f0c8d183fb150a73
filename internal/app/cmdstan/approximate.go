package cmdstan

import (
	"errors"
	"fmt"
	"time"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/optimize"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// The values of the column converged__.
const (
	searchFailed    = -1
	gradientIsSmall = 31
	outOfIterations = 40
)

// optimize keeps to the words by which clients tell how a search ended.
func (r *run) optimize() (err error) {
	starts, err := r.starts(1)
	if err != nil {
		return err
	}
	// The model's own coordinates are better where they will do, since the search knows their edges.
	m := r.posterior.Model
	if jacobian := r.method.at("jacobian").on(); jacobian || r.posterior.HasJacobian() {
		if m, err = r.overCoordinates(jacobian, starts); err != nil {
			return err
		}
	}
	outputs, err := r.outputs(1)
	if err != nil {
		return err
	}
	defer r.close(outputs, &err)
	r.say("Optimizing with Kurumi %s, which has one search for every algorithm", kurumiVersion())
	most := r.method.at("iter").int()
	mode, stopped := optimize.MAP(r.ctx, m, optimize.Options{Start: starts[0], Seed: r.ownSeed(), MaxIterations: most})
	if mode == nil || stopped != nil && !errors.Is(stopped, optimize.ErrNotConverged) {
		return stopped // cmdstanr takes even "terminated with error" to mean that there is a point to read.
	}
	row, err := r.columns.Whole(mode.Values)
	if err != nil {
		return err
	}
	mode.LogDensity -= r.surplus
	code, ending := gradientIsSmall, "Optimization terminated normally: \n  Convergence detected: the gradient is below tolerance"
	switch {
	case stopped == nil:
	case mode.Iterations >= most:
		code, ending = outOfIterations, "Optimization terminated normally: \n  Maximum number of iterations hit, may not be at an optimum"
	default:
		code, ending = searchFailed, "Optimization terminated with error: \n  Line search failed: "+failure.Message(stopped, nil)
		err = errReported
	}
	outputs[0].header([]string{"lp__", "converged__"}, r.columns.Names)
	outputs[0].row([]float64{mode.LogDensity, float64(code)}, row)
	r.say("Log joint probability = %g after %d iterations\n%s", mode.LogDensity, mode.Iterations, ending)
	return err
}

func (r *run) laplace() (err error) {
	path := r.method.at("mode").value
	if path == "" {
		return errors.New("laplace needs a mode: the output of optimize, or the parameters as JSON")
	}
	modes, err := r.readPoints(path)
	if err != nil {
		return err
	}
	starts := []start{r.columns.Named(modes[len(modes)-1])}
	m, err := r.overCoordinates(r.method.at("jacobian").on(), starts)
	if err != nil {
		return err
	}
	outputs, err := r.outputs(1)
	if err != nil {
		return err
	}
	defer r.close(outputs, &err)
	r.say("Drawing from the Laplace approximation with Kurumi %s", kurumiVersion())
	var own [][]float64
	draws, err := optimize.Laplace(r.ctx, m, optimize.Options{
		Start: starts[0], Seed: r.ownSeed(), Draws: r.method.at("draws").int(),
		OnDraw: func(p optimize.Proposal) { own = append(own, []float64{p.LogDensity - r.surplus, p.LogApproximation}) },
	})
	if err != nil {
		return err
	}
	outputs[0].header([]string{"log_p__", "log_q__"}, r.columns.Names)
	return r.writeDraws(outputs[0], draws, own)
}

// leastProposals is how many draws each of Pathfinder's paths offers for resampling.
const leastProposals = 4000

func (r *run) pathfinder() (err error) {
	paths, each := r.method.at("num_paths").int(), r.method.at("num_draws").int()
	var own [][]float64
	options := optimize.Options{
		Seed: r.ownSeed(), Paths: paths, Draws: r.method.at("num_psis_draws").int(), MaxIterations: r.method.at("max_lbfgs_iters").int(),
		History: r.method.at("history_size").int(), ELBODraws: r.method.at("num_elbo_draws").int(),
		Unweighted: paths == 1 || !r.method.at("psis_resample").on() || !r.method.at("calculate_lp").on(),
		OnDraw:     func(p optimize.Proposal) { own = append(own, []float64{p.LogApproximation, p.LogDensity - r.surplus}) },
	}
	if offered := max(leastProposals, options.Draws); options.Unweighted {
		options.Draws = paths * each
	} else if each > offered {
		return fmt.Errorf("num_draws=%d is not supported by Kurumi: each path offers %d draws, or num_psis_draws if that is more", each, leastProposals)
	}
	if options.PathStarts, err = r.starts(paths); err != nil {
		return err
	}
	outputs, err := r.outputs(1)
	if err != nil {
		return err
	}
	defer r.close(outputs, &err)
	r.say("Running Pathfinder with Kurumi %s", kurumiVersion())
	approximation, err := optimize.Pathfinder(r.ctx, r.posterior.Model, options)
	if errors.Is(err, optimize.ErrUnreliable) {
		r.say("%s", warning(err))
	} else if err != nil {
		return err
	}
	// CmdStan also has the column path__, with which brms cannot read the file.
	outputs[0].header([]string{"lp_approx__", "lp__"}, r.columns.Names)
	err = r.writeDraws(outputs[0], approximation.Draws, own)
	outputs[0].comment(timingLines(span{"Total", time.Since(r.began)})...)
	return err
}

// writeDraws writes those of an approximation, after the method's own columns.
func (r *run) writeDraws(o *output, draws *trace.Trace, own [][]float64) error {
	places, row := r.columns.In(draws.Variables()), make([]float64, len(r.columns.Names))
	return draws.EachDraw(0, func(d trace.Draw) error {
		gather(row, d.Values, places)
		o.row(own[0], row)
		own = own[1:]
		return nil
	})
}
