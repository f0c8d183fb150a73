// Package draws has what the packages that read and write draws share.
package draws

import (
	"math"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// IsNil reports whether d is nil, or is a nil pointer.
func IsNil(d trace.Draws) bool {
	v := reflect.ValueOf(d)
	return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()
}

// OrEmpty returns d, or draws with no chains if it is nil.
func OrEmpty(d trace.Draws) trace.Draws {
	if IsNil(d) {
		return new(trace.Trace)
	}
	return d
}

// Divergent returns the places of the divergent draws, counted chain after chain.
func Divergent(d trace.Source) (places []int, err error) {
	if !d.HasStats() {
		return nil, nil
	}
	start := 0
	for chain, length := range d.Lengths() {
		stats, err := d.Stats(chain)
		if err != nil {
			return nil, err
		}
		for i, s := range stats {
			if s.Divergent {
				places = append(places, start+i)
			}
		}
		start += length
	}
	return places, nil
}

// Unwrap moves each angle by whole turns to within π of their circular mean, and
// returns that mean, which is from −π to π. Figures of the result have no seam at
// ±π. Angles among which one is not finite stay as they are, and give NaN.
func Unwrap(angles []float64) (mean float64) {
	if !vec.AllFinite(angles) {
		return math.NaN()
	}
	mean = stat.CircularMean(angles, nil)
	for i, angle := range angles {
		angles[i] += 2 * math.Pi * math.Round((mean-angle)/(2*math.Pi))
	}
	return mean
}

// ColumnMajor lists the elements of a valid variable in the order that Stan, R and Fortran
// keep them: with the first index changing fastest.
func ColumnMajor(v trace.Variable) []int {
	if v.Size() == 0 {
		return nil
	}
	order, step := make([]int, 1, v.Size()), v.Size()
	for _, d := range v.Dims {
		step /= d.Size
		inner := len(order)
		for at := 1; at < d.Size; at++ {
			for _, element := range order[:inner] {
				order = append(order, element+at*step)
			}
		}
	}
	return order
}

// IsInteger reports whether v is a whole number, and small enough that its neighbours are floats too.
func IsInteger(v float64) bool { return v == math.Trunc(v) && math.Abs(v) <= 1<<53 }

// AreIntegers reports whether [IsInteger] holds of every value.
func AreIntegers(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return !IsInteger(v) })
}
