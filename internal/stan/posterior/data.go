package posterior

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/constraint"
	"github.com/kurumi-mcmc/kurumi/internal/stan/data"
	"github.com/kurumi-mcmc/kurumi/internal/stan/eager"
	"github.com/kurumi-mcmc/kurumi/internal/stan/interpret"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// prepareData reads and checks the data, and then does the same for the transformed data.
func (r *recording) prepareData(machine *eager.Machine, given map[string]any) error {
	_, err := r.in.With(machine, func() {
		for _, d := range r.program.Declarations(syntax.Data) {
			v, err := data.Bind(d.Variable.Name, given[d.Variable.Name], d.Variable.Type, r.in.Measure(d))
			if err != nil {
				panic(d.Variable.At.Errorf("%v", err))
			}
			r.in.Set(d, v)
			r.validate(d)
		}
		r.in.Run(syntax.TransformedData)
		for _, d := range r.program.Declarations(syntax.TransformedData) {
			r.validate(d)
		}
	})
	return err
}

func (r *recording) validate(d *syntax.Declaration) {
	for _, part := range r.in.Parts(d) {
		if len(part.Value.Cells) == 0 {
			continue
		}
		if err := constraintOf(part, constant).Violation(part.Name, part.Value.Cells); err != nil {
			panic(d.Variable.At.Errorf("%v", err))
		}
	}
}

func constant(v value.Value) expr { return autodiff.ConstArray(v.Cells, v.Shape...) }

// constraintOf returns that of a part, given how to make expressions of its bounds.
func constraintOf(part interpret.Part, build func(value.Value) expr) constraint.Constraint {
	optional := func(v value.Value) expr {
		if v.Cells == nil {
			return expr{}
		}
		return build(v)
	}
	return constraint.Constraint{
		Kind:       part.Type.Constraint,
		Shape:      part.Value.Shape,
		Matrix:     part.Type.Kind == types.Matrix,
		Lower:      optional(part.Lower),
		Upper:      optional(part.Upper),
		Offset:     optional(part.Offset),
		Multiplier: optional(part.Multiplier),
	}
}
