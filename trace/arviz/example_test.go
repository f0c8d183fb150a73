package arviz_test

import (
	"fmt"
	"log"

	"github.com/kurumi-mcmc/kurumi/trace/arviz"
)

func ExampleLoad() {
	tr, err := arviz.Load("testdata/default.zarr") // from to_zarr() in Python
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tr.Lengths())
	fmt.Println(tr.Values("effect[東京,2020-01-08]"))
	// Output:
	// [5 5]
	// [5 11 17 23 29 35 41 47 53 59] <nil>
}
