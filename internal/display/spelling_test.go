package display_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/display"
)

func ExampleSuggest() {
	fmt.Println(`no column "prise"` + display.Suggest("prise", []string{"price", "sold"}))
	// Output: no column "prise" (did you mean "price"?); there are price, sold
}
