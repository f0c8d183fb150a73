package diagnostics_test

import (
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// normalChains returns a chain of 1000 draws around each of the means.
func normalChains(seed uint64, sd float64, means ...float64) [][]float64 {
	rng := rand.New(rand.NewPCG(seed, 0))
	chains := make([][]float64, len(means))
	for c, mean := range means {
		for range 1000 {
			chains[c] = append(chains[c], mean+sd*rng.NormFloat64())
		}
	}
	return chains
}

func ExampleSummarize() {
	tr, err := trace.FromChains(map[string][][]float64{
		"intercept": normalChains(1, 12, 250, 250, 250, 250),
		"slope":     normalChains(2, 0.05, 0.3, 0.3, 0.3, 0.4), // the last chain is astray
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(diagnostics.Summarize(tr))
	// Output:
	// 4 chains of 1,000 draws; 94% highest-density intervals
	//
	//                mean       sd   hdi_low  hdi_high  mcse_mean  mcse_sd  ess_bulk  ess_tail  r_hat
	// intercept  249.7     11.9     228.7     273.1         0.18    0.13        4124      4016  1.000
	// slope        0.3242   0.0664    0.2105    0.4581      0.022   0.0081        10        34  1.318
	//
	// Findings:
	// - The chains have not converged: R-hat is above 1.01, by more than chance explains, for slope
	//   (1.318). Run a longer warm-up and more draws; if it stays high, look for several modes or for
	//   parameters that the data cannot tell apart.
	// - The effective sample size is under 400 for slope (bulk 10), so means and intervals are imprecise.
	//   Get the chains to agree first; more draws alone may not help.
	//
	// Checked the sampling. The fit to the data was not checked.
}

func ExampleCheck() {
	tr, err := trace.FromChains(map[string][][]float64{"slope": normalChains(2, 0.05, 0.3, 0.3, 0.3, 0.4)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(diagnostics.Check(tr))
	// Output:
	// the chains disagree: R-hat is above 1.05 for slope (1.318)
}

func ExampleRHat() {
	fmt.Println(diagnostics.RHat([][]float64{{1, 1, 1, 1}, {2, 2, 2, 2}}))
	// Output:
	// NaN each chain is stuck at a value of its own
}
