package diagnostics

import (
	"encoding/json"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/display"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
	"github.com/kurumi-mcmc/kurumi/trace"
)

type figure = display.NullableFloat

// role is a [trace.Role] by its name.
type role trace.Role

func (r role) MarshalText() ([]byte, error) { return []byte(trace.Role(r).String()), nil }

func (r *role) UnmarshalText(text []byte) error {
	for _, known := range []trace.Role{trace.Parameter, trace.Derived, trace.Simulated} {
		if *r = role(known); known.String() == string(text) {
			return nil
		}
	}
	return failure.Errorf("diagnostics", "there is no role %q", text)
}

func reason(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func undefinedFor(reason string) error {
	if reason == "" {
		return nil
	}
	return mixing.UndefinedError(reason)
}

type rowJSON struct {
	Name      string `json:"name"`
	Role      role   `json:"role"`
	Angle     bool   `json:"angle,omitempty"`
	Mean      figure `json:"mean"`
	SD        figure `json:"sd"`
	HDILow    figure `json:"hdi_low"`
	HDIHigh   figure `json:"hdi_high"`
	MCSEMean  figure `json:"mcse_mean"`
	MCSESD    figure `json:"mcse_sd"`
	BulkESS   figure `json:"ess_bulk"`
	TailESS   figure `json:"ess_tail"`
	RHat      figure `json:"r_hat"`
	Undefined string `json:"undefined,omitempty"`
}

// MarshalJSON writes null for each figure that has no finite value, with the
// reason under "undefined".
func (r Row) MarshalJSON() ([]byte, error) {
	return json.Marshal(&rowJSON{
		r.Name, role(r.Role), r.Angle, figure(r.Mean), figure(r.SD), figure(r.HDILow), figure(r.HDIHigh),
		figure(r.MCSEMean), figure(r.MCSESD), figure(r.BulkESS), figure(r.TailESS), figure(r.RHat), reason(r.Undefined),
	})
}

// UnmarshalJSON reads what [Row.MarshalJSON] wrote.
func (r *Row) UnmarshalJSON(text []byte) error {
	var j rowJSON
	err := json.Unmarshal(text, &j)
	*r = Row{
		j.Name, trace.Role(j.Role), j.Angle, float64(j.Mean), float64(j.SD), float64(j.HDILow), float64(j.HDIHigh),
		float64(j.MCSEMean), float64(j.MCSESD), float64(j.BulkESS), float64(j.TailESS), float64(j.RHat), undefinedFor(j.Undefined),
	}
	return err
}

type chainJSON struct {
	Draws        int    `json:"draws"`
	Divergences  int    `json:"divergences"`
	MaxDepthHits int    `json:"max_depth_hits"`
	BFMI         figure `json:"e_bfmi"`
	Undefined    string `json:"undefined,omitempty"`
}

// MarshalJSON writes null for an E-BFMI that has no value, with the reason under
// "undefined".
func (c ChainSummary) MarshalJSON() ([]byte, error) {
	return json.Marshal(&chainJSON{c.Draws, c.Divergences, c.MaxDepthHits, figure(c.BFMI), reason(c.Undefined)})
}

// UnmarshalJSON reads what [ChainSummary.MarshalJSON] wrote.
func (c *ChainSummary) UnmarshalJSON(text []byte) error {
	var j chainJSON
	err := json.Unmarshal(text, &j)
	*c = ChainSummary{j.Draws, j.Divergences, j.MaxDepthHits, float64(j.BFMI), undefinedFor(j.Undefined)}
	return err
}

type sensitivityJSON struct {
	Name        string `json:"name"`
	Prior       figure `json:"prior"`
	OwnPrior    figure `json:"own_prior"`
	Likelihood  figure `json:"likelihood"`
	Contraction figure `json:"contraction"`
}

// MarshalJSON writes null for each figure that has no finite value.
func (s Sensitivity) MarshalJSON() ([]byte, error) {
	return json.Marshal(&sensitivityJSON{s.Name, figure(s.Prior), figure(s.OwnPrior), figure(s.Likelihood), figure(s.Contraction)})
}

// UnmarshalJSON reads what [Sensitivity.MarshalJSON] wrote.
func (s *Sensitivity) UnmarshalJSON(text []byte) error {
	var j sensitivityJSON
	err := json.Unmarshal(text, &j)
	*s = Sensitivity{j.Name, float64(j.Prior), float64(j.Likelihood), float64(j.OwnPrior), float64(j.Contraction)}
	return err
}

type summaryJSON struct {
	summaryFields
	Variables []variableJSON `json:"variables"`
}

type summaryFields Summary

type variableJSON struct {
	Name     string    `json:"name"`
	Role     role      `json:"role"`
	Dims     []dimJSON `json:"dims,omitempty"`
	Angle    bool      `json:"angle,omitempty"`
	MayBeNaN bool      `json:"may_be_nan,omitempty"`
}

type dimJSON struct {
	Name    string   `json:"name,omitempty"`
	Size    int      `json:"size"`
	Labels  []string `json:"labels,omitempty"`
	FromOne bool     `json:"from_one,omitempty"`
}

// MarshalJSON writes the fields, and under "variables" the shapes and labels that
// the rows' names are made from.
func (s Summary) MarshalJSON() ([]byte, error) {
	j := summaryJSON{summaryFields(s), make([]variableJSON, len(s.index.Variables))}
	for i, v := range s.index.Variables {
		j.Variables[i] = variableJSON{Name: v.Name, Role: role(v.Role), Angle: v.Angle, MayBeNaN: v.MayBeNaN}
		for _, d := range v.Dims {
			j.Variables[i].Dims = append(j.Variables[i].Dims, dimJSON(d))
		}
	}
	return json.Marshal(j)
}

// UnmarshalJSON reads what [Summary.MarshalJSON] wrote.
func (s *Summary) UnmarshalJSON(text []byte) error {
	var j summaryJSON
	if err := json.Unmarshal(text, &j); err != nil {
		return err
	}
	variables := slices.Grow([]trace.Variable(nil), len(j.Variables))
	for _, v := range j.Variables {
		variable := trace.Variable{Name: v.Name, Role: trace.Role(v.Role), Angle: v.Angle, MayBeNaN: v.MayBeNaN}
		for _, d := range v.Dims {
			variable.Dims = append(variable.Dims, trace.Dim(d))
		}
		variables = append(variables, variable)
	}
	*s = Summary(j.summaryFields)
	s.index = draws.NewColumns(variables)
	return nil
}
