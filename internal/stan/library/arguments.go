package library

import (
	"math"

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
