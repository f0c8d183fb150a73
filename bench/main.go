// Command bench measures effective draws per core-second on the benchmark suite.
//
//	go run ./bench [-posteriordb DIR] [-seeds N] [-json] [-stan] [CASE...]
//
// Each case runs with default options through the public API, and is checked
// against its reference posterior. The names core, further, centred and unseen
// stand for sets of cases. docs/performance.md gives the protocol.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/kurumi-mcmc/kurumi/bench/suite"
)

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out, notes io.Writer) error {
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	posteriordb := flags.String("posteriordb", "", "a clone of stan-dev/posteriordb; without it, only cases that make their own data run")
	seeds := flags.Int("seeds", 3, fmt.Sprintf("how many seeds to take the medians of; a case whose first takes over %v gets no more", slowFit))
	asJSON := flags.Bool("json", false, "print one JSON line for each case")
	detail := flags.Bool("detail", false, "add the time of a gradient and the ESS per gradient to the JSON")
	asStan := flags.Bool("stan", false, "build each model from its Stan program")
	export := flags.String("export", "", "write each case's data as JSON into this folder, for the peers, and measure nothing")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *seeds < 1 {
		return fmt.Errorf("-seeds is %d; it must be at least 1", *seeds)
	}
	cases, err := suite.Choose(flags.Args())
	if err != nil {
		return err
	}
	report := newTable(out)
	if *asJSON {
		report = newJSONLines(out, *detail)
	}
	var failures []error
	for _, c := range cases {
		data, err := c.Load(*posteriordb)
		if err == nil && *asStan {
			c, err = inStan(c, data)
		}
		switch {
		case errors.Is(err, suite.ErrNeedsPosteriorDB) && flags.NArg() == 0:
			fmt.Fprintln(notes, "skipped", err)
			continue
		case err != nil:
			return err
		case *export != "":
			err = writeJSON(filepath.Join(*export, c.Name+".json"), data)
		default:
			var r result
			r, err = measure(ctx, c, data, *seeds)
			if err == nil {
				err = report(r)
			}
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c.Name, err))
		}
	}
	return errors.Join(failures...)
}

func writeJSON(path string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}
