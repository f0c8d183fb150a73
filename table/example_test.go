package table_test

import (
	"fmt"
	"log"
	"math"

	"github.com/kurumi-mcmc/kurumi/table"
)

func ExampleNew() {
	sales, err := table.New(
		table.Numbers("Price", []float64{2.5, math.NaN(), 3}),
		table.Strings("store", []string{"Osaka", "Nara", "Kyoto"}),
	)
	if err != nil {
		log.Fatal(err)
	}
	price, _ := sales.Column("price")
	fmt.Println(price.CheckComplete())

	complete, _ := sales.DropMissing("price")
	store, _ := complete.Column("store")
	fmt.Println(store.Categories())

	_, err = sales.Column("stor")
	fmt.Println(err)
	// Output:
	// row 1, column "Price": the value is missing
	// [Kyoto Osaka] [1 0]
	// no column "stor" (did you mean "store"?); there are Price, store
}
