package check

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/special"
)

// A bracket is where a response lies in its distribution: the logs of the probability of
// all up to it, of all above it, and of itself, which is −∞ for an exact continuous value.
type bracket struct{ atMost, above, mass float64 }

// score returns the normal quantile of the place that is a share of the way down the
// bracket. It works in the nearer tail, so that it is accurate however far out that is.
func (b bracket) score(share float64) float64 {
	const rounding = 1e-9
	if b.atMost < -math.Ln2 {
		part := share * math.Exp(b.mass-b.atMost)
		if !(part < 1-rounding) {
			return math.Inf(-1)
		}
		return special.NormalLogQuantile(b.atMost + math.Log1p(-part))
	}
	over := b.above
	if part := b.mass + math.Log(share); part > math.Inf(-1) {
		over = max(over, part) + math.Log1p(math.Exp(-math.Abs(over-part)))
	}
	if over > -rounding {
		return math.Inf(-1)
	}
	return -special.NormalLogQuantile(over)
}

// residuals are those of some rows at one draw.
type residuals struct {
	intervals []interval
	z         []float64 // a random point of each interval, so standard normal
}

// A scorer makes the residuals of a view's rows.
type scorer struct {
	brackets func(arguments []float64) ([][]float64, error)
	// simulated says that places are ranks among simulations, which cannot tell how far out a row is.
	simulated bool
	random    *rand.Rand
}

func newScorer(v *view, random *rand.Rand) (*scorer, error) {
	s := &scorer{random: random}
	if tails, err := v.compile(families.Bracket(v.dist, v.responses)); err == nil {
		s.brackets = func(arguments []float64) ([][]float64, error) { return tails(arguments), nil }
		return s, nil
	}
	s.simulated = true
	return s, s.rankAmongSimulations(v)
}

// rankAmongSimulations serves a family that has no distribution function. The rank of a
// response among draws from its own distribution is uniform, whatever their number.
func (s *scorer) rankAmongSimulations(v *view) error {
	const simulations = 99
	sampler, err := v.dist.NewSampler(v.responses.Shape())
	if err != nil || families.IsMarked(v.dist) {
		return fmt.Errorf("%s has no distribution function, and cannot be drawn from", v.dist.Name())
	}
	allArguments, err := v.compileJoined(v.dist.Args())
	responses, _ := v.responses.Eval()
	drawn := make([]float64, len(responses))
	s.brackets = func(arguments []float64) ([][]float64, error) {
		all := allArguments(arguments)
		above, tied := make([]float64, len(drawn)), make([]float64, len(drawn))
		for range simulations {
			if err := sampler.Draw(s.random, drawn, all); err != nil {
				return nil, err
			}
			for i, y := range responses {
				if drawn[i] > y {
					above[i]++
				} else if drawn[i] == y {
					tied[i]++
				}
			}
		}
		atMost := make([]float64, len(drawn))
		for i := range drawn {
			share := above[i] / (simulations + 1)
			atMost[i] = math.Log1p(-share)
			above[i] = math.Log(share)
			tied[i] = math.Log((tied[i] + 1) / (simulations + 1))
		}
		return [][]float64{atMost, above, tied}, nil
	}
	return err
}

func (s *scorer) score(arguments []float64) (residuals, error) {
	columns, err := s.brackets(arguments)
	if err != nil {
		return residuals{}, err
	}
	rows := len(columns[0])
	r := residuals{make([]interval, rows), make([]float64, rows)}
	// A continuous value on a bound of its support was rounded there, and is no outlier.
	edge := -special.NormalQuantile(0.5 / float64(max(rows, fewestRows)))
	for i := range rows {
		b := bracket{columns[0][i], columns[1][i], columns[2][i]}
		if math.IsNaN(b.atMost + b.above + b.mass) {
			return r, errors.New("its distribution function is not a number at some draws")
		}
		in := interval{high: b.score(0)}
		in.low, r.z[i] = in.high, in.high
		if b.mass > math.Inf(-1) {
			in.low, r.z[i] = b.score(1), b.score(s.random.Float64())
		}
		if math.IsInf(r.z[i], 0) {
			r.z[i] = math.Copysign(edge, r.z[i])
			in = interval{r.z[i], r.z[i]}
		}
		r.intervals[i] = in
	}
	return r, nil
}
