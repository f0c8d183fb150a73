package memory_test

import (
	"fmt"
	"runtime/debug"

	"github.com/kurumi-mcmc/kurumi/internal/storage/memory"
)

func ExampleCheck() {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(400e6))
	fmt.Println(memory.Check(150e6))
	fmt.Println(memory.Check(1.5e9))
	// Output:
	// <nil>
	// it needs 1.5 GB of memory, and the limit is 200 MB
}
