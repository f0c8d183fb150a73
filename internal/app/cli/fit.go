package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/mcmc"
)

type fitFlags struct {
	model   formula.Options
	sampler mcmc.Options
	table   tableFlags
	result  resultFlags
	out     destination
	batch   batchFlags
}

// NewFit returns the fit command. If remote is not nil, every fit is a batch that it runs.
func NewFit(remote Runner) *cobra.Command {
	flags := fitFlags{batch: batchFlags{remote: remote}, sampler: mcmc.Options{Draws: 1000, Chains: 4, Thin: 1}}
	cmd := &cobra.Command{
		Use:   "fit TABLE FORMULA",
		Short: "Fit a regression to a table, and check it",
		Long: `Fit a regression to a table, and print its priors, estimates and findings.
TABLE is a CSV or TSV file with a header, or - for standard input.

FORMULA is in R's notation, inside single quotes:
  y ~ a + b           two predictors and an intercept; 0 + a has no intercept
  y ~ a * b           a, b and their interaction a:b
  log(y) ~ I(x^2)     also sqrt(x), scale(x) and offset(log(days))
  y ~ factor(year)    numbers taken as categories
  y ~ ` + "`unit price`" + `    a name with spaces
  y ~ x + (1 + x | g) an intercept and slope for each group; || leaves them uncorrelated
  won | trials(n) ~ x successes out of n

Priors that are not given are weak, and scaled to the data.

With --by, each group of rows gets a fit of its own. --out is then a folder with a
stored fit for each, and the same command again skips those that are finished.`,
		Example: `  kurumi fit data.csv 'y ~ x'
  kurumi fit data.csv 'y ~ x' --prior 'x=Normal(0, 10)' --prior 'sigma=HalfNormal(100)'
  kurumi fit sales.csv 'sold ~ log(price) * season + (1 | store)' --family negbinomial --out fit.zarr
  kurumi fit sales.csv 'sold ~ price' --by store --out fits
  gunzip -c data.csv.gz | kurumi fit - 'y ~ x' --json`,
		Args: Arguments(2, 2, "a table and a formula in quotes, as in data.csv 'y ~ x'"),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0], args[1]) },
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVarP(&flags.model.Family, "family", "f", "", "`name` of the response's distribution: "+strings.Join(formula.Families(), ", ")+" (default gaussian)")
	offer(cmd, "family", formula.Families()...)
	f.StringArrayVarP(&flags.model.Priors, "prior", "p", nil, "`name=prior`, such as 'x=Normal(0, 1)'; may be repeated")
	flags.out.addTo(cmd, "`folder` to store the fit in, for the other commands and for ArviZ")
	flags.batch.addTo(cmd)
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
	flags.table.addTo(cmd)
	if remote != nil {
		cobra.CheckErr(errors.Join(f.MarkHidden("workers"), f.MarkHidden("time-budget")))
	}
	return cmd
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

func (flags fitFlags) run(cmd *cobra.Command, path, text string) error {
	if flags.out.path == "-" {
		return errors.New("a fit is stored in a folder, not on standard output; --json prints its summary")
	}
	if err := flags.batch.check(flags.out); err != nil {
		return usageError(cmd, err.Error())
	}
	if err := checkSampler(cmd, flags.sampler); err != nil {
		return err
	}
	data, err := flags.table.read(cmd, path)
	if errors.Is(err, fs.ErrNotExist) && strings.Contains(path, "~") && !strings.Contains(text, "~") {
		return usageError(cmd, "the table comes before the formula")
	}
	if err != nil {
		return err
	}
	flags.model.DropMissing = flags.table.dropMissing
	if len(flags.batch.by) > 0 {
		return flags.fitEach(cmd, data, text)
	}
	r, err := formula.Build(data, text, flags.model)
	if err != nil {
		return err
	}
	job := sampling{cmd: cmd, regression: r, about: r.Describe(sourceName(path)), options: flags.sampler, result: flags.result}
	if flags.out.path != "" {
		return job.into(flags.out)
	}
	return job.unsaved()
}
