package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func Example_extract() {
	const page = "```sh\nls\n```\n\n```go\nx := 1\n```\n\n| Stan | Kurumi |\n| --- | --- |\n| `inv(x)` | `f(x)`, `x.y` |\n"
	for _, s := range extract("page.md", page) {
		fmt.Print(s.line, ": ", s.code)
	}
	// Output:
	// 6: x := 1
	// 11: f(x)
	// 11: _ = x.y
}

func TestBadSnippetIsBlamedByPageAndLine(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the compiler")
	}
	checkout, err := filepath.Abs("../../..")
	require.NoError(t, err)
	for _, bad := range []string{`m.Parameter("a")`, `values, err := tr.Values("absent")`} {
		page := "```go\nfmt.Println(mu)\n" + bad + "\n```\n"
		assert.ErrorContains(t, buildAndRun(extract("new.md", page), t.TempDir(), checkout), "new.md:3")
	}
}
