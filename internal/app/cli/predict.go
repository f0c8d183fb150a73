package cli

import (
	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/formula"
)

type predictFlags struct {
	questionFlags
	average bool
}

func newPredict() *cobra.Command {
	var flags predictFlags
	flags.query.AsWritten = true
	cmd := &cobra.Command{
		Use:   "predict FIT [TABLE]",
		Short: "Predict the response for the rows of a table, or their average",
		Long: `Predict the response for each row of TABLE, which needs only the predictors; - is standard input.
Without a table, the rows are those that were fitted.
A group that the fit has not seen is drawn from its hierarchy, unless --strict-labels is given.

The result is a table on a terminal, and otherwise CSV. After each row's line and inputs come:
  mean, sd              of a new observation
  hdi_low, hdi_high     the interval for a new observation
  mean_low, mean_high   the narrower interval for its expected value
For an ordinal or categorical response they are the probabilities of its categories instead.

With --average, --by or --weights, the figures are those of the rows' mean expected value.
To poststratify, give a table of the population's cells, with their counts as --weights.`,
		Example: `  kurumi predict fit.zarr new.csv
  kurumi predict fit.zarr new.csv --scale response --no-groups --interval 0.8 --out predictions.csv
  kurumi predict fit.zarr --average --at treatment=0,1
  kurumi predict fit.zarr census.csv --weights people --by state
  printf 'x\n0.05\n' | kurumi predict fit.zarr - --json`,
		Args: Arguments(1, 2, "a stored fit and perhaps a table"),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0], append(args, "")[1]) },
	}
	cmd.Flags().BoolVar(&flags.average, "average", false, "give the mean of the rows' expected values")
	flags.addTo(cmd)
	return cmd
}

func (flags predictFlags) run(cmd *cobra.Command, fitPath, tablePath string) error {
	f, questions, err := flags.open(cmd, fitPath, tablePath)
	if err != nil {
		return err
	}
	ask, layout := questions.Predict, answerLayout{name: "predictions", title: "Predictions of %s", eachRow: true, numbered: true}
	if flags.average || len(flags.query.By) > 0 || flags.query.Weights != "" {
		ask, layout = questions.Average, answerLayout{name: "averages", title: "Expected %s, averaged over the rows"}
	}
	answer, err := ask(cmd.Context(), flags.query)
	if err != nil {
		return err
	}
	if !cmd.Flags().Changed("scale") {
		noteOtherScale(cmd, answer)
	}
	return flags.print(cmd, f, answer, layout)
}

func noteOtherScale(cmd *cobra.Command, a *formula.Answer) {
	if a.Untransformed != a.Of {
		cmd.PrintErrln(printable("These figures are of " + a.Of + ". For those of " + a.Untransformed + ", add --scale response."))
	}
}
