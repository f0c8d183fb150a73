package conjugate

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// maxColumns keeps the triangular factor under a gigabyte.
const maxColumns = 10_000

// An axis maps a column, or the response, to the scale of the fit: (value - centre)/unit.
type axis struct{ centre, unit float64 }

func (a axis) apply(value float64) float64 { return (value - a.centre) / a.unit }

// A design turns the caller's rows into rows of [X y].
type design struct {
	intercepts int // 0 or 1
	columns    []axis
	response   axis
}

func newDesign(columns int, noIntercept bool) (design, error) {
	d := design{intercepts: 1, response: axis{unit: 1}}
	if noIntercept {
		d.intercepts = 0
	}
	if least := 1 - d.intercepts; columns < least || columns > maxColumns {
		return d, fmt.Errorf("conjugate: x has %d columns; it must have from %d to %d", columns, least, maxColumns)
	}
	d.columns = slices.Repeat([]axis{{unit: 1}}, columns)
	return d, nil
}

// size returns the number of coefficients.
func (d design) size() int { return d.intercepts + len(d.columns) }

// standardize takes every axis from the data.
func (d *design) standardize(x mat.Matrix, y []float64) error {
	column := make([]float64, len(y))
	for j := range d.columns {
		var err error
		if d.columns[j], err = d.axisOf(mat.Col(column, j, x)); err != nil {
			return fmt.Errorf("conjugate: cannot standardise column %d of x: %w", j, err)
		}
	}
	var err error
	if d.response, err = d.axisOf(y); err != nil {
		return fmt.Errorf("conjugate: cannot standardise y: %w", err)
	}
	return nil
}

func (d design) axisOf(values []float64) (axis, error) {
	if len(values) == 0 {
		return axis{}, errors.New("it is empty")
	}
	var a axis
	deviations := slices.Clone(values)
	// Centring would bring in an intercept. The second pass corrects the first one's rounding.
	for range 2 * d.intercepts {
		mean := stat.Mean(deviations, nil)
		floats.AddConst(-mean, deviations)
		a.centre += mean
	}
	a.unit = floats.Norm(deviations, 2) / math.Sqrt(float64(len(values)))
	switch {
	case !vec.Finite(a.unit):
		return a, errors.New("its values are too large")
	case a.unit <= 0x1p-52*math.Abs(a.centre):
		return a, errors.New("it is constant")
	}
	return a, nil
}

// predictors writes the row of X for the caller's row x.
func (d design) predictors(dst, x []float64) {
	dst[0] = 1
	for j, a := range d.columns {
		dst[d.intercepts+j] = a.apply(x[j])
	}
}

// feed adds the data to f, with each row multiplied by weight.
func (d design) feed(f factor, x mat.Matrix, y []float64, weight float64) {
	given, row := make([]float64, len(d.columns)), make([]float64, d.size()+1)
	for i := range y {
		for j := range given {
			given[j] = x.At(i, j)
		}
		d.predictors(row, given)
		row[d.size()] = d.response.apply(y[i])
		floats.Scale(weight, row)
		f.add(row)
	}
}

// restoreChange takes a change of the coefficients to the data's own scale, in place.
func (d design) restoreChange(w []float64) {
	floats.Scale(d.response.unit, w)
	for j, a := range d.columns {
		w[d.intercepts+j] /= a.unit
		if d.intercepts > 0 {
			w[0] -= w[1+j] * a.centre
		}
	}
}

// restore takes coefficients to the data's own scale, in place.
func (d design) restore(w []float64) {
	d.restoreChange(w)
	w[0] += d.response.centre
}

// checkData returns the number of columns of x, or the first thing wrong with the data.
func checkData(x mat.Matrix, y []float64) (int, error) {
	if v := reflect.ValueOf(x); x == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return 0, errors.New("conjugate: x is nil")
	}
	rows, columns := x.Dims()
	if rows != len(y) {
		return 0, fmt.Errorf("conjugate: x has %d rows but y has %d", rows, len(y))
	}
	for i := range y {
		if !vec.Finite(y[i]) {
			return 0, fmt.Errorf("conjugate: y is %v in row %d", y[i], i)
		}
		for j := range columns {
			if !vec.Finite(x.At(i, j)) {
				return 0, fmt.Errorf("conjugate: x is %v in row %d, column %d", x.At(i, j), i, j)
			}
		}
	}
	return columns, nil
}

// checkVector reports whether values has the wanted length and is finite.
func checkVector(name string, values []float64, want int) error {
	if len(values) != want {
		return fmt.Errorf("conjugate: %s has %d values; the fit needs %d", name, len(values), want)
	}
	if j := slices.IndexFunc(values, vec.NotFinite); j >= 0 {
		return fmt.Errorf("conjugate: %s[%d] is %v", name, j, values[j])
	}
	return nil
}
