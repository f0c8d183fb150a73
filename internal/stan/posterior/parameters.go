package posterior

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/stan/constraint"
	"github.com/kurumi-mcmc/kurumi/internal/stan/record"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
	"github.com/kurumi-mcmc/kurumi/model"
)

// parameter is a part of a variable in the parameters block that is free to move.
type parameter struct {
	output     int // its place among the outputs
	leaf       value.Value
	constraint constraint.Constraint
	prior      *record.Prior
	series     bool // as in [constraint.Constraint]
	// written is the log density that the program gives it, if its site has taken that as a prior.
	written expr
	// needs lists the parameters that its bounds and its prior use.
	needs []int
}

func (r *recording) recordParameters() {
	total := 0
	r.declared = map[*syntax.Variable]value.Value{}
	for _, d := range r.program.Declarations(syntax.Parameters) {
		r.declared[d.Variable] = r.in.Measure(d)
		if total += elementsOf(r.declared[d.Variable]); total > model.MaxParameters {
			panic(d.Variable.At.Errorf("%s brings the program to %d parameters, over the limit of %d", d.Variable.Name, total, model.MaxParameters))
		}
		r.in.Allocate(d)
		from := len(r.outputs)
		r.addOutputs(d)
		for i := from; i < len(r.outputs); i++ {
			part := r.outputs[i].Part
			if kind := part.Type.Constraint; kind == syntax.CholeskyFactorCov && part.Value.Shape[len(part.Value.Shape)-2] < part.Value.Shape[len(part.Value.Shape)-1] {
				panic(d.Variable.At.Errorf("%s is a %s, so it must have at least as many rows as columns", part.Name, kind))
			}
			if (constraint.Constraint{Kind: part.Type.Constraint, Shape: part.Value.Shape}).FreeSize() == 0 {
				fillPinned(part.Value.Cells, part.Type.Constraint)
				continue
			}
			leaf := r.recorder.Leaf(part.Value.Shape...)
			copy(part.Value.Cells, leaf.Cells)
			r.parameters = append(r.parameters, &parameter{output: i, leaf: leaf})
		}
	}
}

// elementsOf counts those of a measured value.
func elementsOf(v value.Value) (count int) {
	if v.Fields == nil {
		return value.Size(v.Shape)
	}
	for _, field := range v.Fields {
		count += elementsOf(field)
	}
	return count
}

// fillPinned sets a value that its constraint leaves no choice in, as a simplex of one element.
func fillPinned(cells []cell, kind syntax.Constraint) {
	only := 1.0
	if kind == syntax.SumToZeroVector || kind == syntax.SumToZeroMatrix {
		only = 0
	}
	for i := range cells {
		cells[i] = only
	}
}

// declareParameters adds them to the model, each after those that it needs, and takes their priors from the terms.
func (b *building) declareParameters(terms []*record.Term) {
	leaves := make([]value.Value, len(b.parameters))
	for i, p := range b.parameters {
		leaves[i] = p.leaf
	}
	for _, p := range b.parameters {
		o := b.outputs[p.output]
		p.needs = b.Leaves(leaves, o.Lower.Cells, o.Upper.Cells, o.Offset.Cells, o.Multiplier.Cells)
	}
	for i, prior := range b.Priors(terms, leaves) {
		if prior == nil {
			continue
		}
		if needs := b.Leaves(leaves, prior.Arguments()...); !b.reaches(needs, i) {
			b.parameters[i].prior = prior
			b.parameters[i].needs = append(b.parameters[i].needs, needs...)
		}
	}
	for _, p := range b.parameters {
		p.series = p.prior == nil && 2*b.Variates(terms, "normal_lpdf", p.leaf) > len(p.leaf.Cells) && len(p.leaf.Cells) > 2
	}
	for _, p := range b.parameters {
		b.declare(p)
	}
}

// reaches reports whether a parameter is among some, or among those that they need.
func (b *building) reaches(from []int, wanted int) bool {
	seen := map[int]bool{}
	for stack := slices.Clone(from); len(stack) > 0; {
		i := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !seen[i] {
			seen[i] = true
			stack = append(stack, b.parameters[i].needs...)
		}
	}
	return seen[wanted]
}

func (b *building) declare(p *parameter) {
	o := &b.outputs[p.output]
	if o.expr != (expr{}) {
		return
	}
	for _, needed := range p.needs {
		b.declare(b.parameters[needed])
	}
	p.constraint = constraintOf(o.Part, b.Expr)
	p.constraint.Series = p.series
	var prior *dist.Distribution
	if p.prior != nil {
		if d, ok := b.Distribution(p.prior); ok {
			prior = &d
		}
	}
	var used bool
	o.expr, used = p.constraint.Declare(b.Model, o.Name, prior)
	b.requireSound(o.Type.At)
	if used {
		p.prior.Take()
		p.written = prior.LogDensity(o.expr).Sum()
	}
	b.Bind(p.leaf, o.expr)
}
