package diagnostics

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/trace"
)

func kinds(s Summary) []Kind {
	var kinds []Kind
	for _, f := range s.Findings {
		kinds = append(kinds, f.Kind)
	}
	return kinds
}

// The columns of faultVariables.
const (
	mu = iota
	fixedEntry
	freeEntry
	derived
	simulated
)

var faultVariables = []trace.Variable{
	{Name: "mu"}, vector("L", 2), {Name: "odds", Role: trace.Derived}, {Name: "y", Role: trace.Simulated},
}

// faults says how each is reported. check is part of Check's error, and message
// part of the first finding; empty means that there is none.
var faults = map[string]struct {
	lengths        []int
	spoil          func(chain, draw int, v []float64, stats *trace.Stats)
	check, message string
	kinds          []Kind
}{
	"healthy":   {},
	"one chain": {lengths: []int{1000}},
	"constant elements": {
		spoil: func(_, _ int, v []float64, _ *trace.Stats) { v[fixedEntry], v[derived] = 1, 0.1 },
	},
	"extreme scales": {
		spoil: func(_, _ int, v []float64, _ *trace.Stats) {
			v[mu], v[fixedEntry], v[freeEntry] = v[mu]*1e306, v[fixedEntry]*1e-300, v[freeEntry]+1e13
		},
	},
	"simulated data is not judged": {
		spoil: func(c, _ int, v []float64, _ *trace.Stats) { v[simulated] += float64(c) },
	},
	"a chain in another mode": {
		spoil: func(c, _ int, v []float64, _ *trace.Stats) {
			v[mu], v[freeEntry] = v[mu]+2*float64(c/3), 1e-250*(v[freeEntry]+9*float64(c/3))
		},
		check: "R-hat is above 1.05 for L[1] (1.5", message: "for L[1] (1.5", kinds: []Kind{HighRHat, LowESS},
	},
	"one drifting chain": {
		lengths: []int{1000},
		spoil:   func(_, i int, v []float64, _ *trace.Stats) { v[mu] += float64(i) / 300 },
		check:   "above 1.05 for mu", message: "for mu (", kinds: []Kind{HighRHat, LowESS},
	},
	"a chain of another scale": {
		spoil: func(c, _ int, v []float64, _ *trace.Stats) { v[mu] /= float64(1 + c/3) },
		check: "above 1.05 for mu", message: "for mu (1.0", kinds: []Kind{HighRHat},
	},
	"every chain frozen": {
		spoil: func(c, _ int, v []float64, _ *trace.Stats) { v[mu], v[fixedEntry], v[freeEntry] = float64(c), 1, 1 },
		check: "chains 0, 1, 2 and 3 never moved", message: "a value of its own for mu", kinds: []Kind{Frozen},
	},
	"every chain frozen at one start": {
		spoil: func(_, _ int, v []float64, _ *trace.Stats) { clear(v) },
		check: "never moved", message: "never moved", kinds: []Kind{Frozen},
	},
	"one chain frozen at the mean": {
		spoil: func(c, _ int, v []float64, _ *trace.Stats) { clear(v[:c/3*derived]) },
		check: "chain 3 never moved", message: "chain 3 never moved", kinds: []Kind{Frozen, HighRHat},
	},
	"one element frozen": {
		spoil: func(c, _ int, v []float64, _ *trace.Stats) { v[freeEntry] = 0.1 * float64(c) },
		check: "of its own for L[1]", message: "of its own for L[1]", kinds: []Kind{Frozen},
	},
	"non-finite draws": {
		spoil: func(c, i int, v []float64, _ *trace.Stats) {
			if c == 2 && i == 500 {
				v[mu], v[derived] = math.NaN(), math.Inf(1)
			}
		},
		check: "mu and odds are NaN or infinite", message: "mu and odds", kinds: []Kind{NonFinite},
	},
	"2% divergences": {
		spoil:   func(_, i int, _ []float64, s *trace.Stats) { s.Divergent = i%50 == 0 },
		message: "80 of 4,000 draws (2.0%) diverged: the sampler met a wall, or curvature that it could not follow, so the estimates may be biased. Give",
		kinds:   []Kind{Divergent},
	},
	"divergences in a funnel's neck": {
		spoil: func(_, _ int, v []float64, s *trace.Stats) { s.Divergent = v[mu] < -1.5 },
		check: "%) diverged", message: "gather in the tails of mu (low values).", kinds: []Kind{Divergent},
	},
	"slow mixing": {
		spoil: func() func(int, int, []float64, *trace.Stats) {
			slow := autoregressive(newRand(1), 0.88, 1000, 1000, 1000, 1000)
			return func(c, i int, v []float64, _ *trace.Stats) { v[derived] = slow[c][i] }
		}(),
		message: "under 400 for odds (bulk ", kinds: []Kind{LowESS},
	},
	"slow energy": {
		spoil:   func(c, i int, _ []float64, s *trace.Stats) { s.Energy += float64(c / 3 * i) },
		message: "E-BFMI is under 0.3 in chain 3", kinds: []Kind{LowBFMI},
	},
	"energy at another level after a new warm-up": {
		spoil: func(_, i int, _ []float64, s *trace.Stats) {
			if i >= 400 {
				s.StepSize++
				s.Energy += 100
			}
		},
	},
	"deep trees": {
		spoil:   func(_, i int, _ []float64, s *trace.Stats) { s.MaxDepthHit = i%4 == 0 },
		message: "1,000 of 4,000 draws (25%)", kinds: []Kind{MaxDepth},
	},
	"three draws": {
		lengths: []int{3, 3}, check: "too few draws", message: "2 chains of 3 draws", kinds: []Kind{TooFewDraws},
	},
	"no draws": {
		lengths: []int{0}, check: "too few draws", message: "1 chain of 0 draws", kinds: []Kind{TooFewDraws},
	},
	"cancelled": {
		lengths: []int{0, 400, 1300},
		message: "3 chains of 0, 400 and 1,300 draws", kinds: []Kind{Incomplete, UnequalChains},
	},
}

func TestFaultsAreReported(t *testing.T) {
	for name, c := range faults {
		t.Run(name, func(t *testing.T) {
			tr := run{variables: faultVariables, lengths: c.lengths, spoil: c.spoil}.trace()
			if err := Check(tr); c.check == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, c.check)
			}
			s := Summarize(tr)
			require.Equal(t, c.kinds, kinds(s), s)
			if c.message != "" {
				assert.Contains(t, s.Findings[0].Message, c.message)
			}
		})
	}
}

func TestHealthyRunsWithManyParametersTripNothing(t *testing.T) {
	tr := run{variables: []trace.Variable{vector("beta", 1000)}, coefficient: 0.6}.trace()
	s := Summarize(tr)
	assert.Empty(t, s.Findings)
	assert.NoError(t, Check(tr))

	highest := 0.0
	for _, row := range s.Rows {
		highest = max(highest, row.RHat)
	}
	assert.Greater(t, highest, fineRHat, "a fixed threshold would have raised a false alarm")
}

func TestOneBadElementAmongManyIsFound(t *testing.T) {
	s := Summarize(run{
		variables: []trace.Variable{vector("beta", 300)},
		spoil:     func(c, _ int, v []float64, _ *trace.Stats) { v[217] += 0.6 * float64(c/3) },
	}.trace())
	require.NotEmpty(t, s.Findings)
	assert.Equal(t, []string{"beta[217]"}, s.Findings[0].Variables)
	assert.Contains(t, s.String(), "... 157 rows not shown\nbeta[217] ")
	assert.NotContains(t, s.Text(0), "not shown")
}
