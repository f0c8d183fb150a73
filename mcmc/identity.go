package mcmc

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// identityAttribute is where a store keeps the identity of its run.
const identityAttribute = "kurumi_run"

// An Identity is what a run's draws depend on: its model, data and options. It
// goes to JSON and back.
type Identity struct{ identity }

// Identify returns the identity of the run that [Sample] would make.
func Identify(m *model.Model, options Options) (Identity, error) {
	r, err := newRun(context.Background(), m, options)
	if err != nil {
		return Identity{}, prefixed(err)
	}
	id, err := r.identify(m)
	return Identity{id}, prefixed(err)
}

// IdentityOf returns the identity of a stored run, or an error if its checkpoints
// are damaged.
func IdentityOf(s *store.Store) (Identity, error) {
	id, err := identityOf(s)
	for chain := 0; err == nil && chain < s.NumChains(); chain++ {
		_, err = readCheckpoint(s, chain)
	}
	return Identity{id}, prefixed(err)
}

// Continues returns nil if [Resume] would go on with the earlier run as this one.
// Otherwise its error matches [ErrMismatch] and says what differs.
func (id Identity) Continues(earlier Identity) error {
	return prefixed(id.continues(earlier.identity))
}

type identity struct {
	// Version says how the model was digested. The first release has none.
	Version int `json:",omitempty"`
	Options recordedOptions
	Model   []target.Digest
	// Probe stands for the model's Go functions, if it has any, which digests cannot see
	// into. It is text, since JSON has no NaN.
	Probe []string `json:",omitempty"`

	// These are not stored.
	definition *target.Definition
	start      map[string][]float64
	variables  []trace.Variable
}

const identityVersion = 1

// recordedOptions parts the options that a resumed run must share from those that
// only say when to stop.
type recordedOptions struct {
	Fixed struct {
		Chains        int
		Seed          uint64
		Warmup        int
		TargetAccept  float64
		MaxDepth      int
		Sampler       Sampler
		Metric        Metric
		Steps         int
		Start         map[string][]float64   `json:",omitempty"`
		ChainStarts   []map[string][]float64 `json:",omitempty"`
		AsWritten     bool                   `json:",omitempty"`
		StepSize      float64                `json:",omitempty"`
		InverseMetric []float64              `json:",omitempty"`
		Thin          int                    `json:",omitempty"`
		KeepWarmup    bool                   `json:",omitempty"`
		Record        []string               `json:",omitempty"`
	}
	Draws, MaxDraws int
	TargetESS       float64
}

// copyFields copies between two structs the fields that part has.
func copyFields(to, from any, part reflect.Type) {
	for field := range part.Fields() {
		reflect.ValueOf(to).Elem().FieldByName(field.Name).Set(reflect.ValueOf(from).Elem().FieldByName(field.Name))
	}
}

func (r *run) identify(m *model.Model) (id identity, err error) {
	defer failure.Catch(&err)
	o := &r.options
	definition, err := m.Definition()
	if err != nil {
		return id, err
	}
	id = identity{Version: identityVersion, definition: &definition, start: o.start(0)}
	id.Options = recordedOptions{Draws: o.Draws, MaxDraws: o.MaxDraws, TargetESS: o.TargetESS}
	copyFields(&id.Options.Fixed, o, reflect.TypeOf(id.Options.Fixed))
	var opaque bool
	id.Model, opaque = definition.Fingerprint()
	if !opaque {
		return id, nil
	}
	posterior, err := m.CompileAsWritten()
	if err == nil {
		id.probe(posterior)
	}
	return id, err
}

// asInFirstRelease returns the identity that the first release gave the same run.
func (id identity) asInFirstRelease() (_ identity, err error) {
	defer failure.Catch(&err)
	var posterior *model.Posterior
	id.Model, posterior, err = id.definition.FirstRelease()
	if err == nil {
		id.probe(posterior)
	}
	return id, err
}

