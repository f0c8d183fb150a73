package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/internal/display"
	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// resultFlags say how to print a summary.
type resultFlags struct {
	json, all bool
	mass      float64
	// warned says that the findings about the table are on standard error already.
	warned bool
}

func (r *resultFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&r.json, "json", false, "print one JSON object")
	cmd.Flags().BoolVar(&r.all, "all", false, "print the effects of groups, and every row of a long table")
	addInterval(cmd, &r.mass)
}

// summarize describes the draws, and checks a regression against its data.
func summarize(ctx context.Context, drawn trace.Draws, about subject, mass float64) (diagnostics.Summary, error) {
	summary, err := diagnostics.SummarizeStore(drawn)
	if err != nil {
		return summary, err
	}
	summary, err = summary.WithInterval(drawn, mass)
	if r, ok := about.(regression); ok && err == nil {
		return r.Review(ctx, drawn, summary)
	}
	return summary, err
}

// print writes the model and its summary. JSON has standard output to itself.
func (r resultFlags) print(cmd *cobra.Command, about subject, summary diagnostics.Summary) error {
	shown := about
	if fitted, ok := about.(regression); ok && r.warned && (r.json || isTerminal(cmd.OutOrStdout()) && isTerminal(cmd.ErrOrStderr())) {
		quiet := *fitted.Fit
		quiet.Findings = nil
		shown = regression{&quiet}
	}
	return buffered(cmd.OutOrStdout(), func(w io.Writer) error {
		if r.json {
			cmd.PrintErr(describe(shown))
			return writeResult(w, about, summary)
		}
		if fitted, ok := shown.(regression); ok {
			r.writeRegression(w, fitted, summary)
			return nil
		}
		if about != nil {
			fmt.Fprintln(w, describe(about))
		}
		text := summary.String()
		if r.all {
			text = summary.Text(0)
		}
		_, err := fmt.Fprintln(w, text)
		return err
	})
}

// writeRegression leads with the estimates, and ends with the verdict.
func (r resultFlags) writeRegression(w io.Writer, about regression, summary diagnostics.Summary) {
	heading, priors := splitAtPriors(describe(about))
	fmt.Fprintf(w, "%s\n\n%s\n\n", heading, summary.Headline())
	shown := r.shown(about.Design, summary)
	fmt.Fprintln(w, shown.Table(0))
	if hidden := len(summary.Rows) - len(shown.Rows); hidden > 0 {
		fmt.Fprintf(w, "... and %s of groups or smooths, with --all\n", phrase.Counted(hidden, "effect"))
	}
	var notes []string
	if line := describeBaselines(about.Design); line != "" {
		notes = append(notes, line)
	}
	if r2 := rSquared(summary); r2 != nil {
		cells := r2.Cells()
		notes = append(notes, fmt.Sprintf("R²: %s (%s to %s)", cells[0], cells[2], cells[3]))
	}
	if len(notes) > 0 {
		fmt.Fprintf(w, "\n%s\n", strings.Join(notes, "\n"))
	}
	fmt.Fprintf(w, "\n%s\n%s\n", priors, summary.Conclusion())
}

// splitAtPriors parts a description that ends with that of a design.
func splitAtPriors(text string) (heading, priors string) {
	heading, priors, _ = strings.Cut(text, "\nPriors:")
	return heading, "Priors:" + priors
}

// shown leaves out a regression's effects of groups and smooths, unless all rows are asked for.
func (r resultFlags) shown(design *formula.Design, summary diagnostics.Summary) diagnostics.Summary {
	if r.all || design == nil {
		return summary
	}
	return summary.Only(design.IsPopulation)
}

func describeBaselines(design *formula.Design) string {
	var baselines []string
	for _, b := range design.Baselines() {
		baselines = append(baselines, b.Factor+" = "+b.Level)
	}
	if len(baselines) == 0 {
		return ""
	}
	return oneLine("Baselines: " + strings.Join(baselines, ", "))
}

func rSquared(summary diagnostics.Summary) *diagnostics.Row {
	if summary.Fit == nil {
		return nil
	}
	return summary.Fit.R2
}

type figure = display.NullableFloat

type parameterJSON struct {
	Name    string `json:"name"`
	Mean    figure `json:"mean"`
	SD      figure `json:"sd"`
	HDILow  figure `json:"hdi_low"`
	HDIHigh figure `json:"hdi_high"`
	BulkESS figure `json:"ess_bulk"`
	TailESS figure `json:"ess_tail"`
	RHat    figure `json:"r_hat"`
}

type estimateJSON struct {
	Mean    figure `json:"mean"`
	SD      figure `json:"sd"`
	HDILow  figure `json:"hdi_low"`
	HDIHigh figure `json:"hdi_high"`
}

type resultJSON struct {
	Parameters []parameterJSON       `json:"parameters"`
	Findings   []diagnostics.Finding `json:"findings"`
	RowsUsed   *int                  `json:"rows_used"`
	Interval   float64               `json:"interval"`
	R2         *estimateJSON         `json:"r2"`
	Baselines  map[string]string     `json:"baselines"`
	Verdict    string                `json:"verdict"`
}

// resultOf takes a nil design for any fit but a regression.
func resultOf(summary diagnostics.Summary, design *formula.Design) resultJSON {
	result := resultJSON{
		Parameters: []parameterJSON{}, Findings: append([]diagnostics.Finding{}, summary.Findings...),
		Interval: summary.Mass(), Baselines: map[string]string{},
	}
	for _, r := range summary.Rows {
		result.Parameters = append(result.Parameters, parameterJSON{
			r.Name, figure(r.Mean), figure(r.SD), figure(r.HDILow), figure(r.HDIHigh),
			figure(r.BulkESS), figure(r.TailESS), figure(r.RHat),
		})
	}
	if len(summary.Rows) > 0 {
		result.Verdict = summary.Verdict()
	}
	if r := rSquared(summary); r != nil {
		result.R2 = &estimateJSON{figure(r.Mean), figure(r.SD), figure(r.HDILow), figure(r.HDIHigh)}
	}
	for _, b := range design.Baselines() {
		result.Baselines[b.Factor] = b.Level
	}
	return result
}

func writeResult(w io.Writer, about subject, summary diagnostics.Summary) error {
	r, ok := about.(regression)
	if !ok {
		return writeJSON(w, resultOf(summary, nil))
	}
	result := resultOf(summary, r.Design)
	result.Findings = append(result.Findings, r.Findings...)
	result.RowsUsed = &r.RowsUsed
	return writeJSON(w, result)
}

// describe returns no lines for draws that another program made.
func describe(about subject) string {
	if about == nil {
		return ""
	}
	return printable(about.describe())
}
