package evidence

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

var errNoDensity = errors.New("a draw is on the edge of a parameter's range, or the model gives it no density")

// A warp compares a posterior with a normal proposal. It first averages the posterior with its
// mirror image in the proposal's mean, which keeps the integral and removes the skew: Warp-III,
// of Meng and Schilling (2002).
type warp struct {
	evaluator *target.Evaluator
	proposal  *normal
	// fitting and held are the positions of the first and second halves of the chains.
	fitting, held [][]float64
	heldLengths   []int
	// centres has, for each angle's coordinate, the middle of the one turn that is integrated.
	centres map[int]float64

	mirror, gradient []float64
}

func newWarp(ctx context.Context, p *target.Posterior, from trace.Draws) (*warp, error) {
	w := &warp{evaluator: p.NewEvaluator(), mirror: make([]float64, p.Dim()), gradient: make([]float64, p.Dim())}
	if err := w.read(ctx, p, from); err != nil {
		return nil, err
	}
	w.unwrap(target.Angles(p))
	gradients := make([][]float64, len(w.fitting))
	for i, position := range w.fitting {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		gradients[i] = make([]float64, p.Dim())
		if !vec.Finite(w.evaluator.LogDensityGradient(position, gradients[i])) || !vec.AllFinite(gradients[i]) {
			return nil, errNoDensity
		}
	}
	var err error
	w.proposal, err = fitNormal(w.fitting, gradients, p.CoordinateName)
	return w, err
}

// read takes the draws to the posterior's coordinates.
func (w *warp) read(ctx context.Context, p *target.Posterior, from trace.Draws) error {
	program, err := target.CompileInverse(p)
	if err != nil {
		return err
	}
	columns := parameterColumns(p.Variables(), from.Variables())
	inverse, values := program.NewEvaluator(), make([]float64, len(columns))
	for chain := range from.NumChains() {
		var positions [][]float64
		err := from.EachDraw(chain, func(d trace.Draw) error {
			for i, column := range columns {
				values[i] = d.Values[column]
			}
			position := append([]float64{}, inverse.Values(values)...)
			if !vec.AllFinite(position) {
				return errNoDensity
			}
			positions = append(positions, position)
			return ctx.Err()
		})
		if err != nil {
			return err
		}
		half := len(positions) / 2
		w.fitting = append(w.fitting, positions[:half]...)
		w.held = append(w.held, positions[half:]...)
		w.heldLengths = append(w.heldLengths, len(positions)-half)
	}
	return nil
}

// parameterColumns finds each element of a model's parameters in draws that have them all.
func parameterColumns(declared, drawn []trace.Variable) (columns []int) {
	ends := map[string]int{}
	for k, end := range draws.NewColumns(drawn).Ends {
		ends[drawn[k].Name] = end
	}
	for _, v := range declared {
		for i := 0; i < v.Size() && v.Role == trace.Parameter; i++ {
			columns = append(columns, ends[v.Name]-v.Size()+i)
		}
	}
	return columns
}

// unwrap moves each angle to the turn about its circular mean.
func (w *warp) unwrap(coordinates []int) {
	w.centres = map[int]float64{}
	all := append(append([][]float64{}, w.fitting...), w.held...)
	angles := make([]float64, len(all))
	for _, j := range coordinates {
		for i, position := range all {
			angles[i] = position[j]
		}
		w.centres[j] = draws.Unwrap(angles)
		for i, position := range all {
			position[j] = angles[i]
		}
	}
}

// logDensity is −∞ wherever the posterior is undefined.
func (w *warp) logDensity(position []float64) float64 {
	for j, centre := range w.centres {
		if math.Abs(position[j]-centre) > math.Pi {
			return math.Inf(-1)
		}
	}
	if l := w.evaluator.LogDensityGradient(position, w.gradient); vec.Finite(l) {
		return l
	}
	return math.Inf(-1)
}

// logRatio returns the log of the symmetric posterior over the proposal.
func (w *warp) logRatio(position []float64) float64 {
	vec.Scale(w.mirror, 2, w.proposal.mean)
	vec.Sub(w.mirror, w.mirror, position)
	here, there := w.logDensity(position), w.logDensity(w.mirror)
	higher := max(here, there)
	if math.IsInf(higher, -1) {
		return higher
	}
	return higher + math.Log1p(math.Exp(-math.Abs(here-there))) - math.Ln2 - w.proposal.logDensity(position)
}

// logRatios stops early if it is cancelled, and so does propose.
func (w *warp) logRatios(ctx context.Context, positions [][]float64) []float64 {
	ratios := make([]float64, len(positions))
	for i := 0; i < len(ratios) && ctx.Err() == nil; i++ {
		ratios[i] = w.logRatio(positions[i])
	}
	return ratios
}

// propose returns the log ratios at new draws from the proposal.
func (w *warp) propose(ctx context.Context, random *stream.Stream, count int) []float64 {
	ratios, position := make([]float64, count), make([]float64, len(w.mirror))
	for i := 0; i < count && ctx.Err() == nil; i++ {
		w.proposal.draw(position, random)
		ratios[i] = w.logRatio(position)
	}
	return ratios
}

// depths returns the proposal's log density at each held draw.
func (w *warp) depths() []float64 {
	depths := make([]float64, len(w.held))
	for i, position := range w.held {
		depths[i] = w.proposal.logDensity(position)
	}
	return depths
}

// misfit is 0 for a normal posterior.
func (w *warp) misfit(ctx context.Context) float64 {
	return stat.Variance(w.logRatios(ctx, w.fitting), nil)
}
