package table_test

import (
	"fmt"
	"log"
	"math"
	"strings"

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

func ExampleRead() {
	const saved = "Weekly sales;\r\n;\r\nStore ;Price\r\nKyoto;1.299,50\r\nNara;7,25\r\n"
	sales, err := table.Read(strings.NewReader(saved), table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	price, _ := sales.Column("price")
	fmt.Println(price.Numbers())
	store, _ := sales.Column("store")
	_, err = store.Numbers()
	fmt.Println(err)
	// Output:
	// [1299.5 7.25] <nil>
	// line 4, column "Store": "Kyoto" is not a number
}
