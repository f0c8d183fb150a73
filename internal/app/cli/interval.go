package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
)

func addInterval(cmd *cobra.Command, mass *float64) {
	cmd.Flags().Float64Var(mass, "interval", diagnostics.HDIMass, "`share` of the draws inside each interval")
}

func checkInterval(mass float64) error {
	if !(mass > 0 && mass < 1) {
		return fmt.Errorf("--interval is %v; it must lie between 0 and 1, as 0.9 does", mass)
	}
	return nil
}

func describeInterval(mass float64) string {
	return fmt.Sprintf("%.10g%% highest-density intervals", 100*mass)
}
