// Linreg fits a straight line to eight points: by least squares, by conjugate regression, and then
// by NUTS and MAP under Flat and under Normal priors, each beside its exact posterior.
//
//	go run ./examples/linreg
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/conjugate"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/optimize"
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer) error {
	if err := closedForms(w); err != nil {
		return err
	}
	for _, step := range []struct {
		title  string
		priors priors
		moral  string
	}{
		{
			"3. Flat priors on the line, HalfNormal(1) on sigma", flatPriors,
			"This is the least-squares line. But HalfNormal(1) holds sigma far below the residual sd,\n" +
				"so the line looks much more certain than it is.",
		},
		{
			"4. Normal(0, 1) priors on the line, HalfNormal(1) on sigma", normalPriors,
			"The least-squares line lies hundreds of prior sds away. Calling all of y noise costs far\n" +
				"less, and then eight points say almost nothing: both coefficients keep their prior sd of 1.",
		},
		{
			"5. Flat priors on the line, HalfNormal(100) on sigma", widePriors,
			"With a prior on the scale of the data, sigma agrees with the residuals and the line is as\n" +
				"uncertain as it should be. R-hat and ESS are healthy in all three fits: they check the\n" +
				"sampler, not the priors.",
		},
	} {
		fmt.Fprintf(w, "\n%s\n\n", step.title)
		if err := compare(ctx, w, step.priors); err != nil {
			return err
		}
		fmt.Fprintf(w, "\n%s\n", step.moral)
	}
	return nil
}

// closedForms prints the two fits that need no sampling.
func closedForms(w io.Writer) error {
	x := mat.NewVecDense(len(xs), xs)

	fit, err := conjugate.LeastSquares(x, ys, conjugate.LeastSquaresOptions{})
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "1. Least squares\n\n")
	fmt.Fprintf(w, "y = %.3f + %.3f x, with a residual sd of %.3f\n", fit.Coefficients[0], fit.Coefficients[1], fit.ResidualSD)

	posterior, err := conjugate.Fit(x, ys, conjugate.Options{PriorPrecision: 1, NoisePrecision: 1, Standardize: true})
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "\n2. Conjugate regression: prior and noise precision 1, on standardised data\n\n")
	fmt.Fprintf(w, "%-9s %10s %10s\n", "", "mean", "sd")
	for j, name := range parameters[:2] {
		fmt.Fprintf(w, "%-9s %10.3f %10.3f\n", name, posterior.Mean()[j], posterior.SD()[j])
	}
	return nil
}

// compare samples and optimises one model, and prints each figure beside its exact value.
func compare(ctx context.Context, w io.Writer, p priors) error {
	m := regression(p)
	tr, err := mcmc.Sample(ctx, m, mcmc.Options{Draws: 1000, Chains: 2, Seed: 1, Sampler: mcmc.NUTS})
	if err != nil {
		return err
	}
	best, err := optimize.MAP(ctx, m, optimize.Options{})
	if err != nil {
		return err
	}

	fmt.Fprintf(w, "%-9s %10s %9s %10s %9s %10s %9s %7s %5s\n",
		"", "NUTS mean", "exact", "NUTS sd", "exact", "MAP", "exact", "R-hat", "ESS")
	for j, want := range exact(p) {
		chains, err := tr.Chains(parameters[j])
		if err != nil {
			return err
		}
		mode, err := best.Value(parameters[j])
		if err != nil {
			return err
		}
		got := diagnostics.Describe(chains)
		fmt.Fprintf(w, "%-9s %10.3f %9.3f %10.3f %9.3f %10.3f %9.3f %7.3f %5.0f\n",
			parameters[j], got.Mean, want.mean, got.SD, want.sd, mode, want.mode, got.RHat, got.BulkESS)
	}
	return nil
}
