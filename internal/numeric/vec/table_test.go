package vec

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The scalar arguments of every kernel that has any.
const s, u = -1.75, 0.3

// A kernelCase describes one kernel by what it does to a single element.
type kernelCase struct {
	name   string
	inputs int
	low    float64 // ordinary inputs are drawn from [low, 5)

	run     func(dst, a, b, c []float64) float64
	element func(a, b, c float64) float64 // what is stored, if anything
	term    func(a, b, c float64) float64 // what is summed, if anything
}

func unary(name string, low float64, kernel func(dst, x []float64), element func(x float64) float64) kernelCase {
	return kernelCase{
		name: name, inputs: 1, low: low,
		run:     func(dst, a, _, _ []float64) float64 { kernel(dst, a); return 0 },
		element: func(a, _, _ float64) float64 { return element(a) },
	}
}

func binary(name string, kernel func(dst, a, b []float64), element func(a, b float64) float64) kernelCase {
	return kernelCase{
		name: name, inputs: 2, low: -5,
		run:     func(dst, a, b, _ []float64) float64 { kernel(dst, a, b); return 0 },
		element: func(a, b, _ float64) float64 { return element(a, b) },
	}
}

func ternary(name string, kernel func(dst, a, b, c []float64), element func(a, b, c float64) float64) kernelCase {
	return kernelCase{
		name: name, inputs: 3, low: -5, element: element,
		run: func(dst, a, b, c []float64) float64 { kernel(dst, a, b, c); return 0 },
	}
}

func sumOf(name string, low float64, kernel func(x []float64) float64, term func(x float64) float64) kernelCase {
	return kernelCase{
		name: name, inputs: 1, low: low,
		run:  func(_, a, _, _ []float64) float64 { return kernel(a) },
		term: func(a, _, _ float64) float64 { return term(a) },
	}
}

func pick(cond bool, yes, no float64) float64 {
	if cond {
		return yes
	}
	return no
}

func referenceLgamma(x float64) float64 {
	if math.Abs(x) < 1e-300 {
		return -referenceLog(math.Abs(x))
	}
	result, _ := math.Lgamma(x)
	return result
}

// referenceLog makes up for math.Log, which on some processors is wrong for subnormal numbers.
func referenceLog(x float64) float64 {
	if x < 1e-300 {
		return math.Log(x*0x1p100) - 100*math.Ln2
	}
	return math.Log(x)
}

func softplus(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }
func sigmoid(x float64) float64  { return math.Exp(-softplus(-x)) }

