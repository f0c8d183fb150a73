package stancsv_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/stancsv"
)

func TestTuplesHaveCmdStansColumns(t *testing.T) {
	layout := tracetest.Layout(1, 3)
	layout.Variables = []trace.Variable{{Name: "q.1", Dims: []trace.Dim{{Size: 2, FromOne: true}}}, {Name: "q.2.1"}, {Name: "q.2.2"}}
	layout.Priors = nil
	tr := tracetest.Fill(t, layout, 3)
	var text strings.Builder
	require.NoError(t, stancsv.Write(&text, tr, 0))
	assert.Contains(t, text.String(), ",q:1.1,q:1.2,q:2:1,q:2:2\n")

	back := must.Get(parse(text.String()))
	require.Equal(t, tr.Variables(), back.Variables())
	assert.Equal(t, must.Get(tr.Draws("q.1")), must.Get(back.Draws("q.1")))
}
