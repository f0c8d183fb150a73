package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/app/jobs"
	"github.com/kurumi-mcmc/kurumi/internal/display"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/stancsv"
)

type exporter func(*cobra.Command, fit, destination) error

func newExport() *cobra.Command {
	var out destination
	export := exporter(exportDraws)
	cmd := &cobra.Command{
		Use:   "export FIT...",
		Short: "Write a fit's draws or summary for another program",
		Long: `Write a fit's draws or summary for another program.
FIT is a store, a Zarr folder from ArviZ, or one CmdStan CSV file for each chain.

Formats:
  draws     CSV with a row for each draw and a column for each parameter
  summary   CSV with a row for each parameter; also for the folder of a fit with --by
  json      the summary, with each chain's figures and each prior's sensitivity
  stan      CmdStan's CSV, as OUT_1.csv, OUT_2.csv and so on
  zarr      a store with what ArviZ's LOO and predictive checks need: the log likelihood
            and a simulation of each row at each draw. Without --out, FIT itself gains them.
            Those of a Stan program are its variables log_lik and, for the data y, y_rep`,
		Example: `  kurumi export fit.zarr > draws.csv
  kurumi export fit.zarr --to summary --out estimates.csv
  kurumi export fit.zarr --to stan --out chain
  kurumi export fit.zarr --to zarr --out arviz.zarr
  kurumi export output_*.csv --to zarr --out stan.zarr`,
		Args: Arguments(1, math.MaxInt, drawsArguments),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 1 && jobs.IsFolder(paths[0]) && cmd.Flag("to").Value.String() == "summary" {
				return exportBatch(cmd, paths[0], out)
			}
			f, err := openDraws(paths)
			if err != nil {
				return err
			}
			return export(cmd, f, out)
		},
	}
	choose(cmd, &export, "to", map[string]exporter{
		"draws": exportDraws, "summary": exportSummary, "json": exportJSON, "stan": exportStan, "zarr": exportZarr,
	}, "`format`: draws, summary, json, stan or zarr (default draws)")
	out.addTo(cmd, "`path` to write (default: standard output)")
	return cmd
}

func exportDraws(cmd *cobra.Command, f fit, out destination) error {
	return out.write(cmd, func(w io.Writer) error {
		cells := []string{".chain", ".draw"}
		for _, v := range f.draws.Variables() {
			for i := range v.Size() {
				cells = append(cells, display.SheetText(v.ElementName(i)))
			}
		}
		fmt.Fprintln(w, strings.Join(cells, ","))
		for chain := range f.draws.Lengths() {
			number := 0
			err := f.draws.EachDraw(chain, func(draw trace.Draw) error {
				cells = cells[:0]
				for _, value := range draw.Values {
					cells = append(cells, display.SheetNumber(value))
				}
				_, err := fmt.Fprintf(w, "%d,%d,%s\n", chain, number, strings.Join(cells, ","))
				number++
				return err
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func exportSummary(cmd *cobra.Command, f fit, out destination) error {
	summary, err := diagnostics.SummarizeStore(f.draws)
	if err != nil {
		return err
	}
	return out.write(cmd, summary.WriteCSV)
}

func exportJSON(cmd *cobra.Command, f fit, out destination) error {
	summary, err := summarize(cmd.Context(), f.draws, f.about, diagnostics.HDIMass)
	if err != nil {
		return err
	}
	return out.write(cmd, func(w io.Writer) error { return writeJSON(w, summary) })
}

func exportStan(cmd *cobra.Command, f fit, out destination) error {
	if out.path == "" || out.path == "-" {
		return errors.New("--to stan writes a file for each chain; give the start of their names with --out")
	}
	paths, err := stancsv.WriteFiles(strings.TrimSuffix(out.path, ".csv"), f.draws)
	if errors.Is(err, os.ErrExist) {
		return fmt.Errorf("%s; chain files are never replaced, so remove them or choose another --out", failure.Message(err, nil))
	}
	if err == nil {
		cmd.PrintErrln("Wrote", strings.Join(paths, ", "))
	}
	return err
}
