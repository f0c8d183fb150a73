package quadrature_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/quadrature"
)

func of(f func(x float64) float64) quadrature.Integrand {
	return func(x, _ float64) []float64 { return []float64{f(x)} }
}

func Example() {
	integrals, _ := quadrature.Integrate(of(math.Sin), 0, math.Pi, 1e-8)
	fmt.Printf("%.12f\n", integrals[0])
	// Output: 2.000000000000
}

func TestClosedForms(t *testing.T) {
	inf := math.Inf(1)
	for name, c := range map[string]struct {
		f          func(float64) float64
		a, b, want float64
	}{
		"singular at a limit": {math.Log, 0, 1, -1},
		"odd":                 {math.Sin, -2, 2, 0},
		"to the left":         {math.Exp, -inf, 1, math.E},
		"heavy tails":         {func(x float64) float64 { return 1 / (1 + x*x) }, -inf, inf, math.Pi},
		"overflowing far out": {func(x float64) float64 { return math.Pow(x, 4) * math.Exp(-x) }, 0, inf, 24},
	} {
		integrals, rule := quadrature.Integrate(of(c.f), c.a, c.b, 1e-8)
		require.NotNil(t, integrals, name)
		assert.InDelta(t, c.want, integrals[0], 1e-12, name)
		sum := 0.0
		for _, node := range rule {
			sum += node.Weight * c.f(node.X)
		}
		assert.InDelta(t, c.want, sum, 1e-12, name)
	}
}

func TestAnIntegralThatDoesNotExistIsNil(t *testing.T) {
	for name, f := range map[string]func(float64) float64{
		"divergent": func(x float64) float64 { return 1 / x },
		"undefined": func(x float64) float64 { return math.Sqrt(x - 0.3) },
	} {
		integrals, _ := quadrature.Integrate(of(f), 0, 1, 1e-8)
		assert.Nil(t, integrals, name)
	}
}
