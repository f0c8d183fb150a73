package cmdstan

import (
	"errors"
	"fmt"

	"github.com/kurumi-mcmc/kurumi/optimize"
)

// variational writes the approximation's mean, and then its draws.
func (r *run) variational() (err error) {
	var own [][]float64
	options, err := r.adviOptions()
	if err != nil {
		return err
	}
	options.OnDraw = func(p optimize.Proposal) {
		own = append(own, []float64{0, p.LogDensity - r.surplus, p.LogApproximation})
	}
	options.OnRound = func(iterations int, elbo, change float64) {
		r.say("%6d %16.3f %12.4f", iterations, elbo-r.surplus, change)
	}
	starts, err := r.starts(1)
	if err != nil {
		return err
	}
	m, err := r.overCoordinates(true, starts)
	if err != nil {
		return err
	}
	outputs, err := r.outputs(1)
	if err != nil {
		return err
	}
	defer r.close(outputs, &err)
	r.say("Running ADVI with Kurumi %s\n%6s %16s %12s", kurumiVersion(), "iter", "ELBO", "change")
	options.Start = starts[0]
	fit, doubt := optimize.ADVI(r.ctx, m, options)
	switch {
	case fit == nil:
		return doubt
	case errors.Is(doubt, optimize.ErrNotConverged): // cmdstanpy looks for the last sentence.
		r.say("%s. The algorithm may not have converged.", warning(doubt))
	case doubt != nil:
		r.say("%s", warning(doubt))
	}
	o, centre := outputs[0], make([]float64, len(r.columns.Names))
	o.header([]string{"lp__", "log_p__", "log_g__"}, r.columns.Names)
	// cmdstanpy cannot read a file without these lines, even if the step was given.
	o.comment("Stepsize adaptation complete.", fmt.Sprint("eta = ", fit.StepSize))
	gather(centre, fit.Centre, r.columns.In(fit.Draws.Variables()))
	o.row([]float64{0, 0, 0}, centre)
	return r.writeDraws(o, fit.Draws, own)
}

func (r *run) adviOptions() (optimize.ADVIOptions, error) {
	at := r.method.at
	options := optimize.ADVIOptions{
		Options: optimize.Options{
			Seed: r.ownSeed(), Draws: at("output_samples").int(), MaxIterations: at("iter").int(),
			Tolerance: at("tol_rel_obj").float(), ELBODraws: at("elbo_samples").int(),
		},
		FullRank: at("algorithm").value == "fullrank", TrialIterations: at("adapt", "iter").int(),
		FirstRound: at("eval_elbo").int(), Pairs: at("grad_samples").int(),
	}
	switch eta := at("eta"); {
	case eta.float() == 0 || options.Tolerance == 0:
		return options, errors.New("eta and tol_rel_obj must be above 0")
	case !at("adapt", "engaged").on():
		options.StepSize = eta.float()
	case eta.float() != 1:
		r.say("Adaptation finds its own step size, in place of eta=%s.", eta.value)
	}
	return options, nil
}
