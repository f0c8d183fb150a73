package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/mcmc"
)

func newResume() *cobra.Command {
	var result resultFlags
	var asked mcmc.Options
	cmd := &cobra.Command{
		Use:   "resume FIT",
		Short: "Finish a fit that was stopped, or add draws to it",
		Long: `Finish a fit that was interrupted or killed, or add draws to a finished one.
The draws are those of a run that was never stopped.`,
		Example: `  kurumi resume fit.zarr
  kurumi resume fit.zarr --draws 5000
  kurumi resume fit.zarr --target-ess 2000 --time-budget 10m`,
		Args: Arguments(1, 1, "a stored fit"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cmp.Or(checkInterval(result.mass), checkSampler(cmd, asked)); err != nil {
				return err
			}
			f, err := openOwn(args[0])
			if err != nil {
				return err
			}
			options, err := mcmc.OptionsOf(f.store)
			if err != nil {
				return fmt.Errorf("%s cannot be resumed, so fit it again, with --out: %w", args[0], err)
			}
			options.Draws, options.TargetESS = cmp.Or(asked.Draws, options.Draws), cmp.Or(asked.TargetESS, options.TargetESS)
			options.TimeBudget, options.Workers, options.Store = asked.TimeBudget, asked.Workers, asked.Store
			m, err := f.about.model(cmd)
			if err != nil {
				return err
			}
			if made := slices.Max(f.store.Lengths()); asked.Draws > 0 && asked.Draws < made {
				cmd.PrintErrf("--draws is %d, but a chain already has %d, and no draw is ever dropped.\n", asked.Draws, made)
			}
			return sampling{cmd: cmd, model: m, about: f.about, options: options, result: result}.resume(f.store)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().Var((*count)(&asked.Draws), "draws", "`number` of draws that each chain should end with (default: as before)")
	addRunFlags(cmd, &asked)
	cmd.Flags().BoolVar(&asked.Store.MixKernels, "mix-kernels", false, "go on with another kind of processor; the draws are as valid, but not the same")
	result.addTo(cmd)
	return cmd
}
