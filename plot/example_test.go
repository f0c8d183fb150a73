package plot_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/kurumi-mcmc/kurumi/plot"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func Example() {
	tr, err := trace.FromChains(map[string][][]float64{"slope": {{0.8, 1.3, 1.1, 0.9}, {1.2, 0.7, 1.0, 1.4}}})
	if err != nil {
		log.Fatal(err)
	}

	var picture strings.Builder // or Save("slope.png")
	if err := plot.Posterior(tr, "slope").Titled("Growth").Write(&picture, plot.SVG); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Contains(picture.String(), "mean 1.05"))
	// Output: true
}
