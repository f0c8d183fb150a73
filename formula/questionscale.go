package formula

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/model"
)

// A responseView undoes the left of a formula, as far as the result has a mean that is known:
// the quantity is after(curve(before(z))) of the modelled z.
type responseView struct {
	of            *node
	before, after line
	curve         curve
	median        bool
	// categories are those whose probabilities take the place of a mean.
	categories []string
}

type curve int

const (
	straight curve = iota
	exponential
	squared
)

// line is slope·x + shift.
type line struct{ slope, shift float64 }

func (l line) at(x expr) expr { return x.Scale(l.slope).Shift(l.shift) }

func (l line) then(next line) line {
	return line{next.slope * l.slope, next.slope*l.shift + next.shift}
}

var (
	normalName  = dist.Normal(0, 1).Name()
	studentName = dist.StudentT(1, 0, 1).Name()
	logBases    = map[string]float64{"log": 1, "log1p": 1, "log2": math.Ln2, "log10": math.Ln10}
)

// view returns the scale of an answer, for the model that the design has made.
func (d *Design) view(m *model.Model, asWritten bool) responseView {
	v := responseView{of: d.formula.response, before: line{1, 0}, after: line{1, 0}}
	if levels := d.ResponseLevels(); levels != nil && d.family != bernoulli {
		v.categories = levels
	}
	if asWritten || d.ResponseLevels() != nil || d.family == binomial {
		return v
	}
	var likelihood string
	definition, _ := m.Definition() // it has been built
	for _, site := range definition.Sites {
		if site.Kind == target.Observation {
			likelihood = site.Dist.Name()
		}
	}
	for more := true; more; {
		more = v.peelLine(d.stored.Scales) || v.curve == straight && v.peelCurve(likelihood)
	}
	if v.curve == straight && v.before == (line{1, 0}) { // Only brackets came off.
		v.of = d.formula.response
	}
	v.median = v.curve != straight && likelihood == studentName
	return v
}

// peelLine undoes the outermost operation, if it is linear.
func (v *responseView) peelLine(scales map[string]scaling) bool {
	inner, inverse := linearInverse(v.of, scales)
	if inner == nil || inverse.slope == 0 || math.IsInf(inverse.slope, 0) {
		return false
	}
	v.of = inner
	if v.curve == straight {
		v.before = v.before.then(inverse)
	} else {
		v.after = v.after.then(inverse)
	}
	return true
}

// linearInverse returns the operand of which n is a linear function, or nil, and the line that leads back to it.
func linearInverse(n *node, scales map[string]scaling) (*node, line) {
	switch {
	case n.is("("), n.calls("I"):
		return n.args[0], line{1, 0}
	case n.calls("scale"), n.calls("center"):
		return n.args[0], line{scales[n.String()].SD, scales[n.String()].Mean}
	case n.is("-") && len(n.args) == 1:
		return n.args[0], line{-1, 0}
	case !n.is("+", "-", "*", "/") || len(n.args) != 2:
		return nil, line{}
	}
	if c, ok := constant(n.args[1]); ok {
		return n.args[0], map[string]line{"+": {1, -c}, "-": {1, c}, "*": {1 / c, 0}, "/": {c, 0}}[n.text]
	}
	if c, ok := constant(n.args[0]); ok {
		return n.args[1], map[string]line{"+": {1, -c}, "-": {-1, c}, "*": {1 / c, 0}}[n.text]
	}
	return nil, line{}
}

// peelCurve undoes a logarithm or a square root.
func (v *responseView) peelCurve(likelihood string) bool {
	n := v.of
	base, isLog := logBases[n.text]
	switch {
	case likelihood != normalName && likelihood != studentName:
		return false
	case n.calls("sqrt"):
		v.curve = squared
	case n.kind == call && isLog:
		v.curve = exponential
		v.before = v.before.then(line{base, 0})
	default:
		return false
	}
	if n.calls("log1p") {
		v.after.shift = -1
	}
	v.of = n.args[0]
	return true
}

// value takes a modelled response to the view's scale.
func (v responseView) value(z expr) expr {
	x := v.before.at(z)
	switch v.curve {
	case exponential:
		x = x.Exp()
	case squared:
		x = x.Square()
	case straight:
	}
	return v.after.at(x)
}

// width is the number of expected values that a row has.
func (v responseView) width() int { return max(1, len(v.categories)) }

// expected returns a vector over the rows for each of them.
func (v responseView) expected(d dist.Distribution, rows int) (values []expr) {
	for k := range v.categories {
		values = append(values, d.LogDensity(autodiff.Const(k).Broadcast(rows)).Exp())
	}
	if values != nil {
		return values
	}
	if d.Name() == studentName { // Its centre is defined for any nu.
		return []expr{v.value(d.Args()[1].Broadcast(rows))}
	}
	mean, sd := d.Moments(autodiff.Const(0).Broadcast(rows))
	x, variance := v.before.at(mean), sd.Scale(v.before.slope).Square()
	switch v.curve {
	case exponential: // the mean of a lognormal
		x = x.Add(variance.Scale(0.5)).Exp()
	case squared:
		x = x.Square().Add(variance)
	case straight:
	}
	return []expr{v.after.at(x)}
}
