package autodiff_test

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
)

// The value and gradient of every elementwise function, on 1,000 elements whose range the compiler does not know.
func BenchmarkElementwise(b *testing.B) {
	const count = 1000
	input := ad.Input("x", 2*count)
	x, y := input.Slice(0, count), input.Slice(count, 2*count)
	results := map[string]expr{
		"Atan2": ad.Atan2(x, y), "LogBeta": ad.LogBeta(x, y), "LogBetaI": ad.LogBetaI(y, y, x), "LogGammaP": ad.LogGammaP(y, x),
		"LogGammaQ": ad.LogGammaQ(y, x), "LogGammaRatio": ad.LogGammaRatio(x, y), "LogSkewNormalCDF": ad.LogSkewNormalCDF(x, y),
		"Log1mExp": x.Neg().Log1mExp(), "Hill/Pow": x.Pow(y.At(0)).Reciprocal().Shift(1).Reciprocal(), "Hill/Sigmoid": x.Log().Mul(y.At(0)).Sigmoid(),
	}
	for i := range reflect.TypeOf(x).NumMethod() {
		var result expr
		switch f := reflect.ValueOf(x).Method(i).Interface().(type) {
		case func() expr:
			result = f()
		case func(expr) expr:
			result = f(y)
		}
		if name := reflect.TypeOf(x).Method(i).Name; result.Err() == nil && result.Shape().Equal(x.Shape()) && results[name] == (expr{}) {
			results[name] = result
		}
	}
	r, point := random(1), make([]float64, 2*count)
	for i := range point {
		point[i] = 0.1 + 0.8*r.Float64()
	}
	for _, name := range slices.Sorted(maps.Keys(results)) {
		b.Run(name, func(b *testing.B) { timeGradient(b, point, results[name].Square().Sum(), input) })
	}
}
