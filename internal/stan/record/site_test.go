package record

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/internal/stan/eager"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

func TestOnlySitesWithNothingRecordedArePruned(t *testing.T) {
	r := New(eager.New(0))
	kept := func(x cell) bool {
		var call Site
		r.Visit(&call.Within(2)[1], syntax.Pos{})
		r.Scalar(value.Neg, x)
		call.Prune()
		return call.inner != nil
	}
	assert.False(t, kept(1))
	assert.True(t, kept(r.Leaf().Cells[0]))
}
