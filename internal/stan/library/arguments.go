package library

import (
	"math"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// requireFinite rejects the cells that are known and are not finite.
func requireFinite(name, what string, cells ...value.Cell) {
	for _, c := range cells {
		if value.IsKnown(c) && (math.IsNaN(c) || math.IsInf(c, 0)) {
			value.Reject("%s: %s is %v, but must be finite", name, what, c)
		}
	}
}

// requirePositive rejects the cells that are known and are not positive.
func requirePositive(name, what string, cells ...value.Cell) {
	for _, c := range cells {
		if value.IsKnown(c) && !(c > 0) {
			value.Reject("%s: %s is %v, but must be positive", name, what, c)
		}
	}
}

// checksDomain reports whether Stan rejects the arguments for which an elementwise function has no value. The others give NaN.
func checksDomain(name string) bool {
	const names = " log1p log1m acosh atanh inv_Phi std_normal_qf std_normal_log_qf inv_erfc lambert_w0 lambert_wm1 tgamma" +
		" lbeta lchoose choose gamma_p gamma_q inc_beta inv_inc_beta log_mix" +
		" rising_factorial falling_factorial log_rising_factorial log_falling_factorial" +
		" bessel_second_kind modified_bessel_second_kind log_modified_bessel_first_kind "
	return strings.Contains(names, " "+name+" ") || strings.HasPrefix(name, "hypergeometric_") || strings.HasSuffix(name, "constrain")
}

// rejectingNaN returns a result, unless it has a NaN that none of the arguments had.
func rejectingNaN(name string, result value.Value, args []value.Value) value.Value {
	if hasKnownNaN(result) && !slices.ContainsFunc(args, hasKnownNaN) {
		value.Reject("%s: an argument is outside its domain", name)
	}
	return result
}
