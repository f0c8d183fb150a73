// Command conform compares a Stan program and its data with CmdStan.
//
//	go run ./bench/conform [flags] PROGRAM.stan [DATA.json]
//
// It compares the log density up to a constant, the gradient, rejections, and the values that are
// not random, and prints one line. With -speed it also runs both samplers. CmdStan's answers come
// from -replay, or from -exe, or else from a build with the CmdStan in $CMDSTAN.
//
// To add a case to the tests of package stan, write NAME.stan and any NAME.data.json in its testdata, and run
//
//	go run ./bench/conform -test stan/testdata/NAME.stan
//
// The exit code is 1 if Kurumi differs or refuses, and 2 if the comparison could not be made.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/kurumi-mcmc/kurumi/internal/testing/conform"
)

var errDisagree = errors.New("the engines disagree")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if errors.Is(err, errDisagree) {
		os.Exit(1)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "conform:", err)
		os.Exit(2)
	}
}

type options struct {
	conform.Case
	executable, record, replay string
	points                     int
	seed                       uint64
	speed                      bool
}

func parse(args []string) (o options, err error) {
	flags := flag.NewFlagSet("conform", flag.ExitOnError)
	flags.StringVar(&o.executable, "exe", "", "CmdStan's executable of the program (default: build it with $CMDSTAN)")
	flags.StringVar(&o.record, "record", "", "write CmdStan's answers to this file")
	flags.StringVar(&o.replay, "replay", "", "read CmdStan's answers from this file, and do not run it")
	test := flags.Bool("test", false, "take the data from NAME.data.json, if there is one, and record to NAME.cmdstan.json")
	flags.BoolVar(&o.speed, "speed", false, "also compare the samplers: ESS per core-second, means and sds")
	flags.IntVar(&o.points, "points", 5, "how many points to compare at")
	flags.Uint64Var(&o.seed, "seed", 1, "the seed of the points and of both samplers")
	flags.Float64Var(&o.Tolerance, "tolerance", 0, "the largest relative difference (default 1e-8, or 1e-4 if the program calls a solver)")
	flags.Func("include", "a `folder` to include from, beside the program's own; may be repeated", func(folder string) error {
		o.Includes = append(o.Includes, folder)
		return nil
	})
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if flags.NArg() < 1 || flags.NArg() > 2 || *test && flags.NArg() > 1 {
		return o, errors.New("give flags, then PROGRAM.stan, and without -test any DATA.json")
	}
	if o.points < 2 {
		return o, fmt.Errorf("-points is %d; a density that is known up to a constant needs at least 2", o.points)
	}
	o.Program, o.Data = flags.Arg(0), flags.Arg(1)
	if *test {
		o.Data, o.record = conform.Beside(o.Program)
	}
	return o, nil
}

func run(ctx context.Context, args []string, out io.Writer) error {
	o, err := parse(args)
	if err != nil {
		return err
	}
	answers, err := o.answers(ctx)
	if err != nil {
		return err
	}
	if o.record != "" {
		if err := answers.WriteFile(o.record); err != nil {
			return err
		}
	}
	outcome := o.Compare(answers)
	fmt.Fprintln(out, outcome)
	switch {
	case outcome.Verdict == conform.Differs, outcome.Verdict == conform.Refused:
		return errDisagree
	case o.speed && outcome.Verdict == conform.Match:
		return o.compareSamplers(ctx, answers.Fit, out)
	}
	return nil
}

func (o options) answers(ctx context.Context) (*conform.Answers, error) {
	if o.replay != "" {
		return conform.ReadAnswers(o.replay)
	}
	peer := conform.CmdStan{Executable: o.executable, Data: o.Data, Seed: o.seed}
	if peer.Executable == "" {
		home := os.Getenv("CMDSTAN")
		if home == "" {
			return nil, errors.New("give -exe or -replay, or set CMDSTAN to CmdStan's folder")
		}
		folder, err := os.MkdirTemp("", "conform")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(folder)
		peer.Executable, err = conform.Build(ctx, home, o.Program, o.Includes, folder)
		if failed, ok := errors.AsType[conform.Failure](err); ok {
			return &conform.Answers{Failure: string(failed)}, nil
		}
		if err != nil {
			return nil, err
		}
	}
	answers, err := peer.Record(ctx, o.points)
	if err != nil || !o.speed || answers.Failure != "" {
		return answers, err
	}
	parameters, err := o.Parameters()
	if err != nil {
		return nil, err
	}
	answers.Fit, err = peer.Sample(ctx, parameters)
	return answers, err
}
