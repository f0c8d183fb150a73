package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/display"
	"github.com/kurumi-mcmc/kurumi/mcmc"
)

// Without --all, a batch's text has about so many rows of estimates, and so many findings.
const shownRows, shownFindings = 60, 10

// errBadRows marks a batch in which some group could not be fitted at all.
var errBadRows = errors.New("a group's rows cannot be fitted")

// review summarises a batch's fits again from their draws, where they have another interval than is
// asked for, or were stored without a check against their data.
func (r resultFlags) review(ctx context.Context, results []batch.Result) error {
	for i, result := range results {
		otherInterval := result.Summary.Mass() != r.mass
		isUnchecked := result.Design != nil && result.Summary.Fit == nil && result.Store != ""
		if len(result.Summary.Rows) == 0 || !otherInterval && !isUnchecked {
			continue
		}
		if result.Store == "" {
			return fmt.Errorf("--interval needs the draws, and those of %s were not kept", result.Key)
		}
		f, err := openDraws([]string{result.Store})
		if errors.Is(err, fs.ErrNotExist) && !otherInterval { // The user may have freed the space.
			continue
		} else if err != nil {
			return err
		}
		summary, err := summarize(ctx, f.draws, f.about, r.mass)
		if err != nil {
			return fmt.Errorf("%s: %w", result.Key, err)
		}
		if about, ok := f.about.(regression); ok {
			summary.Findings = append(summary.Findings, about.Findings...)
		}
		results[i].Summary = summary
	}
	return nil
}

// printBatch writes the results that there are, whatever ended the batch.
func (r resultFlags) printBatch(cmd *cobra.Command, results []batch.Result, ended error) error {
	fitted := slices.DeleteFunc(slices.Clone(results), func(r batch.Result) bool { return len(r.Summary.Rows) == 0 })
	if errors.Is(ended, batch.ErrFailed) && slices.ContainsFunc(results, func(r batch.Result) bool {
		return len(r.Summary.Rows) == 0 && !errors.Is(r.Err, mcmc.ErrImproper)
	}) {
		ended = fmt.Errorf("%w%.0w", ended, errBadRows)
	}
	if len(results) == 0 {
		return cmp.Or(ended, errors.New("no fit is finished yet"))
	}
	return cmp.Or(buffered(cmd.OutOrStdout(), func(w io.Writer) error {
		if r.json {
			return writeBatchJSON(w, results)
		}
		if len(fitted) > 0 {
			r.writeFits(w, fitted)
		}
		if r.all {
			writeFailures(w, results)
		}
		return nil
	}), ended)
}

// writeFits leads with the estimates, as the text of one fit does.
func (r resultFlags) writeFits(w io.Writer, fitted []batch.Result) {
	first := fitted[0]
	heading, priors := splitAtPriors(printable(first.Design.String()))
	if first.Design != nil {
		fmt.Fprintf(w, "%s\n\n", heading)
	}
	fmt.Fprintf(w, "Fits: %d; %s\n\n", len(fitted), describeInterval(first.Summary.Mass()))
	r.writeEstimates(w, fitted)
	if first.Design != nil {
		fmt.Fprintf(w, "\n%s\nEach fit's default priors are scaled to its own rows. These are for %s; --json has them all.\n", priors, oneLine(first.Key))
	}
	writeBatchFindings(w, fitted, r.all)
}

func (r resultFlags) writeEstimates(w io.Writer, fitted []batch.Result) {
	all, shown := r.all, r.shown
	lines, hidden := [][]string{{"", "", "mean", "sd", "hdi_low", "hdi_high", "ess_bulk", "ess_tail", "r_hat"}}, 0
	for _, r := range fitted {
		rows := shown(r.Design, r.Summary).Rows
		if !all && len(lines) > shownRows {
			rows = nil
		} else if !all {
			rows = rows[:min(len(rows), shownRows/2)]
		}
		hidden += len(r.Summary.Rows) - len(rows)
		if r2 := rSquared(r.Summary); r2 != nil && len(rows) > 0 {
			rows = append(slices.Clone(rows), *r2)
			rows[len(rows)-1].Name = "R²"
		}
		for _, row := range rows {
			cells := row.Cells()
			lines = append(lines, slices.Concat([]string{oneLine(r.Key), oneLine(row.Name)}, cells[:4], cells[6:]))
		}
	}
	fmt.Fprintln(w, strings.Join(display.Figures(lines, 2), "\n"))
	if hidden > 0 {
		fmt.Fprintf(w, "... %d more with --all\n", hidden)
	}
	writeBatchBaselines(w, fitted)
}

