package drawstore_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/kurumi-mcmc/kurumi/internal/storage/drawstore"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func Example() {
	folder := must.Get(os.MkdirTemp("", "example"))
	defer os.RemoveAll(folder)
	layout := trace.Layout{Variables: []trace.Variable{{Name: "x"}}, Chains: 1}
	s := must.Get(drawstore.Create(filepath.Join(folder, "fit.zarr"), layout, drawstore.Options{}))

	first := must.Get(s.Writer(0))
	fmt.Println(first.Append([]float64{0.5}, nil, trace.Stats{}))
	fmt.Println(first.Commit(drawstore.Checkpoint{State: []byte("step size 0.3")}), first.Close())

	second := must.Get(s.Writer(0))
	fmt.Println(second.Len(), string(second.Resumed().State), second.Close())
	// Output:
	// <nil>
	// <nil> <nil>
	// 1 step size 0.3 <nil>
}
