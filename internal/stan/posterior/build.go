package posterior

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/caller"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/stan/interpret"
	"github.com/kurumi-mcmc/kurumi/internal/stan/record"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
	"github.com/kurumi-mcmc/kurumi/model"
)

// jacobianSite names the sum of the program's `jacobian +=`. Like the other names of terms, no variable can have it.
const jacobianSite = "the program's Jacobian"

var (
	zero       = autodiff.Const(0)
	one        = autodiff.Const(1)
	impossible = autodiff.Const(math.Inf(-1))
)

// building turns a recording into the sites of a model.
type building struct {
	*recording
	*record.Builder
	names map[string]int // how many terms have each
}

func (r *recording) build() (err error) {
	b := &building{recording: r, Builder: r.recorder.Builder(), names: map[string]int{}}
	b.Seed = target.Seed
	r.skipsModel = b.stopsBeforeModel
	defer func() { err = cmp.Or(interpret.Caught(recover(), b.Pos()), err) }()
	transformed, main := r.effects[syntax.TransformedParameters], r.effects[syntax.Model]
	terms, constant := b.Terms(slices.Concat(transformed.Target, main.Target))
	if math.IsNaN(constant) || math.IsInf(constant, 0) {
		return fmt.Errorf("the program adds %v to the log density, whatever the parameters", constant)
	}
	b.declareParameters(terms)
	b.addTerms(terms)
	if constant != 0 { // They may normalise priors that already are, so package evidence must refuse them.
		b.Model.AddLogPrior("the constant terms", autodiff.Const(constant))
	}
	if cells := slices.Concat(transformed.Jacobian, main.Jacobian); len(cells) > 0 {
		b.Model.AddLogPrior(jacobianSite, b.Expr(value.Vector(cells)))
	}
	for _, block := range []syntax.Block{syntax.TransformedParameters, syntax.Model} {
		for i, rejection := range r.effects[block].Rejections {
			b.Model.AddLogPrior(b.termName("reject", rejection.At), autodiff.Where(b.happens(block, i), impossible, zero))
		}
	}
	b.addDerived()
	var names []string
	for _, o := range b.outputs {
		names = append(names, o.Name)
	}
	b.Model.AsProgram(names)
	return nil
}

// requireSound blames a place for the model's mistake, if it has one.
func (b *building) requireSound(at syntax.Pos) {
	if err := b.Model.Err(); err != nil {
		panic(at.Errorf("%v", caller.Unplaced(err)))
	}
}

func (b *building) termName(what string, at syntax.Pos) string {
	name := fmt.Sprintf("%s on line %d", what, at.Line())
	if b.names[name]++; b.names[name] > 1 {
		name += fmt.Sprintf(" (%d)", b.names[name])
	}
	return name
}

func (b *building) addTerms(terms []*record.Term) {
	var parts []*record.Term
	for _, t := range terms {
		if !t.IsEmpty() {
			parts = append(parts, b.Split(t)...)
		}
	}
	for _, t := range parts {
		name := b.termName(t.Name(), t.Pos())
		switch o, observed := b.Observed(t); {
		case observed:
			b.Model.ObserveExpr(name, o.Likelihood, o.Data, model.Weights(o.Weights))
		case t.IsOfParameters():
			b.Model.AddLogPrior(name, b.Points(t))
		default:
			b.Model.AddLogLikelihood(name, b.Points(t))
		}
		b.requireSound(t.Pos())
	}
}

// addDerived adds the transformed parameters, with their constraints, and the generated quantities.
// As in Stan, all the quantities of a draw are NaN if it is rejected or breaks a constraint.
func (b *building) addDerived() {
	valid := one
	for i := range b.effects[syntax.GeneratedQuantities].Rejections {
		valid = valid.Mul(b.happens(syntax.GeneratedQuantities, i).Eq(zero))
	}
	var derived []*output
	for i := range b.outputs {
		o := &b.outputs[i]
		if o.expr != (expr{}) {
			continue
		}
		o.expr = b.Expr(o.Value)
		derived = append(derived, o)
		switch holds := b.holds(o); {
		case holds == one:
		case o.variable.Block == syntax.GeneratedQuantities:
			valid = valid.Mul(holds)
		default:
			b.Model.AddLogPrior("the constraint of "+o.Name, autodiff.Where(holds, zero, impossible))
		}
	}
	for _, o := range derived {
		if o.variable.Block == syntax.GeneratedQuantities && valid != one {
			o.expr = autodiff.Where(valid, o.expr, autodiff.Const(math.NaN()))
		}
		b.Model.Derived(o.Name, o.expr)
		b.requireSound(o.Type.At)
	}
}

// holds returns a scalar that is 1 where a derived value meets its constraint.
func (b *building) holds(o *output) expr {
	if o.Type.Constraint == syntax.Unconstrained && o.Lower.Cells == nil && o.Upper.Cells == nil {
		return one
	}
	c := constraintOf(o.Part, b.Expr)
	if value.AllKnown(slices.Concat(o.Value.Cells, o.Lower.Cells, o.Upper.Cells)) {
		if err := c.Violation(o.Name, o.Value.Cells); err != nil {
			panic(o.variable.At.Errorf("%v", err))
		}
		return one
	}
	if len(o.Lower.Shape)+len(o.Upper.Shape) > 0 {
		return c.Holds(b.Expr(o.Value))
	}
	holds, axes := one, 0
	if c.Kind != syntax.Unconstrained {
		axes = o.Type.Kind.Rank()
	}
	for _, part := range b.Distinct(o.Value, axes) { // the compiler can prove the bounds of each by itself
		c.Shape = part.Shape()
		holds = holds.Mul(c.Holds(part))
	}
	return holds
}
