package durable_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
)

func ExampleTakeOver() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "count")

	earlier, _ := durable.TakeOver(folder, "writer-")
	later, _ := durable.TakeOver(folder, "writer-")
	fmt.Println(later.Publish(durable.File{Path: path, Content: []byte("2")}))
	fmt.Println(earlier.Publish(durable.File{Path: path, Content: []byte("1")}))
	content, _ := durable.Read(path, 100)
	fmt.Println(string(content))
	// Output:
	// <nil>
	// another writer has taken over
	// 2
}
