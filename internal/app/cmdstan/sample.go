package cmdstan

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// usualChains are enough to find out one that is stranded in a minor mode.
const usualChains = 4

// deepest is the sampler's limit. Such a tree has a million steps.
const deepest = 20

var samplerColumns = []string{"lp__", "accept_stat__", "stepsize__", "treedepth__", "n_leapfrog__", "divergent__", "energy__"}

// statistics returns the values of samplerColumns.
func statistics(s trace.Stats) [7]float64 {
	divergent := 0.0
	if s.Divergent {
		divergent = 1
	}
	return [...]float64{s.LogDensity, s.AcceptRate, s.StepSize, float64(s.TreeDepth), float64(s.Steps), divergent, s.Energy}
}

// sampling is a run of the method sample.
type sampling struct {
	*run
	// warmup and draws count iterations, of which one in thin is written.
	warmup, draws, thin int
	savesWarmup         bool
	outputs             []*output
	progress            *progress
}

func (r *run) sample() (err error) {
	s := &sampling{
		run: r, warmup: r.method.at("num_warmup").int(), draws: r.method.at("num_samples").int(),
		thin: r.method.at("thin").int(), savesWarmup: r.method.at("save_warmup").on(),
	}
	chains := r.method.at("num_chains").int()
	starts, err := r.starts(chains)
	if err != nil {
		return err
	}
	if s.outputs, err = r.outputs(chains); err != nil {
		return err
	}
	r.say("Sampling with Kurumi %s", kurumiVersion())
	draw := s.hamiltonian
	if r.method.at("algorithm").value == "fixed_param" {
		draw, s.warmup = s.fixed, 0
	}
	s.progress = newProgress(s)
	err = draw(starts)
	// cmdstanr takes the last line of progress for success, and shows nothing after it.
	if r.close(s.outputs, &err); err == nil {
		s.progress.finish()
	}
	return err
}

// rows is the number written for so many iterations.
func (s *sampling) rows(iterations int) int { return (iterations + s.thin - 1) / s.thin }

// fixed repeats each chain's start, with new generated quantities.
func (s *sampling) fixed(starts []start) error {
	for chain, o := range s.outputs {
		parameters, err := s.completed(starts[chain], chain)
		if err != nil {
			return err
		}
		complete, err := s.posterior.Completer(s.columns, s.random(chain, forQuantities))
		if err != nil {
			return err
		}
		o.header(samplerColumns[:2], s.columns.Names)
		for draw := range s.rows(s.draws) {
			o.row([]float64{0, 0}, complete(parameters))
			s.progress.note(chain, mcmc.Progress{Draws: draw + 1})
		}
		o.comment(s.progress.timing(chain)...)
	}
	return nil
}

// options are those that all chains share.
func (s *sampling) options() (mcmc.Options, error) {
	hmc, adapt := s.method.at("algorithm"), s.method.at("adapt")
	o := mcmc.Options{
		Draws: max(1, s.rows(s.draws)), Thin: s.thin, Seed: s.seed, Workers: s.threads(),
		MaxDepth: hmc.at("engine", "max_depth").int(), TargetAccept: adapt.at("delta").float(), KeepWarmup: s.savesWarmup,
	}
	if o.MaxDepth > deepest {
		s.say("Kurumi's trees end at a depth of %d, in place of max_depth=%d.", deepest, o.MaxDepth)
		o.MaxDepth = deepest
	}
	stepSize := hmc.at("stepsize")
	switch {
	case o.TargetAccept == 0 || o.TargetAccept >= 1:
		return o, fmt.Errorf("delta is %v, but must lie between 0 and 1", o.TargetAccept)
	case stepSize.float() == 0:
		return o, errors.New("stepsize must be above 0")
	case !s.adapts():
		// A Warmup of 0 would leave its length open, so one transition is dropped.
		o.Sampler, o.StepSize, o.Warmup = mcmc.TextbookNUTS, stepSize.float(), max(1, s.warmup)
		return o, nil
	case s.warmup == 0:
		return o, errors.New("num_warmup must be above 0 unless adaptation is turned off, with adapt engaged=false")
	case s.savesWarmup:
		o.Warmup = s.warmup
	default:
		o.MaxWarmup = s.warmup
	}
	if stepSize.float() != 1 {
		s.say("Kurumi's warm-up finds its own first step size, in place of stepsize=%s.", stepSize.value)
	}
	if metric := hmc.at("metric"); metric.given && !s.fixesMetric() {
		o.Metric = map[string]mcmc.Metric{"diag_e": mcmc.Diagonal, "dense_e": mcmc.Dense}[metric.value]
	}
	return o, nil
}

