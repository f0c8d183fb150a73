package cli

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/hypothesis"
)

func newHypothesis() *cobra.Command {
	var flags sheetFlags
	var mass float64
	cmd := &cobra.Command{
		Use:   "hypothesis FIT EXPRESSION...",
		Short: "Give the estimate and probability of any expression of the parameters",
		Long: `Give the mean, median, sd and interval of each EXPRESSION, and the probability that it is above 0.
For a comparison they are those of its left side less its right, and the probability that it holds.
FIT is a store, a Zarr folder from ArviZ, or one CmdStan CSV file for each chain.

Write names as summary prints them, and put the expression in single quotes. It may have:
  + - * / ^             arithmetic
  < <= > >= & | !       comparisons, which may be chained, joined and negated
  exp(x)                also abs, expm1, inv_logit, log, log10, log1p, log2, logit, Phi and sqrt
  mean(v), max(a, b)    also min, sd and sum, at each draw
  theta - mu            a whole array gives a row for each element

The result is a table on a terminal, and otherwise CSV.`,
		Example: `  kurumi hypothesis fit.zarr 'season[winter] > season[spring]' 'exp(treatment) - 1'
  kurumi hypothesis fit.zarr 'Intercept + Intercept|store' --interval 0.8
  kurumi hypothesis fit.zarr -- '-0.1 < beta[1] < 0.1'`,
		Args: Arguments(2, math.MaxInt, "a stored fit and an expression in quotes, as in fit.zarr 'x > 0'"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkInterval(mass); err != nil {
				return err
			}
			files := 1
			for files < len(args)-1 && strings.HasSuffix(args[files], ".csv") {
				files++
			}
			f, err := openDraws(args[:files])
			if err != nil {
				return err
			}
			var results []hypothesis.Result
			for _, expression := range args[files:] {
				found, err := hypothesis.Test(f.draws, expression, mass)
				if err != nil {
					return f.withBaselines(err, expression)
				}
				results = append(results, found...)
			}
			return cmp.Or(flags.write(cmd, hypothesisSheet(results, mass)), f.check())
		},
	}
	flags.addTo(cmd)
	addInterval(cmd, &mass)
	return cmd
}

// withBaselines explains an error about a level that has no coefficient.
func (f fit) withBaselines(err error, expression string) error {
	r, ok := f.about.(regression)
	if !ok {
		return err
	}
	for _, b := range r.Design.Baselines() {
		if strings.Contains(expression, b.Factor+"["+b.Level+"]") {
			return fmt.Errorf("%w; %s is the baseline of %s, so write 0 for it", err, b.Level, b.Factor)
		}
	}
	return err
}

func hypothesisSheet(results []hypothesis.Result, mass float64) sheet {
	return sheet{
		title: "A value has its probability of being above 0. A comparison has that of holding, and the figures\n" +
			"of its left side less its right; " + describeInterval(mass),
		facts: map[string]any{"interval": mass}, name: "hypotheses", count: len(results),
		labels:   []label{{heading: "name", text: func(row int) string { return results[row].Name }}},
		headings: []string{"mean", "median", "sd", "hdi_low", "hdi_high", "probability"},
		figures: func(row int) []float64 {
			r := results[row]
			return []float64{r.Mean, r.Median, r.SD, r.Low, r.High, r.Probability}
		},
	}
}
