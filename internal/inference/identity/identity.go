// Package identity tells whether a run can go on from an earlier one.
package identity

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strconv"

	"github.com/kurumi-mcmc/kurumi/hmc"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// Attribute is where a store keeps the identity of its run.
const Attribute = "kurumi_run"

// An Identity is what a run's draws depend on: its model, data and options. It
// goes to JSON and back.
type Identity struct {
	// Version says how the model was digested. The first release has none.
	Version int `json:",omitempty"`
	Options recordedOptions
	Model   []target.Digest
	// Probe stands for the model's Go functions, if it has any, which digests cannot see
	// into. It is text, since JSON has no NaN.
	Probe []string `json:",omitempty"`

	// These are not stored.
	definition *target.Definition
	variables  []trace.Variable
}

const version = 1

// recordedOptions parts the options that a resumed run must share from those that
// only say when to stop.
type recordedOptions struct {
	Fixed struct {
		Chains        int
		Seed          uint64
		Warmup        int
		TargetAccept  float64
		MaxDepth      int
		Sampler       transition.Sampler
		Metric        hmc.MetricKind
		Steps         int
		Start         map[string][]float64   `json:",omitempty"`
		ChainStarts   []map[string][]float64 `json:",omitempty"`
		AsWritten     bool                   `json:",omitempty"`
		StepSize      float64                `json:",omitempty"`
		InverseMetric []float64              `json:",omitempty"`
		Thin          int                    `json:",omitempty"`
		KeepWarmup    bool                   `json:",omitempty"`
		MaxWarmup     int                    `json:",omitempty"`
		FirstChain    int                    `json:",omitempty"`
		Apart         bool                   `json:",omitempty"`
		Record        []string               `json:",omitempty"`
	}
	Length
}

// Length is the options that say when a run stops.
type Length struct {
	Draws, MaxDraws int
	TargetESS       float64
}

// copyFields copies between two structs the fields that part has.
func copyFields(to, from any, part reflect.Type) {
	for field := range part.Fields() {
		reflect.ValueOf(to).Elem().FieldByName(field.Name).Set(reflect.ValueOf(from).Elem().FieldByName(field.Name))
	}
}

// Of returns the identity of a run of m. options points to its resolved mcmc.Options.
func Of(m *model.Model, options any) (id Identity, err error) {
	defer failure.Catch(&err)
	definition, err := m.Definition()
	if err != nil {
		return id, err
	}
	id = Identity{Version: version, definition: &definition}
	copyFields(&id.Options.Fixed, options, reflect.TypeOf(id.Options.Fixed))
	copyFields(&id.Options.Length, options, reflect.TypeOf(id.Options.Length))
	var opaque bool
	id.Model, opaque = definition.Fingerprint()
	if !opaque {
		return id, nil
	}
	posterior, err := target.Of(m, target.AsWritten)
	if err == nil {
		id.probe(posterior)
	}
	return id, err
}

// asInFirstRelease returns the identity that the first release gave the same run.
func (id Identity) asInFirstRelease() (_ Identity, err error) {
	defer failure.Catch(&err)
	var posterior *target.Posterior
	id.Model, posterior, err = id.definition.FirstRelease()
	if err == nil {
		id.probe(posterior)
	}
	return id, err
}

// probe records the log density, and a weighted sum of each variable, at one fixed point.
func (id *Identity) probe(posterior *target.Posterior) {
	id.variables = posterior.Variables()
	width := 0
	for _, v := range id.variables {
		width += v.Size()
	}
	position, row := make([]float64, posterior.Dim()), make([]float64, width+len(posterior.Priors()))
	uneven := func(i int) float64 { return float64((37*i+11)%101)/101 - 0.3 } // near 0, and no two neighbours alike
	for i := range position {
		position[i] = uneven(i)
	}
	start := map[string][]float64{}
	maps.Copy(start, id.Options.Fixed.Start)
	if len(id.Options.Fixed.ChainStarts) > 0 {
		maps.Copy(start, id.Options.Fixed.ChainStarts[0])
	}
	_ = posterior.Unconstrain(position, start) // The chain reports a bad start.
	for i := range position {
		position[i] += uneven(i) / 64 // A start such as all zeros would hide most changes.
	}
	evaluator := posterior.NewEvaluator()
	probe := []float64{evaluator.LogDensityGradient(position, make([]float64, len(position)))}
	evaluator.Record(position, row[:width], row[width:])
	for _, v := range id.variables {
		sum := 0.0
		for i, value := range row[:v.Size()] {
			sum += (1 + uneven(i)) * value // The weights tell one order from another.
		}
		probe, row = append(probe, sum), row[v.Size():]
	}
	id.Probe = make([]string, len(probe))
	for i, v := range probe {
		id.Probe[i] = strconv.FormatFloat(v, 'g', -1, 64)
	}
}

// Data returns the responses and the other data of the model that [Of] was given.
func (id Identity) Data() (observed, constant []trace.Data, err error) { return id.definition.Data() }

// Restore sets the fields of an mcmc.Options that a resumed run must share.
func (id Identity) Restore(options any) {
	copyFields(options, &id.Options.Fixed, reflect.TypeOf(id.Options.Fixed))
}

// Stored returns the identity of a stored run.
func Stored(s *store.Store) (id Identity, err error) {
	if json.Unmarshal([]byte(s.Attributes()[Attribute]), &id) != nil || len(id.Model) == 0 {
		return id, fmt.Errorf("%s has no checkpoints: it was saved, not sampled into", s.Path())
	}
	return id, nil
}
