package reliability_test

import (
	"cmp"
	"flag"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/mctest"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

var seedsFlag = flag.Int("seeds", 0, "run the long form of each test, with this many seeds")

// seeds returns the number of seeds to run, given that of the short form.
func seeds(short int) uint64 { return uint64(cmp.Or(max(0, *seedsFlag), short)) }

func build(declare func(m *model.Model)) *model.Model {
	m := model.New()
	declare(m)
	return m
}

func chainsOf(t *testing.T, tr *trace.Trace, name string) [][]float64 {
	t.Helper()
	chains, err := tr.Chains(name)
	require.NoError(t, err)
	return chains
}

func conclude(t *testing.T, family *mctest.Family) {
	t.Helper()
	t.Logf("the worst difference is %.2f standard errors, and the bound is %.2f", family.Worst(), family.Bound())
	assert.NoError(t, family.Err())
}

// quadrature sums a posterior's first two moments over the points of a grid.
type quadrature struct {
	mass          float64
	first, second map[string]float64
}

// add takes a point's density, and the mean and variance of each quantity there.
func (q *quadrature) add(density float64, moments map[string][2]float64) {
	if q.first == nil {
		q.first, q.second = map[string]float64{}, map[string]float64{}
	}
	q.mass += density
	for name, m := range moments {
		q.first[name] += density * m[0]
		q.second[name] += density * (m[0]*m[0] + m[1])
	}
}

func (q *quadrature) references() map[string]mctest.Reference {
	references := map[string]mctest.Reference{}
	for name, first := range q.first {
		mean := first / q.mass
		references[name] = mctest.Reference{Mean: mean, SD: math.Sqrt(q.second[name]/q.mass - mean*mean)}
	}
	return references
}
