package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
)

func newCompare() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "compare FIT FIT...",
		Short: "Rank fits by how well they would predict new rows",
		Long: `Rank stored fits by leave-one-out cross-validation (PSIS-LOO), with standard errors and
stacking weights. They must be fits of the same responses, on the same scale.
The fit of a Stan program needs a variable named log_lik, with the log likelihood of each point.`,
		Example: `  kurumi fit data.csv 'y ~ x' --out line.zarr
  kurumi fit data.csv 'y ~ 1' --out flat.zarr
  kurumi compare line.zarr flat.zarr`,
		Args: Arguments(2, math.MaxInt, "two or more stored fits"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			var fits []scored
			for _, path := range paths {
				f, err := openScored(cmd, path)
				if err != nil {
					return err
				}
				fits = append(fits, f)
			}
			if err := checkSameResponses(fits); err != nil {
				return err
			}
			scores := map[string]diagnostics.ELPD{}
			var verdicts []error
			for i, f := range fits {
				name := filepath.Clean(paths[i])
				if _, ok := scores[name]; ok {
					return fmt.Errorf("%s is given twice", name)
				}
				score, _, err := f.loo(cmd.Context())
				if err != nil {
					return fmt.Errorf("%s: %w", name, err)
				}
				scores[name] = score
				if err := f.check(); err != nil {
					verdicts = append(verdicts, fmt.Errorf("%s: %w", name, err))
				}
			}
			comparison, err := diagnostics.Compare(scores)
			if err != nil {
				return err
			}
			comparison.Findings = slices.Insert(comparison.Findings, 0, slices.Concat(mixedLikelihoods(fits), differentData(fits))...)
			return errors.Join(append(verdicts, buffered(cmd.OutOrStdout(), func(w io.Writer) error {
				if asJSON {
					return writeJSON(w, comparison)
				}
				_, err := fmt.Fprintln(w, comparison)
				return err
			}))...)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}
