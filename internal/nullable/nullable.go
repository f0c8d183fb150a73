// Package nullable carries undefined figures through JSON, which has no NaN.
package nullable

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/kurumi-mcmc/kurumi/internal/vec"
)

// Float is a number that is null in JSON if it is not finite, and is then read as NaN.
type Float float64

// MarshalJSON writes a number or null.
func (f Float) MarshalJSON() ([]byte, error) {
	if !vec.Finite(float64(f)) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(f))
}

// UnmarshalJSON reads a number or null.
func (f *Float) UnmarshalJSON(text []byte) (err error) {
	value := math.NaN()
	if string(text) != "null" {
		value, err = strconv.ParseFloat(string(text), 64)
	}
	*f = Float(value)
	return err
}
