package model

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
)

// SiteBySite runs f with no plates joined.
func SiteBySite(f func()) {
	defer func(usual int) { target.MinPlate = usual }(target.MinPlate)
	target.MinPlate = math.MaxInt
	f()
}
