package cli

import (
	"context"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// Main carries out the process's command line, and exits.
func Main(root *cobra.Command) {
	os.Exit(Run(context.Background(), root, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// Run carries out one command line and returns the exit code.
func Run(ctx context.Context, root *cobra.Command, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root.Version, root.SilenceErrors, root.SilenceUsage = version(), true, true
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 100 | bareSwitches "))
	root.SetFlagErrorFunc(explainFlag)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil {
		complain(cmd, err)
	}
	return exitCode(err)
}

// Kurumi returns the kurumi command.
func Kurumi() *cobra.Command {
	root := &cobra.Command{
		Use:   "kurumi",
		Short: "Bayesian inference from a table and a formula, or from a Stan program",
		Long: `Kurumi fits a Bayesian regression to a table, or a Stan program to its data,
and says whether to trust the answer.

Exit codes: 0 success, 1 a failure of the system, 2 bad input, 3 an unreliable fit, 130 interrupted.`,
		Example: `  kurumi fit data.csv 'y ~ x'
  kurumi fit sales.csv 'sold ~ log(price) + (1 | store)' --family negbinomial --out fit.zarr
  kurumi sample model.stan data.json
  kurumi hypothesis fit.zarr 'log(price) < -1'
  kurumi effects fit.zarr
  kurumi predict fit.zarr new.csv
  kurumi report fit.zarr`,
	}
	root.AddCommand(NewFit(nil), NewSample(nil), newSummary(), newHypothesis(), newEffects(), newPredict(), newLOO(), newCompare(),
		newReport(), newResume(), newExport(), newCmdStan())
	return root
}

func init() { cobra.EnableCommandSorting = false }

func version() string {
	module := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		module = info.Main.Version
	}
	return module + " " + runtime.Version() + " " + runtime.GOOS + "/" + runtime.GOARCH
}
