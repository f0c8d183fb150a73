package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"sync"
)

// newTable returns a function that prints a result as a row, under a heading.
func newTable(out io.Writer) func(result) error {
	var heading sync.Once
	return func(r result) error {
		heading.Do(func() {
			fmt.Fprintf(out, "%-21s %12s %9s %8s %6s %10s %12s %13s %10s %5s  %s\n",
				"case", "ESS/core-s", "core-ms", "min ESS", "R-hat", "steps/draw", "ns/gradient", "ESS/gradient", "divergent", "seeds", "verdict")
		})
		_, err := fmt.Fprintf(out, "%-21s %12.1f %9.1f %8.0f %6.3f %10.1f %12.0f %13.4f %10.0f %5d  %s\n",
			r.name, r.speed, 1000*r.seconds, r.minESS, r.maxRHat, r.leapfrogs, r.gradientNanoseconds, r.essPerGradient,
			r.divergences, r.seeds, r.verdict)
		return err
	}
}

// newJSONLines returns a function that prints a result as the peers' scripts do.
func newJSONLines(out io.Writer, detail bool) func(result) error {
	return func(r result) error {
		line := map[string]any{
			"case":                r.name,
			"engine":              "kurumi",
			"verdict":             r.verdict,
			"seeds":               r.seeds,
			"ess_per_core_second": rounded(r.speed),
			"core_seconds":        rounded(r.seconds),
			"min_ess":             rounded(r.minESS),
			"max_rhat":            rounded(r.maxRHat),
			"leapfrogs_per_draw":  rounded(r.leapfrogs),
			"gradients":           r.gradients,
			"divergences":         r.divergences,
		}
		if detail {
			line["gradient_nanoseconds"] = rounded(r.gradientNanoseconds)
			line["ess_per_gradient"] = rounded(r.essPerGradient)
		}
		return json.NewEncoder(out).Encode(line)
	}
}

// rounded returns x to four digits, or nil if JSON cannot hold it, as when a chain is stuck.
func rounded(x float64) any {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return json.Number(fmt.Sprintf("%.4g", x))
}
