package target

import (
	"cmp"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Definition is a model as plain data, in the order of its declarations.
type Definition struct {
	Sites  []Site
	Inputs []Input // responses are in Sites
	// Unobserved returns the sites of the model on other inputs, for which there are
	// no responses.
	//
	// resize is given each parameter's dimensions, and each observation's with its
	// likelihood, and returns the dimensions that it is to have. An observation's Value is
	// then a constant that only holds its place. Weights and imputed values are left out,
	// and so are derived values and likelihood terms that do not fit the new inputs.
	Unobserved func(resize func(Site) []trace.Dim, inputs []Input) ([]Site, error)
	// Compiled is [Compile] of the sites, but remembers its results.
	Compiled func(Mode) (*Posterior, error)
}

// Of returns the posterior of a model.Model.
func Of(m interface{ Definition() (Definition, error) }, how Mode) (*Posterior, error) {
	d, err := m.Definition()
	if err != nil {
		return nil, err
	}
	return d.Compiled(how)
}

// Input is named data of a model, an index or a dimension.
type Input struct {
	Name  string
	Value Expr // a constant, unless IsDim
	// IsDim marks a dimension, which has Labels. Do not change them.
	IsDim  bool
	Labels []string
	// IsIndex marks an index. IndexOf names the dimension in which it counts, if any.
	IsIndex bool
	IndexOf string
}

// Binding is the underlying type of model.Binding, which only this module can open.
type Binding struct {
	input Input
	err   error
}

// Bind returns the binding that sets an input, or that holds a mistake.
func Bind(input Input, err error) Binding { return Binding{input, err} }

// Input returns what the binding sets.
func (b Binding) Input() (Input, error) {
	if b.input.IsDim {
		return b.input, b.err
	}
	return b.input, cmp.Or(b.err, b.input.Value.Err())
}

// Data returns copies of the responses, with NaN where one is missing, and of
// the other named data.
func (d Definition) Data() (observed, constant []trace.Data, err error) {
	for _, in := range d.Inputs {
		if in.IsDim {
			continue
		}
		values, err := in.Value.Eval()
		if err != nil {
			return nil, nil, err
		}
		constant = append(constant, trace.Data{Name: in.Name, Dims: d.dimsOf(in.Value), Values: values, Integer: in.IsIndex})
	}
	for _, s := range d.Sites {
		if s.Kind != Observation || s.Hidden {
			continue
		}
		values, err := s.Responses.Eval()
		if err != nil {
			return nil, nil, err
		}
		areCounts := s.Dist.Support().Discrete && draws.AreIntegers(values)
		observed = append(observed, trace.Data{Name: s.Name, Dims: slices.Clone(s.Dims), Values: values, Integer: areCounts})
	}
	return observed, constant, nil
}

// dimsOf returns the dimensions of data, with the labels of those that it was declared on.
func (d Definition) dimsOf(data Expr) []trace.Dim {
	dims := make([]trace.Dim, len(data.Shape()))
	for k, axis := range ir.Of(data).Axes {
		dims[k].Size = axis.Len
		if at := slices.IndexFunc(d.Inputs, func(in Input) bool { return in.IsDim && in.Name == axis.Name }); at >= 0 {
			dims[k].Name, dims[k].Labels = axis.Name, d.Inputs[at].Labels
		}
	}
	return dims
}
