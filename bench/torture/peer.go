package torture

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Description is what another engine needs to fit a target, and to check its own
// version of the density.
type Description struct {
	Name       string               `json:"name"`
	Data       map[string][]float64 `json:"data"`
	Parameters []string             `json:"parameters"` // in the order of a draw
	// LogDensities are those at Points, on the parameters' own scale.
	Points       [][]float64 `json:"points"`
	LogDensities []float64   `json:"log_densities"`
}

// Describe returns the target's description.
func (t Target) Describe() (Description, error) {
	m := t.model()
	definition, _ := m.Definition() // compiling it reports any mistake
	observed, constant, err := definition.Data()
	if err != nil {
		return Description{}, err
	}
	p, err := target.Of(m, target.WithoutJacobian)
	if err != nil {
		return Description{}, err
	}
	d := Description{Name: t.Name, Data: map[string][]float64{}}
	for _, data := range slices.Concat(observed, constant) {
		d.Data[data.Name] = data.Values
	}
	for _, v := range p.Variables() {
		d.Parameters = append(d.Parameters, v.Name)
	}
	d.probe(p)
	return d, nil
}

// probe takes points at many scales, so that every part of a density decides some.
func (d *Description) probe(p *target.Posterior) {
	r, e := stream.New(1, 0), p.NewEvaluator()
	position, gradient, priors := make([]float64, p.Dim()), make([]float64, p.Dim()), make([]float64, len(p.Priors()))
	for range max(20, 2000/p.Dim()) {
		scale, centre := math.Pow(10, 6*r.Float64()-2), r.NormFloat64()
		for i := range position {
			position[i] = scale * (centre + r.NormFloat64()/3)
		}
		// Far out, a transform rounds to the edge of its range.
		rounded := false
		for i, bounded := range p.Bounded() {
			rounded = rounded || bounded && math.Abs(position[i]) > 10
		}
		if logDensity := e.LogDensityGradient(position, gradient); math.Abs(logDensity) < 1e15 && !rounded {
			point := make([]float64, width(p.Variables()))
			e.Record(position, point, priors)
			d.Points, d.LogDensities = append(d.Points, point), append(d.LogDensities, logDensity)
		}
	}
}

func width(variables []trace.Variable) (n int) {
	for _, v := range variables {
		n += v.Size()
	}
	return n
}

// peerHeader is the JSON line that begins a peer's fit. A fit with an error has no chains.
type peerHeader struct {
	Target        string
	Seed          uint64
	Chains, Draws int
	Gradients     int
	Error         string
}

// ReadPeer judges the next fit in a stream from another engine, or returns io.EOF.
//
// A fit is a line of JSON with its target, seed, chains, draws, gradients and any
// error. Each draw of each chain follows as little-endian float64s: the parameters,
// the energy, and 0 or 1 for a divergence and for the depth limit. The draws get the
// findings that Kurumi's would, and [diagnostics.Check] gives their error.
func ReadPeer(in *bufio.Reader) (Result, error) {
	line, err := in.ReadBytes('\n')
	if err != nil && len(line) == 0 {
		return Result{}, err
	}
	var h peerHeader
	if err := json.Unmarshal(line, &h); err != nil {
		return Result{}, fmt.Errorf("a peer's fit must begin with a line of JSON: %w", err)
	}
	i := slices.IndexFunc(all(), func(t Target) bool { return t.Name == h.Target })
	if i < 0 {
		return Result{}, fmt.Errorf("there is no target %q", h.Target)
	}
	t := all()[i]
	if h.Error != "" {
		return t.judge(h.Seed, nil, errors.New(h.Error)), nil
	}
	tr, err := t.readDraws(in, h)
	if err != nil {
		return Result{}, fmt.Errorf("the peer's draws of %s: %w", t.Name, err)
	}
	r := t.judge(h.Seed, tr, diagnostics.Check(tr))
	r.Gradients = h.Gradients
	return r, nil
}

func (t Target) readDraws(in io.Reader, h peerHeader) (*trace.Trace, error) {
	if h.Chains < 1 || h.Draws < 1 {
		return nil, errors.New("a fit needs draws or an error")
	}
	p, err := target.Of(t.model(), target.Plain)
	if err != nil {
		return nil, err
	}
	recorder, err := trace.NewRecorder(trace.Layout{Variables: p.Variables(), Chains: h.Chains, Draws: h.Draws, HasStats: true})
	if err != nil {
		return nil, err
	}
	n := width(p.Variables())
	row := make([]float64, n+3)
	for c := range h.Chains {
		for range h.Draws {
			err := binary.Read(in, binary.LittleEndian, row)
			if errors.Is(err, io.EOF) {
				err = io.ErrUnexpectedEOF
			}
			if err == nil {
				err = recorder.Chain(c).Append(row[:n], nil, trace.Stats{Energy: row[n], Divergent: row[n+1] != 0, MaxDepthHit: row[n+2] != 0})
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return recorder.Trace(), nil
}
