// Kurumi fits Bayesian regressions from a table and a formula, and checks them.
//
//	kurumi fit data.csv 'y ~ x'
//
// Run kurumi help for its commands, or read docs/command.md.
package main

import (
	"context"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

func main() {
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run carries out one command line and returns the exit code.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot()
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

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "kurumi",
		Short: "Bayesian regression from a table and a formula",
		Long: `Kurumi fits a Bayesian regression to a table, and says whether to trust the answer.

Exit codes: 0 success, 1 a failure of the system, 2 bad input, 3 an unreliable fit, 130 interrupted.`,
		Example: `  kurumi fit data.csv 'y ~ x'
  kurumi fit sales.csv 'sold ~ log(price) + (1 | store)' --family negbinomial --out fit.zarr
  kurumi predict fit.zarr new.csv
  kurumi report fit.zarr`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("kurumi {{.Version}}\n")
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 100 "))
	root.SetFlagErrorFunc(explainFlag)
	root.AddCommand(newFit(), newSummary(), newPredict(), newCompare(), newReport(), newResume(), newExport())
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
