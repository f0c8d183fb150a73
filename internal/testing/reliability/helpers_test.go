package reliability_test

import (
	"cmp"
	"flag"
	"iter"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

var (
	seedsFlag = flag.Int("seeds", 0, "run the long form of each test, with this many seeds")
	firstSeed = flag.Uint64("first", 0, "the first seed")
)

// seeds yields the seeds to run, given how many the short form has.
func seeds(short int) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for i := range uint64(cmp.Or(max(0, *seedsFlag), short)) {
			if !yield(*firstSeed + i) {
				return
			}
		}
	}
}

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

// conclude fails a test whose draws are wrong. How efficient they are is judged apart.
func conclude(t *testing.T, family *mctest.Family) {
	t.Helper()
	t.Logf("the worst difference is %.2f standard errors, and the bound is %.2f", family.Worst(), family.Bound())
	assert.NoError(t, family.Wrong(), "wrong")
}

// efficiency counts the fits that leave some quantity with under 200 effective draws.
type efficiency struct{ fits, poor int }

// add takes the comparisons of one fit.
func (e *efficiency) add(t *testing.T, seed uint64, fit *mctest.Family) {
	e.fits++
	if err := fit.Inefficient(); err != nil {
		e.poor++
		t.Logf("seed %d is inefficient: %v", seed, err)
	}
}

// conclude fails a test in which clearly over 1 fit in 200 is inefficient.
func (e *efficiency) conclude(t *testing.T) {
	t.Helper()
	t.Logf("%d of %d fits are inefficient", e.poor, e.fits)
	chance := distuv.Binomial{N: float64(e.fits), P: 0.005}.Survival(float64(e.poor - 1))
	assert.Greater(t, chance, 0.001, "inefficient")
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
