package conjugate_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/conjugate"
)

// Eight patients from the diabetes data of Efron, Hastie, Johnstone and Tibshirani (2004).
var (
	serum       = mat.NewVecDense(8, []float64{0.01482, 0.00784, 0.08450, 0.12902, -0.02953, 0.07912, -0.01812, 0.07341})
	progression = []float64{311, 122, 243, 248, 91, 281, 142, 295}
)

func Example() {
	posterior, err := conjugate.Fit(serum, progression, conjugate.Options{Standardize: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("mean %.1f, sd %.1f\n", posterior.Mean(), posterior.SD())

	prediction, err := posterior.Predict([]float64{0.1})
	if err != nil {
		log.Fatal(err)
	}
	low, high := prediction.Observation.Interval(0.94)
	fmt.Printf("a new patient at 0.1: %.0f to %.0f\n", low, high)
	// Output:
	// mean [177.9 907.4], sd [34.2 504.1]
	// a new patient at 0.1: 101 to 436
}

func ExampleLeastSquares() {
	fit, err := conjugate.LeastSquares(serum, progression, conjugate.LeastSquaresOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("coefficients %.1f, residual sd %.1f\n", fit.Coefficients, fit.ResidualSD)
	// Output: coefficients [173.1 1020.8], residual sd 68.1
}
