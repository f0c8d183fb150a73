package cmdstan

import (
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
)

// diagnose prints Kurumi's findings about the sampler's output. Like CmdStan's, it fails only if it cannot read that.
func diagnose(args []string, stdout io.Writer) error {
	flags := pflag.NewFlagSet("diagnose", pflag.ContinueOnError)
	if proceed, err := toolFlags(flags, args, stdout); !proceed {
		return err
	}
	fit, err := readFit(flags.Args())
	if err != nil {
		return err
	}
	summary, err := diagnostics.SummarizeStore(fit)
	if err != nil {
		return err
	}
	fmt.Fprint(stdout, "Checking tree depth, divergences, E-BFMI, effective sample size and R-hat, with Kurumi.\n\n")
	ending := "Processing complete, no problems detected."
	for _, finding := range summary.Findings {
		fmt.Fprintf(stdout, "%s\n\n", explainChains(finding.Message))
		if !finding.IsNote() {
			ending = "Processing complete."
		}
	}
	fmt.Fprintln(stdout, ending)
	return nil
}
