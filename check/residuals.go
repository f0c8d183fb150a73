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

func (b bracket) interval() interval {
	high := b.score(0)
	if math.IsInf(b.mass, -1) {
		return interval{high, high}
	}
	return interval{b.score(1), high}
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
	// kinds gives each row's place among the brackets, if rows share them.
	kinds  []int
	random *rand.Rand
}

// newScorer takes the view of some rows. The distribution functions of counts are slow, so
// it evaluates them once for rows that repeat.
func (e *examination) newScorer(v *view, rows []int) (*scorer, error) {
	s, few := &scorer{random: e.random}, v
	var kinds []int
	if e.discrete {
		rows, kinds = v.distinct(rows, e.centre)
		few = e.view(rows)
	}
	if tails, err := few.compile(families.Bracket(few.dist, few.responses)); err == nil {
		s.kinds = kinds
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
	brackets, intervals := make([]bracket, len(columns[0])), make([]interval, len(columns[0]))
	for k := range brackets {
		b := bracket{columns[0][k], columns[1][k], columns[2][k]}
		if math.IsNaN(b.atMost + b.above + b.mass) {
			return residuals{}, errors.New("its distribution function is not a number at some draws")
		}
		brackets[k], intervals[k] = b, b.interval()
	}
	rows := max(len(brackets), len(s.kinds))
	r := residuals{make([]interval, rows), make([]float64, rows)}
	// A continuous value on a bound of its support was rounded there, and is no outlier.
	edge := -special.NormalQuantile(0.5 / float64(max(rows, fewestRows)))
	for i := range rows {
		k := i
		if s.kinds != nil {
			k = s.kinds[i]
		}
		in := intervals[k]
		z := in.high
		if in.low < in.high {
			z = brackets[k].score(s.random.Float64())
		}
		if math.IsInf(z, 0) {
			z = math.Copysign(edge, z)
			in = interval{z, z}
		}
		r.intervals[i], r.z[i] = in, z
	}
	return r, nil
}
