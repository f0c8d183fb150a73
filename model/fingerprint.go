package model

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Digest stands for one part of a model.
type Digest struct {
	// Part names it as messages do, such as `data "x"` or `prior of "slope"`.
	Part string
	// Sum changes when the part does, within the limits of [autodiff.Fingerprints].
	Sum string
}

// Fingerprint returns a digest of each part of the model and of its data, so
// that two models can be told apart and the difference named.
func (m *Model) Fingerprint() ([]Digest, error) {
	if m.Err() != nil {
		return nil, m.Err()
	}
	var digests []Digest
	add := func(part, name string, contents ...any) {
		sum := sha256.Sum256(fmt.Appendf(nil, "%#v", contents))
		digests = append(digests, Digest{fmt.Sprintf("%s %q", part, name), fmt.Sprintf("%x", sum[:12])})
	}
	// Formulas refer to data by name, so that a change shows only where it was made.
	byValue, named := autodiff.Fingerprints(nil), map[Expr]string{}
	for _, d := range m.declarations {
		if x, ok := m.dataOf(d); ok {
			named[x] = d.name
			add(d.kind, d.name, byValue(x))
		} else if labels, ok := m.dims[d.name]; ok {
			add(d.kind, d.name, labels)
		}
	}
	byName := autodiff.Fingerprints(named)
	for _, s := range m.sites {
		contents := []any{s.Dist.Name(), byName(s.Weights)}
		for _, arg := range s.Dist.Args() {
			contents = append(contents, byName(arg))
		}
		for _, dim := range s.Dims {
			contents = append(contents, dim.Name, dim.Size)
		}
		switch s.Kind {
		case Parameter:
			add("prior of", s.Name, contents...)
		case Observation:
			add("observed data", s.Name, byName(s.Value))
			add("likelihood of", s.Name, contents...)
			named[s.Value] = cmp.Or(named[s.Value], s.Name)
		case Missing: // It follows from its observation.
		default:
			add(s.Kind.String(), s.Name, append(contents, byName(s.Value))...)
		}
	}
	return digests, nil
}

// dataOf returns this model's value for a call of Data, Matrix or Index.
func (m *Model) dataOf(d declaration) (Expr, bool) {
	return cmp.Or(m.rebound[d.handle], d.handle), d.kind == "data" || d.kind == "index"
}

// Inputs returns copies of the responses, with NaN where one is missing, and of
// the other named data.
func (m *Model) Inputs() (observed, constant []trace.Data, err error) {
	if m.Err() != nil {
		return nil, nil, m.Err()
	}
	for _, d := range m.declarations {
		if x, ok := m.dataOf(d); ok {
			values, err := x.Eval()
			if err != nil {
				return nil, nil, err
			}
			constant = append(constant, trace.Data{Name: d.name, Dims: unlabelled(x.Shape()), Values: values, Integer: d.kind == "index"})
		}
	}
	missing := autodiff.Substitution{}
	for _, s := range m.sites {
		switch s.Kind {
		case Missing:
			missing[s.Value] = autodiff.Const(slices.Repeat([]float64{math.NaN()}, s.Value.Shape().Size()))
		case Observation:
			values, err := missing.Apply(s.Value).Eval()
			if err != nil {
				return nil, nil, err
			}
			observed = append(observed, trace.Data{Name: s.Name, Dims: slices.Clone(s.Dims), Values: values})
		}
	}
	return observed, constant, nil
}
