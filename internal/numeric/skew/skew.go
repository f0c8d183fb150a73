// Package skew changes skewed coordinates of a density for ones that are nearer normal, by the
// power transform of Yeo and Johnson (2000).
//
// The log of a scale has an exponential tail on one side and a steep wall on the other. No
// metric suits both, so a sampler would spend several steps on each draw. With t = (y − m)/s,
// such a coordinate y becomes m + s·u, where
//
//	u = ((1 + t)^(1+λ) − 1)/(1 + λ)      for t ≥ 0
//	u = −((1 − t)^(1−λ) − 1)/(1 − λ)     for t < 0
//
// λ = 0 changes nothing, and λ = 1/2 makes an exponential left tail normal.
package skew

import (
	"errors"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A Map leads from straightened coordinates to a density's own. Its zero value changes none.
// It is for one goroutine at a time.
type Map struct {
	bends []bend // in the order of their coordinates
}

// A bend is the transform of one coordinate.
type bend struct {
	coordinate            int
	centre, width, lambda float64
	// These are dy/dv and the derivative of its log, at the last Forward.
	slope, curvature float64
}

// mostLambda keeps either tail from being squeezed more than an exponential one needs.
const mostLambda = 0.5

// side returns the sign of a distance from the centre, and the power on that side.
func (b *bend) side(distance float64) (sign, power float64) {
	sign = math.Copysign(1, distance)
	return sign, 1 + sign*b.lambda
}

// forward returns y for a straightened coordinate v, and log dy/dv.
func (b *bend) forward(v float64) (y, logSlope float64) {
	sign, power := b.side(v - b.centre)
	base := 1 + power*math.Abs(v-b.centre)/b.width
	log := vec.ScalarLog(base)
	raised := vec.ScalarExp(log / power)
	b.slope = raised / base
	b.curvature = -b.lambda / (base * b.width)
	return b.centre + sign*b.width*(raised-1), log/power - log
}

// inverse returns v for y, and turns a derivative of the log density by y into one by v.
func (b *bend) inverse(y, byY float64) (v, byV float64) {
	sign, power := b.side(y - b.centre)
	raised := 1 + math.Abs(y-b.centre)/b.width
	base := vec.ScalarExp(power * vec.ScalarLog(raised))
	return b.centre + sign*b.width*(base-1)/power, (byY*raised - b.lambda/b.width) / base
}

// IsIdentity reports whether the map changes no coordinate.
func (m *Map) IsIdentity() bool { return len(m.bends) == 0 }

// Forward changes a position to the density's own coordinates, and returns the log of the Jacobian.
func (m *Map) Forward(position []float64) (logJacobian float64) {
	for k := range m.bends {
		b := &m.bends[k]
		y, logSlope := b.forward(position[b.coordinate])
		position[b.coordinate] = y
		logJacobian += logSlope
	}
	return logJacobian
}

// Backward changes the gradient at the last Forward's result to that of the straightened density.
func (m *Map) Backward(gradient []float64) {
	for k := range m.bends {
		b := &m.bends[k]
		gradient[b.coordinate] = gradient[b.coordinate]*b.slope + b.curvature
	}
}

// Inverse undoes Forward.
func (m *Map) Inverse(position []float64) {
	for k := range m.bends {
		b := &m.bends[k]
		position[b.coordinate], _ = b.inverse(position[b.coordinate], 0)
	}
}

const settingsPerBend = 4

// Settings returns the map as numbers.
func (m *Map) Settings() (settings []float64) {
	for _, b := range m.bends {
		settings = append(settings, float64(b.coordinate), b.centre, b.width, b.lambda)
	}
	return settings
}

// Restore is the inverse of Settings, for positions of so many coordinates.
func Restore(settings []float64, dim int) (m Map, err error) {
	previous := -1
	for s := range slices.Chunk(settings, settingsPerBend) {
		if len(s) < settingsPerBend || !vec.AllFinite(s) || s[0] < float64(previous+1) || s[0] >= float64(dim) || s[2] <= 0 || math.Abs(s[3]) > mostLambda {
			return Map{}, errors.New("the settings of a power transform are out of range")
		}
		previous = int(s[0])
		m.bends = append(m.bends, bend{coordinate: previous, centre: s[1], width: s[2], lambda: s[3]})
	}
	return m, nil
}