func (s *sampling) adapts() bool { return s.method.at("adapt", "engaged").on() }

// hamiltonian runs the chains together. A given metric is one of CmdStan's coordinates,
// and may differ from chain to chain, so those run there, one by one.
func (s *sampling) hamiltonian(starts []start) error {
	options, err := s.options()
	if err != nil {
		return err
	}
	m, together := s.posterior.Model, len(starts)
	metrics := make([][]float64, len(starts))
	if s.fixesMetric() {
		if metrics, err = s.givenMetrics(len(starts)); err != nil {
			return err
		}
		if m, err = s.overCoordinates(true, starts); err != nil {
			return err
		}
		if together = 1; s.adapts() {
			s.say("Kurumi keeps the metric as it is given, and adapts only the step size.")
		}
	}
	for first := 0; first < len(starts); first += together {
		options.Chains, options.FirstChain = together, s.id+first
		options.Apart = together < usualChains
		options.ChainStarts, options.InverseMetric = starts[first:first+together], metrics[first]
		options.Progress = func(p mcmc.Progress) { s.progress.note(first+p.Chain, p) }
		draws, doubt := mcmc.Sample(s.ctx, m, options)
		if doubt != nil && (!errors.Is(doubt, mcmc.ErrUnreliable) || draws.Incomplete()) {
			return doubt
		}
		if s.draws == 0 { // The one draw that was judged is not written.
			doubt = nil
		}
		if doubt != nil {
			s.say("%s", warning(doubt))
		}
		for chain := range together {
			if err := s.write(s.outputs[first+chain], draws, chain, metrics[first]); err != nil {
				return err
			}
			s.conclude(first+chain, draws.Work()[chain], doubt)
		}
	}
	return nil
}

func (s *sampling) write(o *output, draws *trace.Trace, chain int, metric []float64) error {
	places, row := s.columns.In(draws.Variables()), make([]float64, len(s.columns.Names))
	each := func(source *trace.Trace, visit func(number int, own [7]float64)) error {
		number := 0
		return source.EachDraw(chain, func(d trace.Draw) error {
			gather(row, d.Values, places)
			d.Stats.LogDensity -= s.surplus
			d.Stats.Energy += s.surplus
			visit(number, statistics(d.Stats))
			number++
			return nil
		})
	}
	o.header(samplerColumns, s.columns.Names)
	if s.savesWarmup && s.warmup > 0 && s.posterior.Dim() > 0 {
		abandoned := draws.Warmup().Lengths()[chain] - s.warmup // by a chain that began again
		err := each(draws.Warmup(), func(number int, own [7]float64) {
			if number >= abandoned && (number-abandoned)%s.thin == 0 {
				o.row(own[:], row)
			}
		})
		if err != nil {
			return err
		}
	}
	if err := s.writeTuning(o, draws, chain, metric); err != nil || s.draws == 0 {
		return err
	}
	return each(draws, func(_ int, own [7]float64) {
		if s.posterior.Dim() == 0 {
			own[2] = math.NaN() // There are no steps.
		}
		o.row(own[:], row)
	})
}

// conclude ends a chain's file. Readers take any comment between the metric and the timing for a part of the metric.
func (s *sampling) conclude(chain int, work trace.Work, doubt error) {
	o := s.outputs[chain]
	o.comment(s.progress.timing(chain)...)
	o.comment(fmt.Sprint("kurumi_warmup_iterations = ", work.WarmupIterations), fmt.Sprint("kurumi_restarts = ", work.Restarts))
	if doubt != nil {
		o.comment(strings.ReplaceAll(warning(doubt), "=", "is"))
	}
}

func gather(row, values []float64, places []int) {
	for i := range row {
		row[i] = values[places[i]]
	}
}
