package spelling_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/spelling"
)

func ExampleSuggest() {
	fmt.Println(`no column "prise"` + spelling.Suggest("prise", []string{"price", "sold"}))
	// Output: no column "prise" (did you mean "price"?); there are price, sold
}
