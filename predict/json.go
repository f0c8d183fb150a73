package predict

import (
	"encoding/json"

	"github.com/kurumi-mcmc/kurumi/internal/display"
)

type figure = display.NullableFloat

// intervalJSON has the keys that the command prints.
type intervalJSON struct {
	Name     string `json:"name"`
	Mean     figure `json:"mean"`
	SD       figure `json:"sd"`
	Low      figure `json:"hdi_low"`
	High     figure `json:"hdi_high"`
	MeanLow  figure `json:"mean_low"`
	MeanHigh figure `json:"mean_high"`
}

// MarshalJSON writes null for each figure that has no finite value.
func (v Interval) MarshalJSON() ([]byte, error) {
	return json.Marshal(intervalJSON{v.Name, figure(v.Mean), figure(v.SD), figure(v.Low), figure(v.High), figure(v.MeanLow), figure(v.MeanHigh)})
}

// UnmarshalJSON reads what [Interval.MarshalJSON] wrote.
func (v *Interval) UnmarshalJSON(text []byte) error {
	var j intervalJSON
	err := json.Unmarshal(text, &j)
	*v = Interval{j.Name, float64(j.Mean), float64(j.SD), float64(j.Low), float64(j.High), float64(j.MeanLow), float64(j.MeanHigh)}
	return err
}
