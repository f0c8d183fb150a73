package family_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/family"
)

func Example() {
	families := family.Of[dist.Distribution, dist.Support, dist.LocationScale]()
	fmt.Println(families.SameFamily(dist.Normal(0, 1), dist.Normal(2, 3)))
	fmt.Println(families.SameFamily(dist.Normal(0, 1), dist.Cauchy(0, 1)))
	// Output:
	// true
	// false
}
