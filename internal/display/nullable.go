package display

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// NullableFloat is a number that is null in JSON if it is not finite, and is then read as NaN.
type NullableFloat float64

// MarshalJSON writes a number or null.
func (f NullableFloat) MarshalJSON() ([]byte, error) {
	if !vec.Finite(float64(f)) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(f))
}

// UnmarshalJSON reads a number or null.
func (f *NullableFloat) UnmarshalJSON(text []byte) (err error) {
	value := math.NaN()
	if string(text) != "null" {
		value, err = strconv.ParseFloat(string(text), 64)
	}
	*f = NullableFloat(value)
	return err
}

// NullableFloats returns a copy of values, which is never nil.
func NullableFloats(values []float64) []NullableFloat {
	copied := make([]NullableFloat, len(values))
	for i, v := range values {
		copied[i] = NullableFloat(v)
	}
	return copied
}
