package diagnostics

import "encoding/json"

// MarshalJSON writes null for each figure that has no finite value, with the
// reason under "undefined".
func (r Row) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Name      string   `json:"name"`
		Role      string   `json:"role"`
		Mean      *float64 `json:"mean"`
		SD        *float64 `json:"sd"`
		HDILow    *float64 `json:"hdi_low"`
		HDIHigh   *float64 `json:"hdi_high"`
		MCSEMean  *float64 `json:"mcse_mean"`
		MCSESD    *float64 `json:"mcse_sd"`
		BulkESS   *float64 `json:"ess_bulk"`
		TailESS   *float64 `json:"ess_tail"`
		RHat      *float64 `json:"r_hat"`
		Undefined string   `json:"undefined,omitempty"`
	}{
		r.Name, r.Role.String(), orNull(r.Mean), orNull(r.SD), orNull(r.HDILow), orNull(r.HDIHigh),
		orNull(r.MCSEMean), orNull(r.MCSESD), orNull(r.BulkESS), orNull(r.TailESS), orNull(r.RHat),
		reason(r.Undefined),
	})
}

// MarshalJSON writes null for an E-BFMI that has no value, with the reason under
// "undefined".
func (c ChainSummary) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Draws        int      `json:"draws"`
		Divergences  int      `json:"divergences"`
		MaxDepthHits int      `json:"max_depth_hits"`
		BFMI         *float64 `json:"e_bfmi"`
		Undefined    string   `json:"undefined,omitempty"`
	}{c.Draws, c.Divergences, c.MaxDepthHits, orNull(c.BFMI), reason(c.Undefined)})
}

func orNull(v float64) *float64 {
	if !isFinite(v) {
		return nil
	}
	return &v
}

func reason(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