// probe records the log density, and a weighted sum of each variable, at one fixed point.
func (id *identity) probe(posterior *model.Posterior) {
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
	_ = posterior.Unconstrain(position, id.start) // The chain reports a bad start.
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

func identityOf(s *store.Store) (id identity, err error) {
	if json.Unmarshal([]byte(s.Attributes()[identityAttribute]), &id) != nil || len(id.Model) == 0 {
		return id, fmt.Errorf("%s has no checkpoints: it was saved, not sampled into", s.Path())
	}
	return id, nil
}

// OptionsOf returns the options with which [Resume] finishes a stored run: those
// that it began with, less any time budget, and the draws last asked for.
func OptionsOf(s *store.Store) (Options, error) {
	id, err := identityOf(s)
	if err != nil {
		return Options{}, prefixed(err)
	}
	o := Options{Draws: s.Wanted(), TargetESS: id.Options.TargetESS}
	if o.TargetESS > 0 {
		o.Draws, o.MaxDraws = id.Options.Draws, id.Options.MaxDraws
	}
	copyFields(&o, &id.Options.Fixed, reflect.TypeOf(id.Options.Fixed))
	return o, nil
}

// checkSame returns an error that says how this run differs from a stored one.
func (r *run) checkSame(m *model.Model, s *store.Store) error {
	then, err := identityOf(s)
	if err != nil {
		return err
	}
	now, err := r.identify(m)
	if err != nil {
		return err
	}
	return now.continues(then)
}

func (id identity) continues(then identity) (err error) {
	if then.Version == 0 && id.definition != nil {
		id, err = id.asInFirstRelease()
	} else if then.Version != id.Version {
		err = &MismatchError{[]string{"another version of Kurumi described its model"}}
	}
	if err != nil {
		return err
	}
	then.Options.Fixed.Thin = max(1, then.Options.Fixed.Thin) // Not every stored run gives it.
	found := append(modelDifferences(then.Model, id.Model), optionDifferences(then.Options.Fixed, id.Options.Fixed)...)
	if len(found) == 0 {
		found = id.probeDifferences(then.Probe)
	}
	const shown = 6
	if len(found) > shown {
		found = append(found[:shown], fmt.Sprintf("and %d more", len(found)-shown))
	}
	if len(found) > 0 {
		return &MismatchError{found}
	}
	return nil
}

func modelDifferences(then, now []target.Digest) (found []string) {
	sums := map[string]string{}
	for _, d := range then {
		sums[d.Part] = d.Sum
	}
	for _, d := range now {
		if sum, known := sums[d.Part]; !known {
			found = append(found, "the "+d.Part+" is new")
		} else if sum != d.Sum {
			found = append(found, "the "+d.Part+" has changed")
		}
		delete(sums, d.Part)
	}
	for _, d := range then {
		if _, left := sums[d.Part]; left {
			found = append(found, "the "+d.Part+" is gone")
		}
	}
	if len(found) == 0 && !slices.Equal(then, now) {
		return []string{"the model's parts are declared in another order"}
	}
	return found
}

func optionDifferences(then, now any) (found []string) {
	for field, value := range reflect.ValueOf(then).Fields() {
		// As text, an empty map equals a nil one.
		before, after := fmt.Sprint(value), fmt.Sprint(reflect.ValueOf(now).FieldByName(field.Name))
		if before != after {
			found = append(found, fmt.Sprintf("%s is %.60s, but was %.60s", field.Name, after, before))
		}
	}
	return found
}

// probeDifferences allows for the rounding of other kernels.
func (id identity) probeDifferences(then []string) (found []string) {
	now := id.Probe
	for i := range min(len(then), len(now)) {
		before, _ := strconv.ParseFloat(then[i], 64) // What is no number differs from any.
		after, _ := strconv.ParseFloat(now[i], 64)
		if then[i] == now[i] || math.Abs(after-before) < 1e-9*(1+math.Abs(before)) {
			continue
		}
		what := "the log density"
		if i > len(id.variables) {
			what = "a variable"
		} else if i > 0 {
			what = strconv.Quote(id.variables[i-1].Name)
		}
		found = append(found, fmt.Sprintf("a formula or a Go function has changed: at a test point %s is %s, but was %s", what, now[i], then[i]))
	}
	return found
}

// checkKernels refuses to go on with a chain on other arithmetic than it has had.
func (r *run) checkKernels(s *store.Store, chains []int) error {
	notes, lengths := notesOf(s), s.Lengths()
	for _, c := range chains {
		if then := notes[c].Kernels; then != "" && then != kernels() && lengths[c] < r.ceiling && !r.options.Store.MixKernels {
			return fmt.Errorf("%w: chain %d ran on the kernels %s, and these are %s; choose those with KURUMI_KERNELS, "+
				"or %w for draws that are as valid but not the same", ErrMismatch, c, then, kernels(), failure.MixKernels)
		}
	}
	return nil
}
