package main

func arithmeticKernels() []kernel {
	const ab = "a, b []float64"
	return []kernel{
		elementwise("Fill", "s float64", "s", light,
			func(in []value) value { return in[0] }),
		elementwise("Add", ab, "a + b", light,
			func(in []value) value { return in[0].add(in[1]) }),
		elementwise("Sub", ab, "a - b", light,
			func(in []value) value { return in[0].sub(in[1]) }),
		elementwise("Mul", ab, "a * b", light,
			func(in []value) value { return in[0].mul(in[1]) }),
		elementwise("Div", ab, "a / b", light,
			func(in []value) value { return in[0].div(in[1]) }),
		elementwise("Max", ab, "max(a, b)", light,
			func(in []value) value { return in[0].unordered(in[0]).choose(in[0], in[0].max(in[1])) }).
			documented("sets dst to the larger of a and b, or NaN if either is. A zero may have either sign."),
		elementwise("Min", ab, "min(a, b)", light,
			func(in []value) value { return in[0].unordered(in[0]).choose(in[0], in[0].min(in[1])) }).
			documented("sets dst to the smaller of a and b, or NaN if either is. A zero may have either sign."),

		elementwise("Scale", "s float64, x []float64", "s * x", light,
			func(in []value) value { return in[0].mul(in[1]) }),
		elementwise("Affine", "s float64, x []float64, t float64", "s*x + t", light,
			func(in []value) value { return in[1].hornerStep(in[0], in[2]) }),
		elementwise("Axpy", "s float64, x, y []float64", "s*x + y", light,
			func(in []value) value { return in[2].addProduct(in[0], in[1]) }),
		elementwise("Axpby", "s float64, x []float64, t float64, y []float64", "s*x + t*y", light,
			func(in []value) value { return in[2].mul(in[3]).addProduct(in[0], in[1]) }),
		elementwise("MulAdd", "a, b, c []float64", "a*b + c", light,
			func(in []value) value { return in[2].addProduct(in[0], in[1]) }),
		elementwise("ScaledMul", "s float64, a, b []float64", "s * (a * b)", light,
			func(in []value) value { return in[0].mul(in[1].mul(in[2])) }),
		elementwise("ScalarDiv", "s float64, x []float64", "s / x", light,
			func(in []value) value { return in[0].div(in[1]) }),
		function("Abs", "math.Abs(x)", "sets dst to |x|.", light, value.abs),
		function("Sqrt", "math.Sqrt(x)", "sets dst to the square root of x.", light, value.sqrt),

		elementwise("MulZero", ab, "choose(a == 0, 0, a*b)", light,
			func(in []value) value { return in[0].equal(0).choose(0, in[0].mul(in[1])) }).
			documented("sets dst to a * b, but to 0 where a is 0 even if b is infinite or NaN."),
		elementwise("Less", ab, "choose(a < b, 1, 0)", light,
			func(in []value) value { return in[0].less(in[1]).choose(1, 0) }).
			documented("sets dst to 1 where a < b and to 0 elsewhere."),
		elementwise("LessEqual", ab, "choose(a <= b, 1, 0)", light,
			func(in []value) value { return in[0].lessEqual(in[1]).choose(1, 0) }).
			documented("sets dst to 1 where a <= b and to 0 elsewhere."),
		elementwise("Equal", ab, "choose(a == b, 1, 0)", light,
			func(in []value) value { return in[0].equal(in[1]).choose(1, 0) }).
			documented("sets dst to 1 where a == b and to 0 elsewhere."),
		elementwise("Select", "cond, a, b []float64", "choose(cond != 0, a, b)", schedule{2, 4, true},
			func(in []value) value { return in[0].equal(0).choose(in[2], in[1]) }).
			documented("sets dst to a where cond != 0 and to b elsewhere."),

		plainSum("Sum", "returns the sum of x.", "x []float64",
			func(acc, in []value) value { return acc[0].increase(in[0]) }),
		plainSum("Dot", "returns the sum of a * b.", ab,
			func(acc, in []value) value { return acc[0].addProduct(in[0], in[1]) }),
	}
}

// plainSum describes a reduction whose one accumulator is the sum itself.
func plainSum(name, doc, params string, step func(acc, in []value) value) kernel {
	return reduction{
		name: name, doc: doc, params: params, schedule: light,
		start:  []float64{0},
		step:   step,
		merge:  func(acc, other []value) { acc[0].increase(other[0]) },
		finish: func(acc []value) value { return acc[0] },
	}.kernel()
}
