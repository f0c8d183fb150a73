package cli

import (
	"cmp"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
)

func newLOO() *cobra.Command {
	var flags sheetFlags
	var pointwise bool
	cmd := &cobra.Command{
		Use:   "loo FIT...",
		Short: "Estimate how well one fit would predict new rows",
		Long: `Estimate a fit's leave-one-out cross-validation (PSIS-LOO), and name the rows that sway it too much.
FIT is a store, a Zarr folder from ArviZ, or one CmdStan CSV file for each chain. Unless it is a
regression, it needs a variable named log_lik, or ArviZ's group log_likelihood.
To rank several fits, use compare.`,
		Example: `  kurumi loo fit.zarr
  kurumi loo fit.zarr --pointwise --out points.csv`,
		Args: Arguments(1, math.MaxInt, drawsArguments),
		RunE: func(cmd *cobra.Command, paths []string) error {
			f, err := openScored(cmd, paths...)
			if err != nil {
				return err
			}
			score, points, err := f.loo(cmd.Context())
			if err != nil {
				return err
			}
			if pointwise {
				return cmp.Or(flags.write(cmd, pointSheet(score, points)), f.check())
			}
			return cmp.Or(flags.out.write(cmd, func(w io.Writer) error {
				if flags.json {
					return writeJSON(w, score)
				}
				_, err := fmt.Fprintln(w, score)
				return err
			}), f.check())
		},
	}
	cmd.Flags().BoolVar(&pointwise, "pointwise", false, "give each row's share and Pareto k, as a table on a terminal and otherwise as CSV")
	flags.addTo(cmd)
	return cmd
}

func pointSheet(score diagnostics.ELPD, points draws.Columns) sheet {
	return sheet{
		facts: map[string]any{"findings": score.Findings}, name: "points", count: len(score.Points),
		labels:   []label{{heading: "point", text: points.Name}},
		headings: []string{"elpd", "pareto_k"},
		figures:  func(row int) []float64 { return []float64{score.Points[row], score.ParetoK[row]} },
	}
}
