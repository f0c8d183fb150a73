// Marketing fits a marketing-mix model, with carry-over and saturation, and asks what another budget
// would have sold. The data are simulated, so the results are shown beside the truth.
//
//	go run ./examples/marketing -out marketing.png
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/plot"
)

func main() {
	out := flag.String("out", "", "draw the channels and the gain in this `file`")
	export := flag.Bool("export", false, "print the data as JSON, and fit nothing")
	flag.Parse()
	d := simulateMarket(20, 156)
	var err error
	if *export {
		err = json.NewEncoder(os.Stdout).Encode(map[string]any{"weeks": d.weeks, "regions": d.regions, "spend": d.spend, "sales": d.sales})
	} else {
		err = run(context.Background(), os.Stdout, d, mcmc.Options{}, *out)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, d market, options mcmc.Options, picture string) error {
	tr, err := mcmc.Sample(ctx, mixModel(d), options)
	if err != nil {
		return err
	}
	summary := diagnostics.Summarize(tr)
	names, values := []string{"gain"}, []float64{d.gain}
	for _, parameter := range []string{"decay", "half", "shape", "log_effect"} {
		for c, channel := range channelNames {
			names, values = append(names, parameter+"["+channel+"]"), append(values, truth[parameter][c])
		}
	}
	fmt.Fprintf(w, "%-18s %7s %7s %6s %7s\n", "", "mean", "sd", "ESS", "true")
	for i, name := range names {
		row, err := summary.Row(name)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "%-18s %7.3f %7.3f %6.0f %7.3f\n", name, row.Mean, row.SD, row.BulkESS, values[i])
	}
	if picture == "" {
		return nil
	}
	return plot.Grid(2, plot.Forest(tr, "log_effect"), plot.Posterior(tr, "gain")).Save(picture)
}
