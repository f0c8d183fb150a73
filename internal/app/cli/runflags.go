package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/mcmc"
)

// runFlags are those that fit and sample share.
type runFlags struct {
	sampler       mcmc.Options
	result        resultFlags
	out           destination
	summariesOnly bool
	// remote runs every fit, as a batch, unless it is nil.
	remote Runner
}

// addTo adds the flags. batch says when the command runs a batch.
func (flags *runFlags) addTo(cmd *cobra.Command, batch string) {
	flags.sampler = mcmc.Options{Draws: 1000, Chains: 4, Thin: 1}
	f := cmd.Flags()
	flags.out.addTo(cmd, "`folder` to store the fit in, for the other commands and for ArviZ")
	f.BoolVar(&flags.summariesOnly, "summaries-only", false, "with "+batch+", keep no draws in --out")
	flags.result.addTo(cmd)
	f.Uint64Var(&flags.sampler.Seed, "seed", 0, "`number` that fixes the draws")
	f.Var((*count)(&flags.sampler.Draws), "draws", "`number` of draws to keep from each chain")
	f.Var((*count)(&flags.sampler.Chains), "chains", "`number` of chains")
	f.IntVar(&flags.sampler.Warmup, "warmup", 0, "`number` of iterations that tune each chain (default: as many as it needs)")
	f.Float64Var(&flags.sampler.TargetAccept, "target-accept", 0, "acceptance `rate` to aim for; nearer 1 gives smaller steps (default 0.8)")
	f.IntVar(&flags.sampler.MaxDepth, "max-depth", 0, "limit trajectories to 2^`depth` steps (default 10)")
	f.Var((*count)(&flags.sampler.Thin), "thin", "keep one iteration in this `number`")
	f.BoolFunc("textbook", "use plain NUTS with Stan's warm-up, to check a suspect result", func(value string) error {
		on, err := strconv.ParseBool(value)
		flags.sampler.Sampler = mcmc.AutoSampler
		if on {
			flags.sampler.Sampler = mcmc.TextbookNUTS
		}
		return err
	})
	addRunFlags(cmd, &flags.sampler)
	if flags.remote != nil {
		cobra.CheckErr(errors.Join(f.MarkHidden("workers"), f.MarkHidden("time-budget")))
	}
}

// check refuses flags that do not go together.
func (flags runFlags) check(cmd *cobra.Command, isBatch bool, batch string) error {
	switch {
	case flags.out.path == "-":
		return errors.New("a fit is stored in a folder, not on standard output; --json prints its summary")
	case flags.remote != nil && (!isBatch || flags.out.path == ""):
		return usageError(cmd, "give "+batch+", and with --out a folder that every worker has")
	case flags.summariesOnly && !isBatch:
		return usageError(cmd, "--summaries-only is for a fit with "+batch)
	case flags.summariesOnly && flags.result.mass != diagnostics.HDIMass:
		return errors.New("--interval needs the draws, which --summaries-only does not keep")
	}
	return cmp.Or(checkInterval(flags.result.mass), checkSampler(cmd, flags.sampler))
}

// fitOne samples one model.
func (flags runFlags) fitOne(cmd *cobra.Command, about subject) error {
	m, err := about.model(cmd)
	if err != nil {
		return err
	}
	job := sampling{cmd: cmd, model: m, about: about, options: flags.sampler, result: flags.result}
	if flags.out.path != "" {
		return job.into(flags.out)
	}
	return job.unsaved()
}

// addRunFlags adds the options that may change when a run is resumed.
func addRunFlags(cmd *cobra.Command, o *mcmc.Options) {
	f := cmd.Flags()
	f.Float64Var(&o.TargetESS, "target-ess", 0, "go on past --draws until every effective sample size reaches this `number`")
	f.DurationVar(&o.TimeBudget, "time-budget", 0, "stop after this `time`, such as 90s or 2h")
	f.IntVar(&o.Workers, "workers", 0, "`number` of cores to use; never changes the draws (default: all)")
}

// samplerFlags names the flag for each option that package mcmc may refuse.
var samplerFlags = map[string]string{
	"Warmup": "warmup", "TargetAccept": "target-accept", "MaxDepth": "max-depth",
	"TargetESS": "target-ess", "TimeBudget": "time-budget", "Workers": "workers",
}

func checkSampler(cmd *cobra.Command, o mcmc.Options) error {
	_, err := o.Resolved()
	if bad, ok := errors.AsType[*mcmc.OptionError](err); ok {
		if flag := cmd.Flag(samplerFlags[bad.Option]); flag != nil {
			return fmt.Errorf("--%s is %s; %s", flag.Name, flag.Value, bad.Rule)
		}
	}
	return err
}
