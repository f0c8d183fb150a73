package zarr_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/storage/zarr"
)

func ExampleEscape() {
	for _, name := range []string{"切片", "log.price", "a/b", "..", "50%", "aux", "zarr.json"} {
		fmt.Println(zarr.Escape(name))
	}
	// Output:
	// 切片
	// log.price
	// a%2Fb
	// %2E%2E
	// 50%25
	// %61ux
	// %7Aarr.json
}
