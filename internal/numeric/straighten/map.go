// Package straighten changes a density's coordinates for ones that are nearer normal, where no linear
// map can: it bends skewed coordinates by a power transform, and shears curved ridges straight.
package straighten

import (
	"errors"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A Map leads from straightened coordinates to a density's own, by its bends and then its ridge.
// Its zero value changes none. It is for one goroutine at a time.
type Map struct {
	bends []bend // in the order of their coordinates
	ridge ridge

	bending bending
	values  []float64 // of the bends' coordinates
}

// A Density returns the log density at a position, and fills in its gradient.
type Density = func(position, gradient []float64) float64

// IsIdentity reports whether the map changes no coordinate.
func (m *Map) IsIdentity() bool { return len(m.bends)+len(m.ridge.followers) == 0 }

// Forward changes a position to the density's own coordinates, and returns the log of the Jacobian.
func (m *Map) Forward(position []float64) (logJacobian float64) {
	logJacobian = m.bending.forward(m.bends, m.read(position))
	m.write(position)
	m.ridge.shift(position, 1)
	return logJacobian
}

func (m *Map) read(position []float64) []float64 {
	if len(m.values) != len(m.bends) {
		m.values = vec.Aligned(len(m.bends))
	}
	for k := range m.bends {
		m.values[k] = position[m.bends[k].coordinate]
	}
	return m.values
}

func (m *Map) write(position []float64) {
	for k := range m.bends {
		position[m.bends[k].coordinate] = m.values[k]
	}
}

// Backward changes the gradient at the last Forward's result to that of the straightened density.
func (m *Map) Backward(gradient []float64) {
	m.ridge.pull(gradient, 1)
	for k := range m.bends {
		i := m.bends[k].coordinate
		gradient[i] = m.bending.byV(k, gradient[i])
	}
}

// Inverse undoes Forward.
func (m *Map) Inverse(position []float64) {
	m.ridge.shift(position, -1)
	m.bending.inverse(m.bends, m.read(position))
	m.write(position)
}

// toOwn is Forward for a position together with the straightened density's gradient.
func (m *Map) toOwn(position, gradient []float64) (logJacobian float64) {
	logJacobian = m.Forward(position)
	for k, b := range m.bends {
		gradient[b.coordinate] = m.bending.byY(k, gradient[b.coordinate])
	}
	m.ridge.pull(gradient, -1)
	return logJacobian
}

// fromOwn undoes toOwn.
func (m *Map) fromOwn(position, gradient []float64) {
	m.Inverse(position)
	m.Backward(gradient)
}

// own returns the density in its own coordinates, given the straightened one.
func (m *Map) own(straightened Density) Density {
	return func(position, gradient []float64) float64 {
		position = slices.Clone(position)
		m.Inverse(position)
		logDensity := straightened(position, gradient)
		return logDensity - m.toOwn(position, gradient)
	}
}

const settingsPerBend = 4

// Settings returns the map as numbers. Those of a ridge come last, and begin with a negative one.
func (m *Map) Settings() (settings []float64) {
	for _, b := range m.bends {
		settings = append(settings, float64(b.coordinate), b.centre, b.width, b.lambda)
	}
	return append(settings, m.ridge.settings()...)
}

var errSettings = errors.New("the settings that straighten the coordinates are out of range")

// Restore is the inverse of Settings, for positions of so many coordinates.
func Restore(settings []float64, dim int) (m Map, err error) {
	if !vec.AllFinite(settings) {
		return Map{}, errSettings
	}
	previous := -1
	for s := settings; len(s) > 0; s = s[settingsPerBend:] {
		if s[0] < 0 {
			m.ridge, err = restoreRidge(s, dim)
			return m, err
		}
		if len(s) < settingsPerBend || s[0] < float64(previous+1) || s[0] >= float64(dim) || s[2] <= 0 || math.Abs(s[3]) > mostLambda {
			return Map{}, errSettings
		}
		previous = int(s[0])
		m.bends = append(m.bends, bend{coordinate: previous, centre: s[1], width: s[2], lambda: s[3]})
	}
	return m, nil
}
