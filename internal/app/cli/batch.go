package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/stan"
)

// A BatchModel is a Stan Program or, if that is nil, a Formula with its Options.
type BatchModel struct {
	Program *stan.Program
	Formula string
	Options formula.Options
}

// A Runner runs a batch, as [batch.Run] does.
type Runner func(ctx context.Context, m BatchModel, sets iter.Seq2[string, batch.Data], dir string, options batch.Options) ([]batch.Result, error)

func runHere(ctx context.Context, m BatchModel, sets iter.Seq2[string, batch.Data], dir string, options batch.Options) ([]batch.Result, error) {
	model := batch.Formula(m.Formula, m.Options)
	if m.Program != nil {
		model = batch.Stan(m.Program)
	}
	return batch.Run(ctx, model, sets, dir, options)
}

// fitEach fits each data set. Without --out the results go to a temporary folder,
// which is kept only if the batch is interrupted.
func (flags runFlags) fitEach(cmd *cobra.Command, m BatchModel, sets iter.Seq2[string, batch.Data]) (err error) {
	dir, again := flags.out.path, "give the same command again"
	options := batch.Options{Sampler: flags.sampler, SummariesOnly: flags.summariesOnly, Overwrite: flags.out.overwrite}
	if dir == "" {
		if dir, err = os.MkdirTemp("", "kurumi-"); err != nil {
			return err
		}
		again = "give the same command with --out " + shellWord(dir)
		if flags.result.mass == diagnostics.HDIMass { // Another interval needs the draws.
			options.SummariesOnly = true
			again = "give the same command with --summaries-only --out " + shellWord(dir)
		}
	}

	run, signals := runHere, stopSignals
	if flags.remote != nil { // Workers go on when the terminal closes.
		run, signals = flags.remote, []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	ctx, stop := untilSignal(cmd.Context(), signals)
	defer stop()
	erase := func() {}
	if isTerminal(cmd.ErrOrStderr()) {
		options.Progress, erase = showBatchProgress(cmd.ErrOrStderr())
	}
	results, err := run(ctx, m, sets, dir, options)
	erase()
	if errors.Is(err, context.Canceled) && !errors.Is(err, ErrSystem) {
		return fmt.Errorf("%w; the fits that are finished are kept\nTo see them:  kurumi summary %s\nTo go on:     %s", errInterrupted, shellWord(dir), again)
	}
	stop()
	errReview := flags.result.review(cmd.Context(), results)
	if flags.out.path == "" {
		_ = os.RemoveAll(dir) // before printing, since a closed pipe ends the process
	}
	if errReview != nil {
		return errReview
	}
	return flags.result.printBatch(cmd, results, err)
}
