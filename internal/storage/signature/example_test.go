package signature_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/storage/signature"
)

func ExampleName() {
	fmt.Printf("%q %q\n", signature.Name("PAR1\x15\x04"), signature.Name("PAR1,PAR2\n"))
	// Output: "a Parquet file" ""
}
