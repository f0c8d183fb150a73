package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/display"
)

// resultFlags say how to print a summary.
type resultFlags struct{ json, all bool }

func (r *resultFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&r.json, "json", false, "print one JSON object")
	cmd.Flags().BoolVar(&r.all, "all", false, "print every row of a long table")
}

// print writes the model and its summary. JSON has standard output to itself.
func (r resultFlags) print(cmd *cobra.Command, about subject, summary diagnostics.Summary) error {
	return buffered(cmd.OutOrStdout(), func(w io.Writer) error {
		if r.json {
			cmd.PrintErr(describe(about))
			return writeResult(w, about, summary)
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

type resultJSON struct {
	Parameters []parameterJSON       `json:"parameters"`
	Findings   []diagnostics.Finding `json:"findings"`
	RowsUsed   *int                  `json:"rows_used"`
}

func resultOf(summary diagnostics.Summary) resultJSON {
	result := resultJSON{Parameters: []parameterJSON{}, Findings: append([]diagnostics.Finding{}, summary.Findings...)}
	for _, r := range summary.Rows {
		result.Parameters = append(result.Parameters, parameterJSON{
			r.Name, figure(r.Mean), figure(r.SD), figure(r.HDILow), figure(r.HDIHigh),
			figure(r.BulkESS), figure(r.TailESS), figure(r.RHat),
		})
	}
	return result
}

func writeResult(w io.Writer, about subject, summary diagnostics.Summary) error {
	result := resultOf(summary)
	if r, ok := about.(regression); ok {
		result.Findings, result.RowsUsed = append(result.Findings, r.Findings...), &r.RowsUsed
	}
	return writeJSON(w, result)
}

// describe returns no lines for draws that another program made.
func describe(about subject) string {
	if about == nil {
		return ""
	}
	return printable(about.describe())
}
