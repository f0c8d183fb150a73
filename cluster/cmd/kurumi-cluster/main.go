// Kurumi-cluster runs the batches of kurumi fit and kurumi sample on Temporal workers, and is such a worker.
//
//	kurumi-cluster worker
//	kurumi-cluster fit sales.csv 'sold ~ price' --by store --out fits
//
// Run kurumi-cluster help for its commands, or read docs/cluster.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"go.temporal.io/api/serviceerror"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/cluster"
	"github.com/kurumi-mcmc/kurumi/internal/app/cli"
)

func main() { cli.Main(newRoot()) }

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "kurumi-cluster",
		Short: "Fit a regression or a Stan program to many data sets, on many machines",
		Long: `Kurumi-cluster runs kurumi fit --by, and kurumi sample of many data sets, on Temporal workers.
The results are the same. Every worker must have the --out folder at the same path.
The kurumi command reads the fits.

Temporal is found as its own tools find it: by these flags, then by TEMPORAL_ADDRESS and the
like, then by the profile in temporal.toml, and otherwise at localhost:7233.`,
	}
	addConnectionFlags(root)
	fit := cli.NewFit(run)
	fit.Short = "Fit a regression to each group of a table, on the workers"
	fit.Example = `  kurumi-cluster fit sales.csv 'sold ~ price' --by store --out /shared/fits`
	sample := cli.NewSample(run)
	sample.Short = "Fit a Stan program to each of many data sets, on the workers"
	sample.Example = `  kurumi-cluster sample model.stan stores/ --out /shared/fits`
	root.AddCommand(fit, sample, &cobra.Command{
		Use: "worker", Short: "Fit formulas and Stan programs on every core, until stopped", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return connected(ctx, func(c *cluster.Cluster) error { return c.ServeFormulas(ctx) })
		},
	}, aboutBatch("status", "Say how far a batch has come", func(cmd *cobra.Command, c *cluster.Cluster, dir string) error {
		status, err := c.Status(cmd.Context(), dir)
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), status)
		}
		return err
	}), aboutBatch("wait", "Wait for a batch to end, and list any fits that failed", func(cmd *cobra.Command, c *cluster.Cluster, dir string) error {
		_, err := c.Wait(cmd.Context(), dir, nil)
		return err
	}), aboutBatch("cancel", "Stop a batch, and keep what it has done", func(cmd *cobra.Command, c *cluster.Cluster, dir string) error {
		return c.Cancel(cmd.Context(), dir)
	}))
	return root
}

func aboutBatch(name, short string, do func(*cobra.Command, *cluster.Cluster, string) error) *cobra.Command {
	return &cobra.Command{
		Use: name + " FOLDER", Short: short, Args: cli.Arguments(1, 1, "the folder of a batch"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return connected(cmd.Context(), func(c *cluster.Cluster) error { return do(cmd, c, args[0]) })
		},
	}
}

func run(ctx context.Context, m cli.BatchModel, sets iter.Seq2[string, batch.Data], dir string, options batch.Options) (results []batch.Result, err error) {
	model := cluster.Formula(m.Formula, m.Options)
	if m.Program != nil {
		model = cluster.Stan(m.Program)
	}
	err = connected(ctx, func(c *cluster.Cluster) error {
		results, err = c.Run(ctx, model, sets, dir, options)
		return err
	})
	return results, err
}

// connected marks what goes wrong with Temporal or the workers, for the exit code.
func connected(ctx context.Context, do func(*cluster.Cluster) error) error {
	c, err := cluster.Dial(ctx)
	if err == nil {
		defer c.Close()
		err = do(c)
	}
	if _, ofServer := errors.AsType[serviceerror.ServiceError](err); c == nil || ofServer || errors.Is(err, cluster.ErrWorkers) {
		return fmt.Errorf("%w%.0w", err, cli.ErrSystem)
	}
	return err
}
