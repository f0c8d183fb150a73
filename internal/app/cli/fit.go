package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"iter"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/table"
)

type fitFlags struct {
	runFlags
	model formula.Options
	table tableFlags
	by    []string
}

// NewFit returns the fit command. If remote is not nil, every fit is a batch that it runs.
func NewFit(remote Runner) *cobra.Command {
	flags := fitFlags{runFlags: runFlags{remote: remote}}
	cmd := &cobra.Command{
		Use:   "fit TABLE FORMULA",
		Short: "Fit a regression to a table, and check it",
		Long: `Fit a regression to a table, and print its estimates, priors and findings.
TABLE has a header, and is CSV, TSV, either in gzip, or .xlsx; - is standard input.

FORMULA is in R's notation, inside single quotes:
  y ~ a + b           two predictors and an intercept; 0 + a has no intercept
  y ~ a * b           a, b and their interaction a:b
  log(y) ~ I(x^2)     also sqrt(x), scale(x) and offset(log(days))
  y ~ factor(year)    numbers taken as categories
  y ~ ` + "`unit price`" + `    a name with spaces
  y ~ x + (1 + x | g) an intercept and slope for each group; || leaves them uncorrelated
  y ~ s(x)            a smooth curve; also bs(x), ns(x, df = 4) and poly(x, 2)
  y ~ x; sigma ~ x    a formula for one of the family's own parameters
  won | trials(n) ~ x successes out of n
  y | cens(c) ~ x     censored where c is 1; also weights(w), se(s) and trunc(lb = 0)

A family may name its link, as in 'bernoulli(probit)'.
Priors that are not given are weak, and scaled to the data. 'b=Normal(0, 1)' is a prior
for all slopes, and 'b=horseshoe()' shrinks most of them to nearly 0.

With --by, each group of rows gets a fit of its own. --out is then a folder with a
stored fit for each, and the same command again skips those that are finished.`,
		Example: `  kurumi fit data.csv 'y ~ x'
  kurumi fit data.csv 'y ~ x' --prior 'x=Normal(0, 10)' --prior 'sigma=HalfNormal(100)'
  kurumi fit sales.csv 'sold ~ log(price) * season + (1 | store)' --family negbinomial --out fit.zarr
  kurumi fit sales.csv 'sold ~ price' --by store --out fits
  cat data.csv | kurumi fit - 'y ~ x' --json`,
		Args: Arguments(2, 2, "a table and a formula in quotes, as in data.csv 'y ~ x'"),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0], args[1]) },
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVarP(&flags.model.Family, "family", "f", "", "`name` of the response's distribution: "+strings.Join(formula.Families(), ", ")+" (default gaussian)")
	offer(cmd, "family", formula.Families()...)
	f.StringArrayVarP(&flags.model.Priors, "prior", "p", nil, "`name=prior`, such as 'x=Normal(0, 1)'; may be repeated")
	f.StringVar(&flags.model.Subset, "subset", "", "fit only the rows that meet this `condition`, such as 'year >= 2020 & site != \"pilot\"'")
	f.StringArrayVar(&flags.by, "by", nil, "fit the rows of each label in this `column` on their own; may be repeated")
	flags.addTo(cmd, "--by")
	flags.table.addTo(cmd)
	return cmd
}

func (flags fitFlags) run(cmd *cobra.Command, path, text string) error {
	if err := flags.check(cmd, len(flags.by) > 0, "--by"); err != nil {
		return err
	}
	if strings.HasSuffix(path, ".stan") {
		return usageError(cmd, "a Stan program is fitted by the command sample")
	}
	data, err := flags.table.read(cmd, path)
	if errors.Is(err, fs.ErrNotExist) && strings.Contains(path, "~") && !strings.Contains(text, "~") {
		return usageError(cmd, "the table comes before the formula")
	}
	if err != nil {
		return err
	}
	flags.model.DropMissing = flags.table.dropMissing
	if len(flags.by) > 0 {
		sets, err := flags.split(cmd, data, text)
		if err != nil {
			return err
		}
		return flags.fitEach(cmd, BatchModel{Formula: text, Options: flags.model}, sets)
	}
	r, err := formula.Build(data, text, flags.model)
	if err != nil {
		return err
	}
	about := r.Describe(sourceName(path))
	for _, finding := range about.Findings { // before a wait that they may make needless
		cmd.PrintErrln(printable(finding.Message))
	}
	flags.result.warned = true
	return flags.fitOne(cmd, regression{about})
}

// split makes the data sets. A mistake in the formula is reported once, not for each.
func (flags fitFlags) split(cmd *cobra.Command, data *table.Table, text string) (iter.Seq2[string, batch.Data], error) {
	if flags.table.dropMissing {
		complete, err := data.DropMissing(flags.by...)
		if err != nil {
			return nil, err
		}
		if dropped := data.Len() - complete.Len(); dropped > 0 {
			cmd.PrintErrf("Left out %d of %d rows that have no label to split by.\n", dropped, data.Len())
		}
		data = complete
	}
	sets, err := batch.By(data, flags.by...)
	if err != nil {
		return nil, err
	}
	for _, name := range flags.by {
		column, _ := data.Column(name) // By has found it.
		if err := column.CheckLabels(); err != nil {
			cmd.PrintErrln(printable("Check " + err.Error() + "."))
		}
	}
	var mistake error
	for key, set := range sets {
		r, err := formula.Build(set.Table, text, flags.model)
		if err == nil {
			for _, warning := range r.Warnings {
				cmd.PrintErrln(printable(key + ": " + warning))
			}
		}
		if mistake = cmp.Or(mistake, err); err == nil || err.Error() != mistake.Error() {
			return sets, nil
		}
	}
	if errors.Is(mistake, table.ErrNoColumn) {
		if _, err := formula.Build(data, text, flags.model); !errors.Is(err, table.ErrNoColumn) {
			return nil, errors.New("the formula uses a column of --by, which is the same in all the rows of a fit; take it out of one of them")
		}
	}
	return nil, cmp.Or(mistake, errors.New("the table has no rows"))
}
