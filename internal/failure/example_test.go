package failure_test

import (
	"errors"
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
)

func ExampleMessage() {
	// Text that only looks like a package's name or like advice, as a user's label may, is left alone.
	label := errors.New(`store: no column "set Store.MixKernels"`)
	short := failure.Errorf("mcmc", "too few draws; %w", failure.RaiseMaxDraws)
	err := errors.Join(label, failure.Errorf("batch", "Kyoto: %w", short))
	fmt.Println(err)
	fmt.Println(failure.Message(err, map[failure.Advice]string{failure.RaiseMaxDraws: "raise --draws", failure.MixKernels: "--mix-kernels"}))
	// Output:
	// store: no column "set Store.MixKernels"
	// batch: Kyoto: mcmc: too few draws; raise MaxDraws
	// store: no column "set Store.MixKernels"
	// Kyoto: too few draws; raise --draws
}
