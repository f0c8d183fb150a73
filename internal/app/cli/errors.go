package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kurumi-mcmc/kurumi/internal/display"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

const (
	exitFailure     = 1
	exitBadInput    = 2
	exitUnreliable  = 3
	exitInterrupted = 130 // as a shell reports SIGINT
)

// ErrSystem marks an error as a failure of the system, for the exit code.
var ErrSystem = errors.New("the system failed")

func exitCode(err error) int {
	_, fromSystem := errors.AsType[syscall.Errno](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errInterrupted):
		return exitInterrupted
	case errors.Is(err, ErrSystem):
		return exitFailure
	case errors.Is(err, errBadRows), errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrExist), errors.Is(err, syscall.EISDIR), errors.Is(err, syscall.ENOTDIR):
		return exitBadInput
	case fromSystem, errors.Is(err, store.ErrTakenOver):
		return exitFailure
	case errors.Is(err, mcmc.ErrUnreliable), errors.Is(err, mcmc.ErrImproper), errors.Is(err, mcmc.ErrLowESS):
		return exitUnreliable
	}
	return exitBadInput
}

// remedies name the flag that answers an error, for the commands that have it.
var remedies = []struct {
	cause        error
	flag, advice string
}{
	{table.ErrMarked, "missing", `if it is a label, name the true marks with --missing, or none with --missing ""`},
	{table.ErrTotals, "keep-totals", "to keep it, add --keep-totals"},
	{table.ErrDateOrder, "date-order", "add --date-order dmy or --date-order mdy"},
	{table.ErrOtherSheets, "sheet", "choose one with --sheet"},
	{table.ErrMissing, "drop-missing", "to leave out such rows, add --drop-missing"},
	{table.ErrDecimalMark, "decimal", "keep to one mark, and name it with --decimal point or --decimal comma"},
	{table.ErrEncoding, "encoding", "save the table as CSV in UTF-8, or name its encoding, as in --encoding windows-1252"},
	{table.ErrSpaces, "separator", "to read it so, add --separator space"},
	{table.ErrNotNumber, "missing", "if it marks a missing value, name it with --missing"},
	{mcmc.ErrUnreliable, "warmup", "if the chains mix slowly, try more --draws; a fit retunes itself unless --warmup is given"},
	{fs.ErrExist, "overwrite", "to replace it, add --overwrite"},
	{mcmc.ErrMismatch, "overwrite", "to fit them again, add --overwrite"},
}

// inFlags rewords the advice that is given to Go programs. MaxDraws has no flag, but follows Draws.
var inFlags = map[failure.Advice]string{failure.RaiseMaxDraws: "raise --draws", failure.MixKernels: "resume with --mix-kernels"}

func complain(cmd *cobra.Command, err error) {
	message := strings.TrimSpace(failure.Message(err, inFlags))
	separator := "; "
	if strings.Contains(message, "\n") {
		separator = "\nHint: "
	}
	for _, r := range remedies {
		if errors.Is(err, r.cause) && cmd.Flags().Lookup(r.flag) != nil && (r.flag != "overwrite" || !cmd.Flags().Changed(r.flag)) {
			message += separator + r.advice
		}
	}
	cmd.PrintErrln(cmd.Root().Name()+":", printable(message))
}

func usageError(cmd *cobra.Command, problem string) error {
	return fmt.Errorf("%s\nUsage: %s\nFor examples, run %s --help", problem, cmd.UseLine(), cmd.CommandPath())
}

// Arguments accepts from least to most arguments, which wanted describes.
func Arguments(least, most int, wanted string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return usageError(cmd, fmt.Sprintf("%s takes %s, but was given %q", cmd.Name(), wanted, args))
		}
		return nil
	}
}

func explainFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return usageError(cmd, err.Error())
	}
	var known []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { known = append(known, "--"+f.Name) })
	return usageError(cmd, err.Error()+display.Suggest("--"+unknown.GetSpecifiedName(), known))
}
