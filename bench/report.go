package main

import (
	"fmt"
	"io"
	"sync"
)

// newTable returns a function that prints a result as a row, under a heading.
func newTable(out io.Writer) func(result) error {
	var heading sync.Once
	return func(r result) error {
		heading.Do(func() {
			fmt.Fprintf(out, "%-21s %12s %9s %8s %6s %10s %12s %13s %10s\n",
				"case", "ESS/core-s", "core-ms", "min ESS", "R-hat", "steps/draw", "ns/gradient", "ESS/gradient", "divergent")
		})
		_, err := fmt.Fprintf(out, "%-21s %12.0f %9.1f %8.0f %6.3f %10.1f %12.0f %13.4f %10.0f\n",
			r.name, r.speed, 1000*r.seconds, r.minESS, r.maxRHat, r.leapfrogs, r.gradientNanoseconds, r.essPerGradient, r.divergences)
		return err
	}
}

// newJSONLines returns a function that prints a result as the peers' scripts do.
func newJSONLines(out io.Writer, detail bool) func(result) error {
	return func(r result) error {
		more := ""
		if detail {
			more = fmt.Sprintf(`, "gradient_nanoseconds": %.4g, "ess_per_gradient": %.4g`, r.gradientNanoseconds, r.essPerGradient)
		}
		_, err := fmt.Fprintf(out, `{"case": %q, "engine": "kurumi", "ess_per_core_second": %.4g, "core_seconds": %.4g, `+
			`"min_ess": %.4g, "max_rhat": %.4g, "leapfrogs_per_draw": %.4g%s}`+"\n",
			r.name, r.speed, r.seconds, r.minESS, r.maxRHat, r.leapfrogs, more)
		return err
	}
}
