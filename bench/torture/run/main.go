// Command run fits the torture suite with default options, and counts the fits
// that are silent and wrong.
//
//	go run ./bench/torture/run [-seeds N] [-json] [-peer FILE] [TARGET or KIND or SET...]
//
// bench/peers/torture.sh sets NumPyro's counts beside them.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/kurumi-mcmc/kurumi/bench/torture"
)

func main() {
	err := run(context.Background(), os.Args[1:], os.Stdin, os.Stdout)
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "torture:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, in io.Reader, out io.Writer) error {
	flags := flag.NewFlagSet("torture", flag.ContinueOnError)
	var p plan
	flags.UintVar(&p.seeds, "seeds", 20, "fits of each target")
	flags.UintVar(&p.costlySeeds, "costly", 5, "the most fits of a costly target")
	flags.Uint64Var(&p.first, "first", 1, "the first seed")
	asJSON := flags.Bool("json", false, "print a JSON line for each fit, in place of the table")
	saved := flags.String("from", "", "fit nothing, and print the table of a `file` that -json wrote")
	peer := flags.String("peer", "", "compare with a `file` that -judge or -json wrote")
	export := flags.Bool("export", false, "fit nothing, and describe each target to a peer as a JSON line")
	judge := flags.Bool("judge", false, "fit nothing, and print a JSON line for each of a peer's fits on standard input")
	if err := flags.Parse(args); err != nil {
		return err
	}
	targets, err := torture.Choose(flags.Args()...)
	if err != nil {
		return err
	}
	lines := json.NewEncoder(out)
	lines.SetEscapeHTML(false)
	switch {
	case *export:
		return describe(targets, p, lines)
	case *judge:
		return judgePeer(bufio.NewReader(in), lines)
	case *asJSON:
		return p.fit(ctx, targets, func(r torture.Result) error { return lines.Encode(r) })
	}
	theirs, err := load(*peer)
	if err != nil {
		return err
	}
	ours, err := load(*saved)
	if err == nil && *saved == "" {
		err = p.fit(ctx, targets, ours.add)
	}
	if err != nil {
		return err
	}
	return report(out, targets, ours, theirs)
}

func describe(targets []torture.Target, p plan, lines *json.Encoder) error {
	for _, t := range targets {
		d, err := t.Describe()
		if err != nil {
			return err
		}
		err = lines.Encode(struct {
			torture.Description
			Seeds []uint64 `json:"seeds"`
		}{d, p.seedsOf(t)})
		if err != nil {
			return err
		}
	}
	return nil
}

func judgePeer(in *bufio.Reader, lines *json.Encoder) error {
	for {
		r, err := torture.ReadPeer(in)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = lines.Encode(r)
		}
		if err != nil {
			return err
		}
	}
}
