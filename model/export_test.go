package model

import "math"

// SiteBySite runs f with no plates joined.
func SiteBySite(f func()) {
	defer func(usual int) { minPlate = usual }(minPlate)
	minPlate = math.MaxInt
	f()
}
