package evidence_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/evidence"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

// A coin shows 16 heads in 20 throws. Could it have any bias, or is it nearly fair?
func Example() {
	ctx := context.Background()
	weigh := func(prior dist.Distribution) evidence.Estimate {
		m := model.New()
		m.Observe("heads", dist.Binomial(20, m.Param("p", prior)), []float64{16})
		tr, err := mcmc.Sample(ctx, m, mcmc.Options{})
		if err != nil {
			log.Fatal(err)
		}
		e, err := evidence.Bridge(ctx, m, tr, evidence.Options{})
		if err != nil {
			log.Fatal(err)
		}
		return e
	}
	factor := evidence.BayesFactor(weigh(dist.Beta(1, 1)), weigh(dist.Beta(50, 50)))
	fmt.Printf("about %.0f to 1 for a bias\n", math.Exp(factor.Log))
	// Output: about 6 to 1 for a bias
}
