package report_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/kurumi-mcmc/kurumi/report"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func Example() {
	tr, err := trace.FromChains(map[string][][]float64{"slope": {{0.8, 1.3, 1.1, 0.9}, {1.2, 0.7, 1.0, 1.4}}})
	if err != nil {
		log.Fatal(err)
	}

	var page strings.Builder // or report.Save("report.html", ...)
	if err := report.Write(&page, tr, report.Options{Title: "Growth"}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Contains(page.String(), "too few draws"))
	// Output: true
}
