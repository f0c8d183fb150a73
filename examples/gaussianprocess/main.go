// Gaussianprocess learns a smooth curve from noisy points, and predicts it between and beyond them.
// The band widens in a gap in the data and past their end. The data are simulated.
//
//	go run ./examples/gaussianprocess
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/gp"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

// grid holds the points to predict at.
var grid = []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}

const trueNoise = 0.2

func trueCurve(x float64) float64 { return math.Sin(x) + 0.5*math.Cos(x/2) }

// simulate returns noisy points from 0 to 10, with none between 4 and 6.
func simulate() (xs, ys []float64) {
	random := rand.New(rand.NewPCG(1, 1))
	for x := 0.0; x <= 10; x += 0.25 {
		if x <= 4 || x >= 6 {
			xs, ys = append(xs, x), append(ys, trueCurve(x)+trueNoise*random.NormFloat64())
		}
	}
	return xs, ys
}

func curveModel(xs, ys []float64) *model.Model {
	m := model.New()
	amplitude := m.Param("amplitude", dist.HalfNormal(2))
	// The data cannot show lengths below their spacing or above their span, so the prior avoids both.
	length := m.Param("length", dist.InverseGamma(5, 10))
	noise := m.Param("noise", dist.HalfNormal(1))

	// The noise is Normal, so the curve is integrated out of the fit.
	process := gp.Process{Kernel: gp.Matern52(amplitude, length)}
	f := process.Marginal(m, "y", m.Data("x", xs), noise, ys)

	m.Derived("curve", f.Predict(m.Data("grid", grid)).Draw(m, "curve_z"))
	return m
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer) error {
	tr, err := mcmc.Sample(ctx, curveModel(simulate()), mcmc.Options{})
	if err != nil {
		return err
	}
	summary := diagnostics.Summarize(tr)
	fmt.Fprintln(w, summary.Text(12))

	fmt.Fprintf(w, "\n%3s %6s %6s %16s\n", "x", "true", "mean", "94% HDI")
	for i, x := range grid {
		curve, err := summary.Row(fmt.Sprintf("curve[%d]", i))
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "%3.0f %6.2f %6.2f %6.2f to %6.2f\n", x, trueCurve(x), curve.Mean, curve.HDILow, curve.HDIHigh)
	}
	return nil
}
