package cluster

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/internal/app/jobs"
	_ "github.com/kurumi-mcmc/kurumi/internal/testing/seeded"
)

// deal plays out a batch whose groups end in the order that pick chooses.
func deal(t require.TestingT, fits int, cost func(fit int) time.Duration, pick func(out int) int) (activities, mostSpans int) {
	type group struct {
		span
		limit time.Duration
	}
	var g groups
	var out []group
	taken := make([]int, fits)
	for g.add(span{0, fits}); len(g.Left)+len(out) > 0; activities++ {
		for len(g.Left) > 0 && len(out) < min(g.room(), mostPending) {
			s, limit := g.next()
			out = append(out, group{s, limit})
		}
		i := pick(len(out))
		ended := out[i]
		out = append(out[:i], out[i+1:]...)
		pass := timedPass{Pass: jobs.Pass{Next: ended.First}}
		for ; pass.Next < ended.End && pass.Took < ended.limit; pass.Next++ {
			taken[pass.Next]++
			pass.Took += cost(pass.Next)
		}
		g.end(ended.span, pass)
		mostSpans = max(mostSpans, len(g.Left))
	}
	for fit, times := range taken {
		if times != 1 {
			require.Equal(t, 1, times, "fit %d", fit)
		}
	}
	return activities, mostSpans
}

func TestEveryFitIsDealtOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		costs := rapid.SliceOfN(rapid.SampledFrom([]time.Duration{0, time.Millisecond, time.Second, time.Hour}), 1, 5).Draw(t, "costs")
		fits, stretch := rapid.IntRange(0, 2000).Draw(t, "fits"), rapid.IntRange(1, 500).Draw(t, "stretch")
		order := rapid.IntRange(0, 1000).Draw(t, "order")
		deal(t, fits, func(fit int) time.Duration { return costs[fit/stretch%len(costs)] }, func(out int) int { return order % out })
	})
}

func TestGroupsOutweighTheirOverhead(t *testing.T) {
	inTurn := func(int) int { return 0 }
	even := func(int) time.Duration { return 4 * time.Millisecond }
	activities, _ := deal(t, 10_000, even, inTurn)
	assert.Less(t, activities, 40+2*pilots, "40 s of work")

	// One slow fit must not leave the rest in tiny groups.
	activities, _ = deal(t, 10_000, func(fit int) time.Duration { return even(fit) + time.Duration(max(0, 1-fit))*4*time.Second }, inTurn)
	assert.Less(t, activities, 100)

	activities, mostSpans := deal(t, 2_000_000, func(fit int) time.Duration { return even(fit) * time.Duration(1+fit/5000%2*50) }, inTurn)
	assert.Less(t, activities, 20_000, "59 hours of uneven work")
	assert.Less(t, mostSpans, 4*mostPending, "the state that a workflow carries")
}
