package reliability_test

import (
	"fmt"
	"strings"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

// A model that is too large is refused as it is declared.
func Example() {
	m := model.New()
	m.Param("x", dist.Normal(0, 1), model.Size(1e9))
	_, message, _ := strings.Cut(m.Err().Error(), `"x": `)
	fmt.Println(message)
	// Output: it brings the model to 1000000000 parameters, over the limit of 16777216
}
