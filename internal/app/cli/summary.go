package cli

import (
	"cmp"
	"math"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/internal/app/jobs"
)

func newSummary() *cobra.Command {
	var result resultFlags
	cmd := &cobra.Command{
		Use:   "summary FIT...",
		Short: "Print the estimates and findings of a stored fit",
		Long: `Print the estimates and findings of a stored fit, even while it is running.
FIT is a store, the folder of a fit with --by, a Zarr folder from ArviZ, or one CmdStan CSV
file for each chain.`,
		Example: `  kurumi summary fit.zarr
  kurumi summary output_*.csv --json`,
		Args: Arguments(1, math.MaxInt, drawsArguments),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := checkInterval(result.mass); err != nil {
				return err
			}
			if len(paths) == 1 && jobs.IsFolder(paths[0]) {
				results, err := batch.Read(paths[0])
				if err := result.review(cmd.Context(), results); err != nil {
					return err
				}
				return result.printBatch(cmd, results, err)
			}
			f, err := openDraws(paths)
			if err != nil {
				return err
			}
			summary, err := summarize(cmd.Context(), f.draws, f.about, result.mass)
			if err != nil {
				return err
			}
			return cmp.Or(result.print(cmd, f.about, summary), f.check())
		},
	}
	result.addTo(cmd)
	return cmd
}
