package store_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

func Example() {
	folder := must.Get(os.MkdirTemp("", "example"))
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "fit.zarr")

	tr := must.Get(trace.FromChains(map[string][][]float64{"slope": {{0.31, 0.35}, {0.29, 0.33}}}))
	if err := store.Save(path, tr, store.Options{Attributes: map[string]string{"formula": "y ~ x"}}); err != nil {
		fmt.Println(err)
		return
	}

	s := must.Get(store.Open(path))
	fmt.Println(s.Attributes()["formula"], s.Lengths())
	fmt.Println(s.Values("slope"))
	// Output:
	// y ~ x [2 2]
	// [0.31 0.35 0.29 0.33] <nil>
}
