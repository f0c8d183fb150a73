package trace_test

import (
	"fmt"
	"log"

	"github.com/kurumi-mcmc/kurumi/trace"
)

func ExampleFromChains() {
	tr, err := trace.FromChains(map[string][][]float64{"slope": {{1, 2, 3, 4}, {5, 6, 7, 8}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tr.Values("slope"))

	thinned, err := tr.Thin(2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(thinned.Chains("slope"))

	_, err = tr.Values("slop")
	fmt.Println(err)
	// Output:
	// [1 2 3 4 5 6 7 8] <nil>
	// [[1 3] [5 7]] <nil>
	// trace: no variable "slop" (did you mean "slope"?); there are slope
}

func ExampleRecorder() {
	stores := trace.Dim{Name: "store", Size: 2, Labels: []string{"Kyoto", "Osaka"}}
	rec, err := trace.NewRecorder(trace.Layout{
		Variables: []trace.Variable{{Name: "sigma"}, {Name: "level", Dims: []trace.Dim{stores}}},
		Chains:    1,
		Draws:     2,
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, draw := range [][]float64{{0.5, 10, 20}, {0.6, 11, 21}} {
		if err := rec.Chain(0).Append(draw, nil, trace.Stats{}); err != nil {
			log.Fatal(err)
		}
	}
	tr := rec.Trace()
	fmt.Println(tr.Values("level[Osaka]"))
	fmt.Println(tr.Draws("level"))
	// Output:
	// [20 21] <nil>
	// [[10 20] [11 21]] <nil>
}
