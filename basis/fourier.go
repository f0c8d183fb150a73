package basis

import (
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Fourier returns 2·order columns for a season: sin(2π·k·t/period) and then its cosine, for
// each k from 1 to order. The period is a number or a scalar expression.
func Fourier[P autodiff.Operand](t Expr, period P, order int) Expr {
	if t = column("Fourier", t, checkRange("the order", order, 1, mostColumns)); t.Err() != nil {
		return t
	}
	var frequencies, phases []float64
	for k := 1; k <= order; k++ {
		frequency := 2 * math.Pi * float64(k)
		frequencies = append(frequencies, frequency, frequency)
		phases = append(phases, 0, math.Pi/2)
	}
	cycles := t.Div(autodiff.Compose("Fourier", checkPeriod, autodiff.Const(period)))
	cycles = cycles.Sub(cycles.Floor()) // sines of large angles are slow
	return cycles.Outer(autodiff.Const(frequencies)).Add(autodiff.Const(phases).ExpandRows(t)).Sin()
}

func checkPeriod(args ...Expr) (Expr, error) {
	period := args[0]
	if len(period.Shape()) > 0 {
		return period, fmt.Errorf("the period must be a scalar, not %v", period.Shape())
	}
	if at, v := period.Find(func(v float64) bool { return !(v > 0 && vec.Finite(v)) }); at >= 0 {
		return period, fmt.Errorf("the period must be finite and above 0, not %v", v)
	}
	return period, nil
}
