package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/table"
)

// A Runner runs a batch of a formula, as [batch.Run] does.
type Runner func(ctx context.Context, text string, model formula.Options, sets iter.Seq2[string, batch.Data], dir string, options batch.Options) ([]batch.Result, error)

func runHere(ctx context.Context, text string, model formula.Options, sets iter.Seq2[string, batch.Data], dir string, options batch.Options) ([]batch.Result, error) {
	return batch.Run(ctx, batch.Formula(text, model), sets, dir, options)
}

// batchFlags ask for a fit to each group of rows.
type batchFlags struct {
	by            []string
	summariesOnly bool
	remote        Runner
}

func (b *batchFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&b.by, "by", nil, "fit the rows of each label in this `column` on their own; may be repeated")
	cmd.Flags().BoolVar(&b.summariesOnly, "summaries-only", false, "with --by, keep no draws in --out")
}

func (b batchFlags) check(out destination) error {
	switch {
	case b.remote != nil && (len(b.by) == 0 || out.path == ""):
		return errors.New("give --by, and with --out a folder that every worker has")
	case b.summariesOnly && len(b.by) == 0:
		return errors.New("--summaries-only is for a fit with --by")
	}
	return nil
}

// fitEach fits each group of rows. Without --out the results go to a temporary folder,
// which is kept only if the batch is interrupted.
func (flags fitFlags) fitEach(cmd *cobra.Command, data *table.Table, text string) (err error) {
	sets, err := flags.split(cmd, data, text)
	if err != nil {
		return err
	}
	dir, again := flags.out.path, "give the same command again"
	options := batch.Options{Sampler: flags.sampler, SummariesOnly: flags.batch.summariesOnly || dir == "", Overwrite: flags.out.overwrite}
	if dir == "" {
		if dir, err = os.MkdirTemp("", "kurumi-"); err != nil {
			return err
		}
		again = "give the same command with --summaries-only --out " + shellWord(dir)
	}

	run, signals := runHere, stopSignals
	if flags.batch.remote != nil { // Workers go on when the terminal closes.
		run, signals = flags.batch.remote, []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	ctx, stop := untilSignal(cmd.Context(), signals)
	defer stop()
	erase := func() {}
	if isTerminal(cmd.ErrOrStderr()) {
		options.Progress, erase = showBatchProgress(cmd.ErrOrStderr())
	}
	results, err := run(ctx, text, flags.model, sets, dir, options)
	erase()
	if errors.Is(err, context.Canceled) && !errors.Is(err, ErrSystem) {
		return fmt.Errorf("%w; the fits that are finished are kept\nTo see them:  kurumi summary %s\nTo go on:     %s", errInterrupted, shellWord(dir), again)
	}
	if stop(); flags.out.path == "" {
		_ = os.RemoveAll(dir) // before printing, since a closed pipe ends the process
	}
	return flags.result.printBatch(cmd, results, err)
}

// split makes the data sets. A mistake in the formula is reported once, not for each.
func (flags fitFlags) split(cmd *cobra.Command, data *table.Table, text string) (iter.Seq2[string, batch.Data], error) {
	if flags.table.dropMissing {
		complete, err := data.DropMissing(flags.batch.by...)
		if err != nil {
			return nil, err
		}
		if dropped := data.Len() - complete.Len(); dropped > 0 {
			cmd.PrintErrf("Left out %d of %d rows that have no label to split by.\n", dropped, data.Len())
		}
		data = complete
	}
	sets, err := batch.By(data, flags.batch.by...)
	if err != nil {
		return nil, err
	}
	for _, name := range flags.batch.by {
		column, _ := data.Column(name) // By has found it.
		if err := column.CheckLabels(); err != nil {
			cmd.PrintErrln(printable("Check " + err.Error() + "."))
		}
	}
	var mistake error
	for _, set := range sets {
		_, err := formula.Build(set.Table, text, flags.model)
		if mistake = cmp.Or(mistake, err); err == nil || err.Error() != mistake.Error() {
			return sets, nil
		}
	}
	if errors.Is(mistake, table.ErrNoColumn) {
		if _, err := formula.Build(data, text, flags.model); !errors.Is(err, table.ErrNoColumn) {
			return nil, errors.New("the formula uses a column of --by, which is the same in all the rows of a fit; take it out of one of them")
		}
	}
	return nil, cmp.Or(mistake, errors.New("the table has no rows"))
}
