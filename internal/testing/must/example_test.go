package must_test

import (
	"fmt"
	"strconv"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
)

func ExampleGet() {
	fmt.Println(must.Get(strconv.Atoi("41")) + 1)
	// Output: 42
}
