package ir_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

func TestAMemoHoldsWhatAMapDoes(t *testing.T) {
	nodes := make([]*ir.Node, 500)
	for i := range nodes {
		nodes[i] = ir.Of(autodiff.Input("x"))
	}
	var memo ir.Memo[int]
	want := map[*ir.Node]int{}
	for i := range 2000 {
		written, read := nodes[i*i%len(nodes)], nodes[37*i%len(nodes)]
		assert.Equal(t, want[read], memo.Get(read))
		memo.Set(written, i)
		want[written] = i
	}
}
