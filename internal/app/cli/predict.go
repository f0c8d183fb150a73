package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

type predictFlags struct {
	options predict.Options
	mass    float64
	json    bool
	table   tableFlags
	out     destination
}

func newPredict() *cobra.Command {
	var flags predictFlags
	cmd := &cobra.Command{
		Use:   "predict FIT TABLE",
		Short: "Predict the response for the rows of a table",
		Long: `Predict the response for each row of TABLE, which needs only the predictors; - is standard input.
A group that the fit has not seen is drawn from its hierarchy, unless --strict-labels is given.

The result is a table on a terminal, and otherwise CSV. After each row's line and inputs come:
  mean, sd              of a new observation
  hdi_low, hdi_high     the interval for a new observation
  mean_low, mean_high   the narrower interval for its expected value
For an ordinal response they are the probabilities of its categories instead.`,
		Example: `  kurumi predict fit.zarr new.csv
  kurumi predict fit.zarr new.csv --interval 0.8 --out predictions.csv
  printf 'x\n0.05\n' | kurumi predict fit.zarr - --json`,
		Args: Arguments(2, 2, "a stored fit and a table"),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0], args[1]) },
	}
	f := cmd.Flags()
	f.SortFlags = false
	flags.out.addTo(cmd, "`file` to write (default: standard output)")
	f.BoolVar(&flags.json, "json", false, "print one JSON object")
	f.Float64Var(&flags.mass, "interval", diagnostics.HDIMass, "`share` of the draws inside each interval")
	f.Var((*count)(&flags.options.Draws), "draws", "`number` of posterior draws to use (default: all)")
	f.Uint64Var(&flags.options.Seed, "seed", 0, "`number` that fixes the simulation")
	f.BoolVar(&flags.options.StrictLabels, "strict-labels", false, "refuse a group that the fit has not seen")
	flags.table.addTo(cmd)
	return cmd
}

func (flags predictFlags) run(cmd *cobra.Command, fitPath, tablePath string) error {
	if !(flags.mass > 0 && flags.mass < 1) {
		return fmt.Errorf("--interval is %v; it must lie between 0 and 1, as 0.9 does", flags.mass)
	}
	f, err := openOwn(fitPath)
	if err != nil {
		return err
	}
	about, ok := f.about.(regression)
	if !ok {
		return fmt.Errorf("%s is the fit of a Stan program, whose predictions are its generated quantities; summary and export give them", fitPath)
	}
	data, err := flags.table.read(cmd, tablePath)
	if err != nil {
		return err
	}
	r, err := about.Design.ForPrediction(data, flags.table.dropMissing)
	if err != nil {
		return err
	}
	joined, err := predict.NewFitWithoutData(r.Model, f.store)
	if err != nil {
		return err
	}
	prediction, err := joined.Predict(flags.options, r.Data...)
	if err != nil {
		return err
	}
	for _, finding := range r.Describe(tablePath).Findings {
		cmd.PrintErrln(printable(finding.Message))
	}
	result := predictions{rows: r.Table, inputs: r.Columns()}
	if r.Design.Family() == "ordinal" {
		err = result.addProbabilities(prediction, r.Design)
	} else {
		err = result.addIntervals(cmd.Context(), prediction, r.Design, flags.mass)
	}
	if err != nil {
		return err
	}
	write := result.writeCSV
	if flags.json {
		write = result.writeJSON
	} else if flags.out.path == "" && isTerminal(cmd.OutOrStdout()) {
		write = result.writeAligned
	}
	return cmp.Or(flags.out.write(cmd, write), f.check())
}

func (p *predictions) addIntervals(ctx context.Context, from *predict.Prediction, design *formula.Design, mass float64) error {
	intervals, err := from.Intervals(ctx, design.Response(), mass)
	p.headings = []string{"mean", "sd", "hdi_low", "hdi_high", "mean_low", "mean_high"}
	for _, v := range intervals {
		p.figures = append(p.figures, []float64{v.Mean, v.SD, v.Low, v.High, v.MeanLow, v.MeanHigh})
	}
	return err
}

// addProbabilities gives the share of the simulations that fall in each category.
func (p *predictions) addProbabilities(from *predict.Prediction, design *formula.Design) error {
	for _, level := range design.ResponseLevels() {
		p.headings = append(p.headings, "p["+level+"]")
	}
	_, first, err := trace.Locate(from.Variables(), design.Response())
	for range p.rows.Len() {
		p.figures = append(p.figures, make([]float64, len(p.headings)))
	}
	for chain := 0; chain < len(from.Lengths()) && err == nil; chain++ {
		err = from.EachDraw(chain, func(d trace.Draw) error {
			for row, counts := range p.figures {
				counts[int(d.Values[first+row])]++
			}
			return nil
		})
	}
	for _, counts := range p.figures {
		for k := range counts {
			counts[k] /= float64(from.Len())
		}
	}
	return err
}
