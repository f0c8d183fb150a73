package cli

import (
	"io"
	"math"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/report"
)

func newReport() *cobra.Command {
	var out destination
	var options report.Options
	cmd := &cobra.Command{
		Use:   "report FIT...",
		Short: "Write the findings, estimates and plots of a fit as one HTML file",
		Long: `Write the findings, estimates and plots of a fit as one HTML file, which loads nothing.
That of a regression leads with the data: the fit over the points, a predictive check, residuals, R² and LOO.
FIT is a store, a Zarr folder from ArviZ, or one CmdStan CSV file for each chain.`,
		Example: `  kurumi report fit.zarr
  kurumi report output_*.csv --title 'Eight schools' --out schools.html`,
		Args: Arguments(1, math.MaxInt, drawsArguments),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := checkInterval(options.Interval); err != nil {
				return err
			}
			f, err := openDraws(paths)
			if err != nil {
				return err
			}
			if out.path == "" {
				out.path = withoutExtension(paths[0]) + ".html"
			}
			if options.Title == "" {
				options.Title = filepath.Base(withoutExtension(paths[0]))
			}
			if r, ok := f.about.(regression); ok {
				options.Regression = r.Fit
			} else {
				options.Description = describe(f.about)
			}
			if err := out.write(cmd, func(w io.Writer) error { return report.WriteContext(cmd.Context(), w, f.draws, options) }); err != nil {
				return err
			}
			if out.path != "-" {
				cmd.PrintErrln("Wrote", out.path)
			}
			return f.check()
		},
	}
	out.addTo(cmd, "`file` to write (default: FIT with .html as its extension)")
	cmd.Flags().StringVar(&options.Title, "title", "", "`text` that heads the page")
	addInterval(cmd, &options.Interval)
	return cmd
}

func withoutExtension(path string) string {
	path = filepath.Clean(path)
	return strings.TrimSuffix(path, filepath.Ext(path))
}
