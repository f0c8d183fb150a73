package cli

import (
	"math"

	"github.com/spf13/cobra"
)

type effectsFlags struct {
	questionFlags
	conditional bool
	over        string
}

func newEffects() *cobra.Command {
	var flags effectsFlags
	cmd := &cobra.Command{
		Use:   "effects FIT [PREDICTOR...]",
		Short: "Say how the response changes with each predictor",
		Long: `Give the average marginal effect of each PREDICTOR, or of all of them, on the expected response:
the slope of a number, or the change from a factor's baseline to each other level, averaged over
the fitted rows. The probability is that the effect is above 0. To compare other values, name one
predictor and list them with --at. A binomial response is taken per trial.

With --conditional, give predictions along a grid of one or two predictors instead, in the columns
of predict. Other numbers are held at their means, factors at their baselines, and group effects at 0.

The result is a table on a terminal, and otherwise CSV.`,
		Example: `  kurumi effects fit.zarr
  kurumi effects fit.zarr price --by season
  kurumi effects fit.zarr price --at price=2,3
  kurumi effects fit.zarr price season --conditional --out curves.csv`,
		Args: Arguments(1, math.MaxInt, "a stored fit and any predictors"),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0], args[1:]) },
	}
	cmd.Flags().BoolVar(&flags.conditional, "conditional", false, "predict along a grid of one or two predictors")
	cmd.Flags().StringVar(&flags.over, "over", "", "`table` to average over, in place of the fitted rows")
	flags.addTo(cmd)
	return cmd
}

func (flags effectsFlags) run(cmd *cobra.Command, fitPath string, predictors []string) error {
	f, questions, err := flags.open(cmd, fitPath, flags.over)
	if err != nil {
		return err
	}
	ask, layout := questions.Marginal, answerLayout{name: "effects", title: "Average effects on %s", isEffect: true}
	if flags.conditional {
		ask, layout = questions.Conditional, answerLayout{name: "effects", title: "Conditional effects on %s", eachRow: true}
	}
	answer, err := ask(cmd.Context(), flags.query, predictors...)
	if err != nil {
		return err
	}
	return flags.print(cmd, f, answer, layout)
}
