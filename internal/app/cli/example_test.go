package cli_test

import (
	"context"
	"fmt"
	"os"

	"github.com/kurumi-mcmc/kurumi/internal/app/cli"
)

func ExampleRun() {
	args := []string{"fit", "../../../examples/data/diabetes.csv", "y ~ x", "--family", "gausian"}
	fmt.Println(cli.Run(context.Background(), cli.Kurumi(), args, os.Stdin, os.Stdout, os.Stderr))
	// Output: 2
}
