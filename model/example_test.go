package model_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

func Example() {
	m := model.New()
	stores := m.Dim("store", []string{"Kyoto", "Nara"})
	store := m.Index("store_of", stores, []int{0, 0, 1})
	level := m.Param("level", dist.Normal(0, 10), stores)
	noise := m.Param("noise", dist.HalfNormal(1))
	m.Observe("sales", dist.Normal(level.Gather(store), noise), []float64{4.1, 3.8, 6.2})

	posterior, err := m.Compile()
	if err != nil {
		fmt.Println(err)
		return
	}
	for i := range posterior.Dim() {
		fmt.Println(posterior.CoordinateName(i))
	}
	// Output:
	// level[Kyoto]
	// level[Nara]
	// noise
}

func ExampleModel_With() {
	m := model.New()
	m.Observe("bought", dist.BernoulliLogit(m.Param("logit", dist.Normal(0, 2))), []float64{0, 1})

	fmt.Println(m.With(model.Set("bought", []bool{true, true, false})).Err())
	fmt.Println(m.With(model.Set("bought", []int{0, 1, 2})).Err())
	// Output:
	// <nil>
	// example_test.go:37: observation "bought": row 2 is 2, which BernoulliLogit cannot produce
}

func ExamplePosterior() {
	m := model.New()
	m.Param("x", dist.Normal(1, 2))
	posterior, err := m.Compile()
	if err != nil {
		fmt.Println(err)
		return
	}
	gradient := make([]float64, posterior.Dim())
	logDensity := posterior.NewEvaluator().LogDensityGradient([]float64{3}, gradient)
	fmt.Printf("%.3f %.1f\n", logDensity, gradient)
	// Output: -2.112 [-0.5]
}
