package graph

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/scalar"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/special"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Function is an operation on up to three numbers that applies elementwise.
type Function struct {
	Name string
	Eval func(a, b, c float64) float64
	Cost float64 // nanoseconds per element of a vector, roughly

	arity    int
	opcode   scalar.Opcode
	vector   func(dst, a, b, c []float64) // nil: a loop over Eval
	partials []*Function                  // where Graph.partial has no formula
	jet      *jet                         // of which it is the element numbered part, if not nil
	part     int
	stepwise bool // piecewise constant, so that its derivative is 0
	late     bool // made only by differentiation or after it, so it needs no derivative
}

// builtins lists the functions that are variables of this package, for tests to walk.
var (
	builtins    []*Function
	initialised bool
)

func init() { initialised = true }

// Run sets dst to the function of each element. Unused arguments are nil.
func (f *Function) Run(dst, a, b, c []float64) {
	if f.vector != nil {
		f.vector(dst, a, b, c)
		return
	}
	if b == nil {
		b = a
	}
	if c == nil {
		c = a
	}
	for i := range dst {
		dst[i] = f.Eval(a[i], b[i], c[i])
	}
}

// The elementwise functions. Subtraction is addition of a multiple by −1.
var (
	Add       = binary("add", func(a, b float64) float64 { return a + b }).kernel2(vec.Add).code(scalar.Add)
	Mul       = binary("mul", func(a, b float64) float64 { return a * b }).kernel2(vec.Mul).code(scalar.Mul)
	Div       = binary("div", func(a, b float64) float64 { return a / b }).kernel2(vec.Div).code(scalar.Div)
	Max       = binary("max", func(a, b float64) float64 { return max(a, b) }).kernel2(vec.Max).code(scalar.Max)
	Min       = binary("min", func(a, b float64) float64 { return min(a, b) }).kernel2(vec.Min)
	MulZero   = binary("mulzero", mulZero).kernel2(vec.MulZero)
	Less      = binary("less", func(a, b float64) float64 { return indicator(a < b) }).kernel2(vec.Less).code(scalar.Less).steps()
	LessEqual = binary("lessequal", func(a, b float64) float64 { return indicator(a <= b) }).kernel2(vec.LessEqual).steps()
	Equal     = binary("equal", func(a, b float64) float64 { return indicator(a == b) }).kernel2(vec.Equal).steps()
	Select    = ternary("select", choose).kernel3(vec.Select).code(scalar.Select)
	Pow       = binary("pow", math.Pow)
	LogAddExp = binary("logaddexp", logAddExp)

	Abs      = unary("abs", math.Abs).kernel(vec.Abs)
	Floor    = unary("floor", math.Floor).steps()
	Sqrt     = unary("sqrt", math.Sqrt).kernel(vec.Sqrt)
	Exp      = unary("exp", vec.ScalarExp).kernel(vec.Exp).code(scalar.Exp)
	Expm1    = unary("expm1", math.Expm1).kernel(vec.Expm1)
	Log      = unary("log", vec.ScalarLog).kernel(vec.Log)
	Log1p    = unary("log1p", vec.ScalarLog1p).kernel(vec.Log1p)
	Log1mExp = unary("log1mexp", special.Log1mExp)
	Softplus = unary("softplus", func(x float64) float64 { return logAddExp(x, 0) })
	Sigmoid  = unary("sigmoid", func(x float64) float64 { return logistic(x, negativeExp(x)) })
	Sin      = unary("sin", math.Sin)
	Cos      = unary("cos", math.Cos)
	Tan      = unary("tan", math.Tan)
	Asin     = unary("asin", math.Asin)
	Acos     = unary("acos", math.Acos)
	Atan     = unary("atan", math.Atan)
	Atan2    = binary("atan2", math.Atan2)
	Sinh     = unary("sinh", math.Sinh)
	Cosh     = unary("cosh", math.Cosh)
	Tanh     = unary("tanh", math.Tanh)
	Erf      = unary("erf", math.Erf).kernel(vec.Erf).costing(1)
	Erfc     = unary("erfc", math.Erfc).kernel(vec.Erfc).costing(1)

	Lgamma        = unary("lgamma", lgamma).kernel(vec.Lgamma).costing(1.4).derivatives(Digamma)
	Digamma       = unary("digamma", vec.ScalarDigamma).kernel(vec.Digamma).costing(1).derivatives(unary("trigamma", special.Trigamma))
	LogNormalCDF  = unary("lognormalcdf", vec.ScalarLogNormalCDF).kernel(vec.LogNormalCDF).costing(1.5)
	LogBesselI0   = unary("logbesseli0", special.LogBesselI0).derivatives(unary("besselratio", special.BesselRatio))
	LogGammaRatio = binary("loggammaratio", special.LogGammaRatio).kernel2(special.LogGammaRatios).costing(4).derivatives(
		binary("loggammaratio.a", special.LogGammaRatioDA).kernel2(special.LogGammaRatiosDA).costing(3),
		binary("loggammaratio.k", special.LogGammaRatioDK).kernel2(special.LogGammaRatiosDK).costing(2))
	LogBeta = binary("logbeta", special.LogBeta)

	LogBetaI  = withJet("logbetai", 3, 150, special.LogBetaI)
	LogGammaP = withJet("loggammap", 2, 80, func(memo *special.Memo, a, x, _ float64) special.Jet {
		return special.LogGammaP(memo, a, x)
	})
	LogGammaQ = withJet("loggammaq", 2, 80, func(memo *special.Memo, a, x, _ float64) special.Jet {
		return special.LogGammaQ(memo, a, x)
	})
	LogSkewNormalCDF = withJet("logskewnormalcdf", 2, 300, func(_ *special.Memo, z, skew, _ float64) special.Jet {
		return special.LogSkewNormalCDF(z, skew)
	})

	// hazardGiven is the derivative of LogNormalCDF, given its argument and its value.
	hazardGiven = binary("normalhazard", func(x, _ float64) float64 { return special.NormalHazard(x) }).
			kernel2(special.NormalHazards).costing(1).onlyLate()
	// powGiven is Pow, given its value by way of the log, which is right for a positive base.
	powGiven = ternary("powgiven", func(x, y, _ float64) float64 { return math.Pow(x, y) }).kernel3(mendPowers).costing(0.3).onlyLate()
	// frozen is the identity with no derivative, for a shift that cancels.
	frozen = unary("frozen", func(x float64) float64 { return x })
	// Softplus, Sigmoid and LogAddExp expand into these, to share one exp.
	expNegAbs    = unary("expnegabs", negativeExp).kernel(vec.ExpNegAbs).onlyLate()
	sigmoidGiven = binary("logistic", logistic).kernel2(vec.Logistic).onlyLate()
)

