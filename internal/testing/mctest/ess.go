package mctest

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// LeastESS returns the least bulk or tail ESS of any parameter, and the largest R-hat.
func LeastESS(rows []diagnostics.Row) (ess, rHat float64) {
	ess = math.Inf(1)
	for _, row := range rows {
		// Part of a Cholesky factor is constant.
		if row.Role == trace.Parameter && row.SD != 0 {
			ess = min(ess, row.BulkESS, row.TailESS)
			rHat = max(rHat, row.RHat)
		}
	}
	return ess, rHat
}
