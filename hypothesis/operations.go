package hypothesis

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

var functions = map[string]func(float64) float64{
	"abs": math.Abs, "exp": math.Exp, "expm1": math.Expm1, "sqrt": math.Sqrt,
	"log": math.Log, "log10": math.Log10, "log1p": math.Log1p, "log2": math.Log2,
	"logit":     func(p float64) float64 { return math.Log(p / (1 - p)) },
	"inv_logit": func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
	"Phi":       distuv.UnitNormal.CDF,
}

var reductions = map[string]func(tally) float64{
	"max":  func(t tally) float64 { return t.most },
	"mean": func(t tally) float64 { return t.mean },
	"min":  func(t tally) float64 { return t.least },
	"sd":   func(t tally) float64 { return math.Sqrt(t.squares / (t.count - 1)) },
	"sum":  func(t tally) float64 { return t.sum },
}

// The precedences are R's, loosest first.
const (
	either = iota + 1
	both
	comparing
	adding
	multiplying
	raising
)

type operator struct {
	symbol     string
	precedence int
	apply      func(a, b float64) float64
}

// operators lists the longer of two that start alike first. Truths are 1 or 0.
var operators = []operator{
	{"||", either, math.Max},
	{"|", either, math.Max},
	{"&&", both, math.Min},
	{"&", both, math.Min},
	{"<=", comparing, comparison(func(a, b float64) bool { return a <= b })},
	{">=", comparing, comparison(func(a, b float64) bool { return a >= b })},
	{"==", comparing, comparison(func(a, b float64) bool { return a == b })},
	{"!=", comparing, comparison(func(a, b float64) bool { return a != b })},
	{"<", comparing, comparison(func(a, b float64) bool { return a < b })},
	{">", comparing, comparison(func(a, b float64) bool { return a > b })},
	{"+", adding, func(a, b float64) float64 { return a + b }},
	{"-", adding, subtract},
	{"*", multiplying, func(a, b float64) float64 { return a * b }},
	{"/", multiplying, func(a, b float64) float64 { return a / b }},
	{"^", raising, math.Pow},
}

func subtract(a, b float64) float64 { return a - b }

// comparison keeps NaN, so that an undefined draw never counts as false.
func comparison(holds func(a, b float64) bool) func(a, b float64) float64 {
	return func(a, b float64) float64 {
		switch {
		case math.IsNaN(a), math.IsNaN(b):
			return math.NaN()
		case holds(a, b):
			return 1
		}
		return 0
	}
}
