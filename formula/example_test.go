package formula_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/table"
)

func ExampleBuild() {
	patients, err := table.New(
		table.Numbers("x", []float64{0.01482, 0.00784, 0.08450, 0.12902, -0.02953, 0.07912, -0.01812, 0.07341}),
		table.Numbers("y", []float64{311, 122, 243, 248, 91, 281, 142, 295}),
	)
	if err != nil {
		log.Fatal(err)
	}
	r, err := formula.Build(patients, "y ~ x", formula.Options{Priors: []string{"sigma=HalfNormal(100)"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Design)

	tr, err := mcmc.Sample(context.Background(), r.Model, mcmc.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, v := range tr.Variables() {
		fmt.Println(v.Name)
	}
	// Output:
	// Formula: y ~ x
	// Family: gaussian
	// Priors:
	//   Intercept = Normal(220, 260)  (default)
	//   x = Normal(0, 3800)  (default)
	//   sigma = HalfNormal(100)
	// Intercept
	// x
	// sigma
}

func ExampleError() {
	sales, err := table.New(table.Numbers("sold", []float64{3, 5, 4}), table.Numbers("price", []float64{9, 7, 8}))
	if err != nil {
		log.Fatal(err)
	}
	_, err = formula.Build(sales, "sold ~ log(price", formula.Options{})
	fmt.Println(err)
	// Output:
	// character 11: this bracket is never closed
	//     sold ~ log(price
	//               ^
}
