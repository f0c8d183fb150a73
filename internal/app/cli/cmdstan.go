package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/internal/app/cmdstan"
)

func newCmdStan() *cobra.Command {
	return &cobra.Command{
		Use:   "cmdstan DIR",
		Short: "Write a folder that cmdstanpy, cmdstanr and brms take for CmdStan",
		Long: `Write a folder that cmdstanpy, cmdstanr and brms take for an installation of CmdStan.
They then run Stan programs on Kurumi, and need make but no C++ compiler.
Run it again to bring the folder up to this version of Kurumi.`,
		Example: `  kurumi cmdstan ~/kurumi-cmdstan
  export CMDSTAN=~/kurumi-cmdstan`,
		Args: Arguments(1, 1, "a folder"),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := filepath.Abs(args[0])
			if err == nil {
				err = cmdstan.Install(dir)
			}
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Set CMDSTAN to it, or call set_cmdstan_path(%q) in Python or R.\n", dir, filepath.ToSlash(dir))
			return err
		},
	}
}
