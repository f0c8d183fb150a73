package posterior_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/stan/check"
	"github.com/kurumi-mcmc/kurumi/internal/stan/posterior"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
)

func ExampleNew() {
	program, _ := syntax.Parse("coin.stan", `data { array[3] int y; }
		parameters { real<lower=0, upper=1> p; }
		model { p ~ beta(2, 2); for (n in 1:3) y[n] ~ bernoulli(p); }`, nil)
	_ = check.Program(program)
	p, _ := posterior.New(program, map[string]any{"y": []int{1, 0, 1}}, posterior.Options{})
	definition, _ := p.Model.Definition()
	for _, site := range definition.Sites {
		fmt.Printf("%v %q: %s\n", site.Kind, site.Name, site.Dist.Name())
	}
	// Output:
	// parameter "p": Beta
	// observation "bernoulli_lpmf on line 3": Bernoulli
}