// writeBatchBaselines names each fit whose own levels give it other baselines than the first has.
func writeBatchBaselines(w io.Writer, fitted []batch.Result) {
	usual := describeBaselines(fitted[0].Design)
	if usual != "" {
		fmt.Fprintf(w, "\n%s\n", usual)
	}
	for _, r := range fitted {
		if own := describeBaselines(r.Design); own != usual {
			fmt.Fprintf(w, "For %s: %s\n", oneLine(r.Key), own)
		}
	}
}

// writeBatchFindings puts faults before notes.
func writeBatchFindings(w io.Writer, fitted []batch.Result, all bool) {
	var faults, notes []string
	for _, r := range fitted {
		for _, f := range r.Summary.Findings {
			if line := "- " + oneLine(r.Key+": "+f.Message); f.IsNote() {
				notes = append(notes, line)
			} else {
				faults = append(faults, line)
			}
		}
	}
	lines := append(faults, notes...)
	if !all && len(lines) > shownFindings {
		lines = append(lines[:shownFindings], fmt.Sprintf("... %d more with --all", len(lines)-shownFindings))
	}
	if len(lines) > 0 {
		fmt.Fprintf(w, "\nFindings:\n%s\n", strings.Join(lines, "\n"))
	}
	fmt.Fprintf(w, "\n%s\n", jointly(fitted).Verdict())
}

// jointly returns a summary with the findings of all the fits, and the checks that every one has had.
func jointly(fitted []batch.Result) diagnostics.Summary {
	summary := fitted[0].Summary
	var common diagnostics.FitCheck
	if summary.Fit != nil {
		common.Checked = slices.Clone(summary.Fit.Checked)
	}
	summary.Findings = nil
	for _, r := range fitted {
		summary.Findings = append(summary.Findings, r.Summary.Findings...)
		common.Checked = slices.DeleteFunc(common.Checked, func(name string) bool {
			return r.Summary.Fit == nil || !slices.Contains(r.Summary.Fit.Checked, name)
		})
	}
	summary.Fit = &common
	return summary
}

func writeFailures(w io.Writer, results []batch.Result) {
	heading := "\nFailed:\n"
	for _, r := range results {
		if r.Err != nil {
			fmt.Fprintf(w, "%s- %s\n", heading, oneLine(r.Key+": "+r.Err.Error()))
			heading = ""
		}
	}
}

func writeBatchJSON(w io.Writer, results []batch.Result) error {
	type fitJSON struct {
		Key string `json:"key"`
		resultJSON
		Priors []string `json:"priors"`
		Error  *string  `json:"error"`
	}
	fits := make([]fitJSON, len(results))
	for i, r := range results {
		fits[i] = fitJSON{Key: r.Key, resultJSON: resultOf(r.Summary, r.Design), Priors: []string{}}
		for _, prior := range r.Design.Priors() {
			fits[i].Priors = append(fits[i].Priors, prior.String())
		}
		if r.Design != nil {
			fits[i].RowsUsed = &r.RowsUsed
		}
		if r.Err != nil {
			fits[i].Error = new(r.Err.Error())
		}
	}
	return writeJSON(w, map[string]any{"fits": fits})
}

// exportBatch writes each fit's summary with its key and error in front. A fit that has
// none gets one line, so that it is not overlooked.
func exportBatch(cmd *cobra.Command, dir string, out destination) error {
	results, err := batch.Read(dir)
	if results == nil && err != nil {
		return err
	}
	return out.write(cmd, func(w io.Writer) error {
		var heading, line bytes.Buffer
		_ = diagnostics.Summary{}.WriteCSV(&heading) // A buffer cannot fail.
		fmt.Fprint(w, "key,error,", heading.String())
		for _, r := range results {
			front := display.SheetText(r.Key) + ","
			if r.Err != nil {
				front += display.SheetText(r.Err.Error())
			}
			if len(r.Summary.Rows) == 0 {
				fmt.Fprintln(w, front+strings.Repeat(",", 1+strings.Count(heading.String(), ",")))
			}
			for _, row := range r.Summary.Rows {
				line.Reset()
				_ = diagnostics.Summary{Rows: []diagnostics.Row{row}}.WriteCSV(&line)
				fmt.Fprintf(w, "%s,%s", front, line.Bytes()[heading.Len():])
			}
		}
		return nil
	})
}
