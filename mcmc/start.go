package mcmc

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/internal/storage/plain"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// streamsPerRestart gives a restarted chain random streams beyond those of any other.
const streamsPerRestart = 1 << 24

// wake gives the chain a sampler that follows its plan.
func (c *chain) wake() (err error) {
	if c.sampler == nil && len(c.saved) > 0 {
		c.sampler, err = c.run.method.resume(c.marginal, c.saved)
		if errors.Is(err, plain.ErrOtherType) {
			err = c.carryOver()
		}
		if err != nil {
			return err
		}
		c.saved = nil
		c.counted = c.evaluator.Gradients() // A run that was never stopped would not have made these.
	}
	if c.sampler == nil {
		err = c.start()
		c.count(&c.Work.WarmupGradients)
	} else if c.Retuning {
		c.sampler.retune(c.Plan.Cautious)
	}
	c.Retuning = false
	return err
}

func (c *chain) start() (err error) {
	r := c.run
	index := c.number() + c.Work.Restarts*streamsPerRestart
	random := stream.New(r.options.Seed, -1-index).Rand // The chains themselves have the streams from 0 up.
	points, err := c.startingPoints(random)
	if err != nil {
		return &startError{err, r.options.start(c.index)}
	}
	if !c.marginal.Reaches(points[0]) {
		c.whiten()
	}
	from := origins{positions: c.positions(points)}
	if r.options.Apart && len(points) > 1 {
		from.more = func() [][]float64 {
			points, _ := c.startingPoints(random) // It has found some before, and none will do too.
			return c.positions(slices.DeleteFunc(points, func(point []float64) bool { return point == nil }))
		}
	}
	earlier, err := c.recall()
	if err != nil {
		return err
	}
	if r.posterior.Dim() == 0 { // There is no warm-up.
		c.Arrival.Arrived = true
	}
	c.sampler, err = r.method.start(c.marginal, from, earlier, index)
	return err
}

func (c *chain) positions(points [][]float64) [][]float64 {
	positions := make([][]float64, len(points))
	for k, point := range points {
		positions[k] = c.marginal.Position(point)
	}
	return positions
}

// whiten has the chain begin again, and integrate nothing out.
func (c *chain) whiten() {
	c.Whitens = true
	c.marginal = target.NewMarginal(c.evaluator, false)
	c.sampler = nil
}

// startingPoints gives one point if the chain is told where to start. Otherwise it
// gives one near the origin, one far out and two from the prior, for they may lead to different modes.
func (c *chain) startingPoints(random *rand.Rand) ([][]float64, error) {
	p, o := c.run.posterior, &c.run.options
	if len(c.From) > 0 {
		position, err := p.Start(random, c.evaluator, parametersOf(p.Variables(), c.From))
		if err == nil { // A draw can round onto a bound, where no chain can start.
			return [][]float64{position}, nil
		}
	}
	given := o.start(c.index)
	first, err := p.Start(random, c.evaluator, given)
	if err != nil || len(given) > 0 || o.Sampler == TextbookNUTS {
		return [][]float64{first}, err
	}
	positions := [][]float64{improved(first, c.moderated)}
	for k, draw := range []func(*rand.Rand, *target.Evaluator, map[string][]float64) ([]float64, error){p.Start, p.PriorStart, p.PriorStart} {
		if c.run.interrupt.Load() { // The first may be only half moderated, so it must not be used.
			return nil, errInterrupted
		}
		position, err := venture(func() ([]float64, error) { return draw(random, c.evaluator, nil) })
		if err != nil { // It is no reason to give up the first.
			continue
		}
		if k == 0 {
			scaleUnbounded(position, p.Bounded(), 3*math.Pow(33, random.Float64())) // 3 to 100 times as far out
		}
		positions = append(positions, position)
	}
	for k, position := range positions {
		positions[k] = improved(position, c.unstrained)
	}
	return positions, nil
}

// venture runs a search for a start that the chain can do without. A user's function
// need not be defined where that looks, so a panic only ends the search.
func venture(search func() ([]float64, error)) (point []float64, err error) {
	defer failure.Catch(&err)
	return search()
}

// improved ventures to move a start, and leaves it as it is if that fails.
func improved(point []float64, move func([]float64) []float64) []float64 {
	if moved, err := venture(func() ([]float64, error) { return move(point), nil }); err == nil {
		return moved
	}
	return point
}

// moderated shrinks a start's unbounded coordinates if its log density is absurd beside that of a point nearer the
// origin. Random coefficients of unscaled columns make a huge predictor, which a scale would grow to explain away.
func (c *chain) moderated(point []float64) []float64 {
	const shrinkings, shrinkage, absurd = 20, 0.1, 100
	bounded, gradient := c.run.posterior.Bounded(), make([]float64, len(point))
	first := c.evaluator.LogDensityGradient(point, gradient)
	best, highest := point, first
	for k := 0; k < shrinkings && !c.run.interrupt.Load(); k++ {
		next := slices.Clone(best)
		scaleUnbounded(next, bounded, shrinkage)
		level := c.evaluator.LogDensityGradient(next, gradient)
		if !(level > highest+0.1*math.Abs(highest)) || !vec.Finite(level) || !vec.AllFinite(gradient) {
			break
		}
		best, highest = next, level
	}
	if highest-first > absurd*(math.Abs(highest)+float64(len(point))) {
		return best
	}
	return point
}

// unstrained moves a start towards the origin if that mends the factorisation of the effects. A variance
// that is the exp of an unscaled predictor can span so many orders at a random point that no digit is left.
func (c *chain) unstrained(point []float64) []float64 {
	const shrinkings, shrinkage = 4, 0.2
	moved := slices.Clone(point)
	for range shrinkings + 1 {
		if !c.marginal.Strained(c.marginal.Position(moved)) && c.marginal.Reaches(moved) {
			return moved
		}
		floats.Scale(shrinkage, moved)
	}
	return point
}

// scaleUnbounded spares logs and logits, for which the usual starts already span orders of magnitude.
func scaleUnbounded(position []float64, bounded []bool, factor float64) {
	for i := range position {
		if !bounded[i] {
			position[i] *= factor
		}
	}
}

// parametersOf names the parameters in a draw.
func parametersOf(variables []trace.Variable, draw []float64) map[string][]float64 {
	values := map[string][]float64{}
	for _, v := range variables {
		if v.Role == trace.Parameter && len(draw) >= v.Size() {
			values[v.Name] = draw[:v.Size()]
			draw = draw[v.Size():]
		}
	}
	return values
}
