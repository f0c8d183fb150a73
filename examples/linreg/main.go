// Linreg fits a straight line to eight points: by least squares, by conjugate regression, and then
// by NUTS and MAP under Flat and under Normal priors, each beside its exact posterior.
// It writes pictures of the fits and a report. docs/tutorial.md explains them.
//
//	go run ./examples/linreg [-out folder]
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/conjugate"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/optimize"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func main() {
	folder := flag.String("out", "", "the folder for the pictures and the report (default: a new temporary one)")
	flag.Parse()
	if err := run(context.Background(), os.Stdout, *folder); err != nil {
		log.Fatal(err)
	}
}

// A fit is one choice of priors, and what came of it.
type fit struct {
	title, moral string
	priors       priors

	draws *trace.Trace
	mode  [3]float64
}

func run(ctx context.Context, w io.Writer, folder string) error {
	leastSquares, posterior, err := closedForms(w)
	if err != nil {
		return err
	}
	flat := &fit{
		title: "Flat priors on the line, HalfNormal(1) on sigma", priors: flatPriors,
		moral: "This is the least-squares line. But HalfNormal(1) holds sigma far below the residual sd,\n" +
			"so the line looks much more certain than it is.",
	}
	normal := &fit{
		title: "Normal(0, 1) priors on the line, HalfNormal(1) on sigma", priors: normalPriors,
		moral: "The least-squares line lies hundreds of prior sds away. Calling all of y noise costs far\n" +
			"less, and then eight points say almost nothing: both coefficients keep their prior sd of 1.",
	}
	wide := &fit{
		title: "Flat priors on the line, HalfNormal(100) on sigma", priors: widePriors,
		moral: "With a prior on the scale of the data, sigma agrees with the residuals and the line is as\n" +
			"uncertain as it should be. R-hat and ESS are healthy in all three fits: they check the\n" +
			"sampler, not the priors.",
	}
	for i, f := range []*fit{flat, normal, wide} {
		fmt.Fprintf(w, "\n%d. %s\n\n", i+3, f.title)
		if err := f.compare(ctx, w); err != nil {
			return err
		}
		fmt.Fprintf(w, "\n%s\n", f.moral)
	}

	if folder == "" {
		folder, err = os.MkdirTemp("", "kurumi-linreg-")
	} else {
		err = os.MkdirAll(folder, 0o777)
	}
	if err != nil {
		return err
	}
	if err := draw(ctx, folder, leastSquares, posterior, flat, normal, wide); err != nil {
		return err
	}
	fmt.Fprintf(w, "\nThe pictures, and report.html on the Normal fit, are in %s\n", folder)
	return nil
}

// closedForms prints the two fits that need no sampling.
func closedForms(w io.Writer) (*conjugate.LeastSquaresFit, *conjugate.Posterior, error) {
	x := mat.NewVecDense(len(xs), xs)

	best, err := conjugate.LeastSquares(x, ys, conjugate.LeastSquaresOptions{})
	if err != nil {
		return nil, nil, err
	}
	fmt.Fprintf(w, "1. Least squares\n\n")
	fmt.Fprintf(w, "y = %.3f + %.3f x, with a residual sd of %.3f\n", best.Coefficients[0], best.Coefficients[1], best.ResidualSD)

	posterior, err := conjugate.Fit(x, ys, conjugate.Options{PriorPrecision: 1, NoisePrecision: 1, Standardize: true})
	if err != nil {
		return nil, nil, err
	}
	fmt.Fprintf(w, "\n2. Conjugate regression: prior and noise precision 1, on standardised data\n\n")
	fmt.Fprintf(w, "%-9s %10s %10s\n", "", "mean", "sd")
	for j, name := range parameters[:2] {
		fmt.Fprintf(w, "%-9s %10.3f %10.3f\n", name, posterior.Mean()[j], posterior.SD()[j])
	}
	return best, posterior, nil
}

// compare samples and optimises one model, and prints each figure beside its exact value.
// Then it prints what the summary finds.
func (f *fit) compare(ctx context.Context, w io.Writer) error {
	m := regression(f.priors)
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
	for j, want := range exact(f.priors) {
		chains, err := tr.Chains(parameters[j])
		if err != nil {
			return err
		}
		mode, err := best.Value(parameters[j])
		if err != nil {
			return err
		}
		f.mode[j] = mode
		got := diagnostics.Describe(chains)
		fmt.Fprintf(w, "%-9s %10.3f %9.3f %10.3f %9.3f %10.3f %9.3f %7.3f %5.0f\n",
			parameters[j], got.Mean, want.mean, got.SD, want.sd, mode, want.mode, got.RHat, got.BulkESS)
	}
	f.draws = tr

	// A summary with no rows prints its headline and findings.
	summary := diagnostics.Summarize(tr)
	summary.Rows = nil
	fmt.Fprintf(w, "\n%v\n", summary)
	return nil
}
