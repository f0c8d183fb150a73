package spatial_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/optimize"
	"github.com/kurumi-mcmc/kurumi/spatial"
)

// Three regions lie in a row. The middle one was not measured, and takes after its neighbours.
func ExampleICAR() {
	m := model.New()
	regions := m.Dim("region", []string{"west", "middle", "east"})
	effect := spatial.ICAR(m, "z", [][]int{{1}, {0, 2}, {1}}, 1, regions)
	level := m.Derived("level", m.Param("mean", dist.Flat()).Add(effect), regions)
	m.Observe("y", dist.Normal(level.Gather(m.Index("region_of", regions, []int{0, 2})), 1), []float64{2, 6})
	best, err := optimize.MAP(context.Background(), m, optimize.Options{})
	if err != nil {
		log.Fatal(err)
	}
	levels, _ := best.Values("level")
	fmt.Printf("%.1f\n", levels)
	// Output: [3.0 4.0 5.0]
}
