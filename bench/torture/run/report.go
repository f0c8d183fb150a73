package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/kurumi-mcmc/kurumi/bench/torture"
)

// clearly is the level of the test for being worse on one target.
const clearly = 0.05

const columns = "silent+wrong\tsilent+right\twarned\terror\tgradients\tleast ESS\tdivergences\t"

// report prints a table for each set that has fits, with the peer's columns if there are any.
func report(out io.Writer, targets []torture.Target, ours, theirs results) error {
	var sets []string
	for _, t := range targets {
		if len(ours[t.Name]) > 0 && !slices.Contains(sets, t.Set) {
			sets = append(sets, t.Set)
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, set := range sets {
		fitted := slices.DeleteFunc(slices.Clone(targets), func(t torture.Target) bool { return t.Set != set || len(ours[t.Name]) == 0 })
		if len(theirs) == 0 {
			alone(table, set, fitted, ours)
		} else {
			beside(table, set, fitted, ours, theirs)
		}
	}
	fmt.Fprintln(table, "Gradients, least ESS and divergences are medians over the seeds.")
	return table.Flush()
}

func alone(table io.Writer, set string, targets []torture.Target, ours results) {
	fmt.Fprintf(table, "%s\t%s\n", set, columns)
	var total fits
	for _, t := range targets {
		fmt.Fprintf(table, "%s\t%s\n", t.Name, cells(ours[t.Name]))
		total = append(total, ours[t.Name]...)
	}
	fmt.Fprintf(table, "total of %d fits\t%s\n\n", len(total), cells(total))
}

func beside(table io.Writer, set string, targets []torture.Target, ours, theirs results) {
	fmt.Fprintf(table, "%s\t%speer:\t%s\n", set, columns, columns)
	var ourTotal, theirTotal fits
	var worse []string
	for _, t := range targets {
		our, their := ours[t.Name], theirs[t.Name]
		fmt.Fprintf(table, "%s\t%s|\t%s\n", t.Name, cells(our), cells(their))
		shared := min(len(our), len(their))
		ourTotal, theirTotal = append(ourTotal, our[:shared]...), append(theirTotal, their[:shared]...)
		a, b := our.counts().silentWrong, their.counts().silentWrong
		if p := fisher(a, len(our), b, len(their)); p < clearly {
			worse = append(worse, fmt.Sprintf("\n  %s: %d of %d against %d of %d, p = %.2g", t.Name, a, len(our), b, len(their), p))
		}
	}
	fmt.Fprintf(table, "total of %d fits each\t%s|\t%s\n\n", len(ourTotal), cells(ourTotal), cells(theirTotal))
	fmt.Fprintf(table, "Targets clearly more often silent and wrong than with the peer (one-sided Fisher test, p < %v): %d%s\n\n",
		clearly, len(worse), strings.Join(worse, ""))
}

func cells(f fits) string {
	if len(f) == 0 {
		return strings.Repeat("-\t", strings.Count(columns, "\t"))
	}
	c := f.counts()
	return fmt.Sprintf("%d\t%d\t%d\t%d\t%.0f\t%.0f\t%.0f\t", c.silentWrong, c.silentRight, c.warned, c.failed,
		f.median(func(r torture.Result) float64 { return float64(r.Gradients) }),
		f.median(func(r torture.Result) float64 { return r.LeastESS }),
		f.median(func(r torture.Result) float64 { return float64(r.Divergences) }))
}
