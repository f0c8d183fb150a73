package identity_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/inference/identity"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

func Example() {
	run := func(sd float64, options mcmc.Options) identity.Identity {
		m := model.New()
		m.Param("x", dist.Normal(0, sd))
		options = must.Get(options.Resolved())
		return must.Get(identity.Of(m, &options))
	}
	earlier := run(1, mcmc.Options{})
	fmt.Println(run(1, mcmc.Options{Draws: 5000}).Continues(earlier))
	fmt.Println(run(2, mcmc.Options{Sampler: mcmc.NUTS}).Continues(earlier))
	// Output:
	// <nil>
	// this is not the stored run: the prior of "x" has changed; Sampler is NUTS, but was automatic
}
