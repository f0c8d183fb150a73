package naive

import "math"

// Dual is a number and its derivative along one direction.
type Dual struct{ Value, Slope float64 }

func constant(v float64) Dual { return Dual{Value: v} }

// times is the chain rule. What does not move has no slope, even under an infinite derivative.
func times(slope, derivative float64) float64 {
	if slope == 0 {
		return 0
	}
	return slope * derivative
}

// through returns f(a), given f's value and derivative there.
func (a Dual) through(value, derivative float64) Dual { return Dual{value, times(a.Slope, derivative)} }

func (a Dual) add(b Dual) Dual      { return Dual{a.Value + b.Value, a.Slope + b.Slope} }
func (a Dual) sub(b Dual) Dual      { return Dual{a.Value - b.Value, a.Slope - b.Slope} }
func (a Dual) shift(c float64) Dual { return a.add(constant(c)) }
func (a Dual) scale(c float64) Dual { return a.mul(constant(c)) }

func (a Dual) mul(b Dual) Dual {
	return Dual{a.Value * b.Value, times(a.Slope, b.Value) + times(b.Slope, a.Value)}
}

func (a Dual) div(b Dual) Dual {
	q := a.Value / b.Value
	return Dual{q, times(a.Slope, 1/b.Value) - times(b.Slope, q/b.Value)}
}

func (a Dual) exp() Dual  { return a.through(math.Exp(a.Value), math.Exp(a.Value)) }
func (a Dual) log() Dual  { return a.through(math.Log(a.Value), 1/a.Value) }
func (a Dual) sqrt() Dual { return a.through(math.Sqrt(a.Value), 0.5/math.Sqrt(a.Value)) }

func (a Dual) abs() Dual {
	if a.Value == 0 {
		return Dual{}
	}
	return a.scale(math.Copysign(1, a.Value))
}

func (a Dual) erfc() Dual {
	return a.through(math.Erfc(a.Value), -2/math.SqrtPi*math.Exp(-a.Value*a.Value))
}

func choose(condition bool, yes, no Dual) Dual {
	if condition {
		return yes
	}
	return no
}

func indicator(holds bool) Dual { return choose(holds, constant(1), constant(0)) }

func sum(terms []Dual) (total Dual) {
	for _, term := range terms {
		total = total.add(term)
	}
	return total
}

// largest takes the first of equals.
func largest(terms []Dual) Dual {
	most := constant(math.Inf(-1))
	for _, term := range terms {
		most = choose(term.Value > most.Value || math.IsNaN(term.Value), term, most)
	}
	return most
}

func logSumExp(terms []Dual) Dual {
	top := largest(terms).Value
	if math.IsInf(top, 0) {
		return constant(top)
	}
	var total Dual
	for _, term := range terms {
		total = total.add(term.shift(-top).exp())
	}
	return total.log().shift(top)
}