var kernelCases = []kernelCase{
	{
		name:    "Fill",
		run:     func(dst, _, _, _ []float64) float64 { Fill(dst, s); return 0 },
		element: func(_, _, _ float64) float64 { return s },
	},
	binary("Add", Add, func(a, b float64) float64 { return a + b }),
	binary("Sub", Sub, func(a, b float64) float64 { return a - b }),
	binary("Mul", Mul, func(a, b float64) float64 { return a * b }),
	binary("Div", Div, func(a, b float64) float64 { return a / b }),
	binary("Max", Max, func(a, b float64) float64 { return max(a, b) }),
	binary("Min", Min, func(a, b float64) float64 { return min(a, b) }),
	unary("Scale", -5, func(dst, x []float64) { Scale(dst, s, x) }, func(x float64) float64 { return s * x }),
	unary("Affine", -5, func(dst, x []float64) { Affine(dst, s, x, u) }, func(x float64) float64 { return s*x + u }),
	unary("ScalarDiv", -5, func(dst, x []float64) { ScalarDiv(dst, s, x) }, func(x float64) float64 { return s / x }),
	binary("Axpy", func(dst, x, y []float64) { Axpy(dst, s, x, y) }, func(x, y float64) float64 { return s*x + y }),
	binary("Axpby", func(dst, x, y []float64) { Axpby(dst, s, x, u, y) }, func(x, y float64) float64 { return s*x + u*y }),
	binary("ScaledMul", func(dst, a, b []float64) { ScaledMul(dst, s, a, b) }, func(a, b float64) float64 { return s * (a * b) }),
	ternary("MulAdd", MulAdd, func(a, b, c float64) float64 { return a*b + c }),
	binary("MulZero", MulZero, func(a, b float64) float64 { return pick(a == 0, 0, a*b) }),
	binary("Less", Less, func(a, b float64) float64 { return pick(a < b, 1, 0) }),
	binary("LessEqual", LessEqual, func(a, b float64) float64 { return pick(a <= b, 1, 0) }),
	binary("Equal", Equal, func(a, b float64) float64 { return pick(a == b, 1, 0) }),
	ternary("Select", Select, func(cond, a, b float64) float64 { return pick(cond != 0, a, b) }),
	unary("Abs", -5, Abs, math.Abs),
	unary("Sqrt", 0, Sqrt, math.Sqrt),
	unary("Exp", -5, Exp, math.Exp),
	unary("Expm1", -5, Expm1, math.Expm1),
	unary("ExpNegAbs", -5, ExpNegAbs, func(x float64) float64 { return math.Exp(-math.Abs(x)) }),
	binary("Logistic", Logistic, func(x, e float64) float64 { return pick(x >= 0, 1, e) / (1 + e) }),
	unary("Log", 0, Log, referenceLog),
	unary("Log1p", -1, Log1p, math.Log1p),
	unary("Lgamma", 0, Lgamma, referenceLgamma),
	unary("Digamma", 0, Digamma, ScalarDigamma),
	unary("Erf", -5, Erf, math.Erf),
	unary("Erfc", -5, Erfc, math.Erfc),
	unary("LogNormalCDF", -5, LogNormalCDF, ScalarLogNormalCDF),

	sumOf("Sum", -5, Sum, func(x float64) float64 { return x }),
	sumOf("SumLog", 0, SumLog, referenceLog),
	sumOf("SumLog1p", 0, SumLog1p, math.Log1p),
	sumOf("SumLog1pSigned", -1, SumLog1p, math.Log1p),
	{
		name: "Dot", inputs: 2, low: -5,
		run:  func(_, a, b, _ []float64) float64 { return Dot(a, b) },
		term: func(a, b, _ float64) float64 { return a * b },
	},
	{
		name: "SoftplusSum", inputs: 1, low: -5,
		run:     func(dst, x, _, _ []float64) float64 { return SoftplusSum(dst, x) },
		element: func(x, _, _ float64) float64 { return sigmoid(x) },
		term:    func(x, _, _ float64) float64 { return softplus(x) },
	},
}

// onEveryPath runs a test or a benchmark on each path that this processor and build support.
func onEveryPath[T interface {
	testing.TB
	Run(string, func(T)) bool
}](t T, test func(T)) {
	defer func(chosen kernelPath) { path = chosen }(path)
	for path = range bestPath() + 1 {
		t.Run(Path(), test)
	}
}

// forEveryKernel runs a test of each kernel on each path.
func forEveryKernel(t *testing.T, test func(*testing.T, kernelCase)) {
	onEveryPath(t, func(t *testing.T) {
		for _, k := range kernelCases {
			t.Run(k.name, func(t *testing.T) { test(t, k) })
		}
	})
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func uniform(rng *rand.Rand, n int, low, high float64) []float64 {
	x := Aligned(n)
	for i := range x {
		x[i] = low + (high-low)*rng.Float64()
	}
	return x
}

// testLengths covers every tail, and both sides of the ends of the reductions' blocks.
func testLengths() []int {
	lengths := []int{191, 192, 193, 256, 384, 385, 511, 513, 2049, 4096, 4100, 8300}
	for n := range 71 {
		lengths = append(lengths, n)
	}
	return lengths
}

// near reports whether got is within tolerance of want, or is the same infinity or also NaN.
func near(want, got, tolerance float64) bool {
	if math.IsNaN(want) || math.IsInf(want, 0) {
		return same(want, got)
	}
	return math.Abs(want-got) <= tolerance
}

func same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

// A guarded slice lies between values that no kernel may overwrite or let into a result.
type guarded struct{ data, before, after []float64 }

var guardBits = math.Float64bits(math.NaN()) | 0xbad0

// guard copies x to offset elements past a cache line's start.
func guard(x []float64, offset int) guarded {
	buffer := Aligned(16 + offset + len(x) + 16)
	for i := range buffer {
		buffer[i] = math.Float64frombits(guardBits)
	}
	start := 16 + offset
	end := start + copy(buffer[start:], x)
	return guarded{buffer[start:end], buffer[:start], buffer[end:]}
}

func (g guarded) intact() bool {
	for _, side := range [][]float64{g.before, g.after} {
		for _, v := range side {
			if math.Float64bits(v) != guardBits {
				return false
			}
		}
	}
	return true
}