// Custom returns a function of one number with the given derivative.
func Custom(name string, f, derivative func(float64) float64) *Function {
	return unary(name, f).derivatives(unary(name+"'", derivative))
}

func unary(name string, f func(float64) float64) *Function {
	return newFunction(name, 1, func(a, _, _ float64) float64 { return f(a) })
}

func binary(name string, f func(a, b float64) float64) *Function {
	return newFunction(name, 2, func(a, b, _ float64) float64 { return f(a, b) })
}

func ternary(name string, f func(a, b, c float64) float64) *Function {
	return newFunction(name, 3, f)
}

func newFunction(name string, arity int, eval func(a, b, c float64) float64) *Function {
	f := &Function{Name: name, Eval: eval, Cost: 15, arity: arity}
	if !initialised {
		builtins = append(builtins, f)
	}
	return f
}

func (f *Function) kernel(k func(dst, x []float64)) *Function {
	f.vector, f.Cost = func(dst, a, _, _ []float64) { k(dst, a) }, 0.3
	return f
}

func (f *Function) kernel2(k func(dst, a, b []float64)) *Function {
	f.vector, f.Cost = func(dst, a, b, _ []float64) { k(dst, a, b) }, 0.05
	return f
}

func (f *Function) kernel3(k func(dst, a, b, c []float64)) *Function {
	f.vector, f.Cost = k, 0.05
	return f
}

func (f *Function) steps() *Function {
	f.stepwise = true
	return f
}

func (f *Function) onlyLate() *Function {
	f.late = true
	return f
}

func (f *Function) costing(nanoseconds float64) *Function {
	f.Cost = nanoseconds
	return f
}

func (f *Function) code(opcode scalar.Opcode) *Function {
	f.opcode = opcode
	return f
}

func (f *Function) derivatives(partials ...*Function) *Function {
	f.partials = partials
	for _, partial := range partials {
		partial.late = partial.partials == nil
	}
	return f
}
