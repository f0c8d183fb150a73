package diagnostics

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
	"github.com/kurumi-mcmc/kurumi/internal/inference/psis"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Pointwise is the log likelihood of each data point at each posterior draw,
// with a column for each point. Package predict computes one as it is read, and
// a trace or a store of its values is one too. ReadColumns is called from
// several goroutines at once.
type Pointwise interface {
	Variables() []trace.Variable
	Len() int
	ReadColumns(dst [][]float64, first int) error
}

// ELPD estimates a model's expected log pointwise predictive density: how well
// it would predict new data like its own. Higher is better.
type ELPD struct {
	Method string `json:"method"` // "LOO" or "WAIC"
	// Estimate is the sum of Points, and SE its standard error.
	Estimate float64 `json:"elpd"`
	SE       float64 `json:"se"`
	// Parameters is the effective number of parameters.
	Parameters float64   `json:"effective_parameters"`
	Draws      int       `json:"draws"`
	Findings   []Finding `json:"findings"` // empty if the estimate can be trusted

	Points  []float64 `json:"-"` // each point's share, in the order of the columns
	ParetoK []float64 `json:"-"` // for each point; LOO only

	labels []string // of the points' dimensions, where they have any
}

const (
	fewestDraws = 25 // for a tail of five
	// A worker reads blocks of up to blockPoints, and all blocks together hold
	// up to blockValues (256 MiB).
	blockPoints, blockValues = 1024, 1 << 25
)

// LOO estimates leave-one-out cross-validation by Pareto-smoothed importance
// sampling (Vehtari, Gelman and Gabry 2017), on every core and in bounded memory.
// The posterior serves only to allow for autocorrelation; nil means that the
// draws are independent.
func LOO(ctx context.Context, posterior trace.Draws, points Pointwise) (ELPD, error) {
	index, err := checkPointwise(ctx, points)
	if err != nil {
		return ELPD{}, err
	}
	if !draws.IsNil(posterior) && posterior.Len() != points.Len() {
		return ELPD{}, failure.Errorf("diagnostics", "the posterior has %d draws, but the log likelihood has %d", posterior.Len(), points.Len())
	}
	efficiency, err := relativeEfficiency(draws.OrEmpty(posterior))
	if err != nil {
		return ELPD{}, err
	}
	n := index.Width()
	e := ELPD{Method: "LOO", Draws: points.Len(), Points: make([]float64, n), ParetoK: make([]float64, n)}
	penalties := make([]float64, n)
	err = scanPoints(ctx, points, index, func() trace.Visitor {
		s, scratch := psis.NewSmoother(e.Draws, efficiency), make([]float64, e.Draws)
		return func(i int, draws []float64) {
			e.Points[i], e.ParetoK[i] = s.LeaveOut(draws)
			penalties[i] = logMeanExp(scratch, draws) - e.Points[i]
		}
	})
	if err != nil {
		return ELPD{}, err
	}
	e.total(index, penalties, e.highParetoK(index))
	return e, nil
}

// WAIC is the widely applicable information criterion (Watanabe 2010), on the
// scale of [LOO], which is more robust and says better when it fails.
func WAIC(ctx context.Context, points Pointwise) (ELPD, error) {
	index, err := checkPointwise(ctx, points)
	if err != nil {
		return ELPD{}, err
	}
	n := index.Width()
	e, penalties := ELPD{Method: "WAIC", Draws: points.Len(), Points: make([]float64, n)}, make([]float64, n)
	err = scanPoints(ctx, points, index, func() trace.Visitor {
		scratch := make([]float64, e.Draws)
		return func(i int, draws []float64) {
			fitted := logMeanExp(scratch, draws)
			penalties[i] = newComponent(draws).variance
			e.Points[i] = fitted - penalties[i]
		}
	})
	if err != nil {
		return ELPD{}, err
	}
	e.total(index, penalties, highVariance(penalties, index))
	return e, nil
}

func (e *ELPD) total(index draws.Columns, penalties []float64, f Finding) {
	for _, v := range index.Variables {
		for _, dim := range v.Dims {
			e.labels = append(e.labels, dim.Labels...)
		}
	}
	e.Estimate, e.SE = sumWithError(e.Points)
	e.Parameters, e.Findings = vec.Sum(penalties), []Finding{}
	if f.Kind != "" {
		e.Findings = append(e.Findings, f)
	}
}

// sumWithError treats the terms as a sample: the error is sqrt(n·variance), and the
// variance divides by n − 1. One term has the error 0.
func sumWithError(terms []float64) (sum, se float64) {
	n, c := float64(len(terms)), newComponent(append([]float64(nil), terms...))
	return n * c.mean, n * math.Sqrt(c.variance/max(n-1, 1))
}

func checkPointwise(ctx context.Context, points Pointwise) (index draws.Columns, err error) {
	if ctx == nil || points == nil {
		return index, failure.Errorf("diagnostics", "the context or the log likelihood is nil")
	}
	index = draws.NewColumns(points.Variables())
	switch {
	case index.Width() == 0:
		err = failure.Errorf("diagnostics", "the log likelihood has no points")
	case points.Len() < fewestDraws:
		err = failure.Errorf("diagnostics", "%w: the log likelihood has %d, and needs %d", ErrTooFewDraws, points.Len(), fewestDraws)
	}
	return index, err
}

// relativeEfficiency is the mean effective sample size of the elements' means,
// per draw. As in ArviZ, a single chain counts as independent.
func relativeEfficiency(tr trace.Draws) (float64, error) {
	if tr.NumChains() < 2 {
		return 1, nil
	}
	if err := mixing.CheckReadable(tr); err != nil {
		return 0, err
	}
	p := mixing.NewPlan(tr.Lengths())
	sizes := make([]float64, draws.NewColumns(tr.Variables()).Width())
	counted := make([]float64, len(sizes))
	err := tr.ScanColumns(runtime.GOMAXPROCS(0), func() trace.Visitor {
		a := mixing.NewAnalyser(p)
		return func(column int, draws []float64) {
			if vec.AllFinite(draws) && a.WhyUndefined(draws) == nil {
				mixing.Deviations(draws, draws, mixing.LargestMagnitude(draws))
				sizes[column], counted[column] = a.ESS(draws), 1
			}
		}
	})
	if efficiency := vec.Sum(sizes) / vec.Sum(counted) / float64(tr.Len()); efficiency > 0 {
		return efficiency, err
	}
	return 1, err
}

// scanPoints visits every point, and stops at one that is not finite. Blocks are
// long because their source may have to prepare a program for each.
func scanPoints(ctx context.Context, points Pointwise, index draws.Columns, newVisitor func() trace.Visitor) error {
	n, draws := index.Width(), points.Len()
	workers := max(1, min(runtime.GOMAXPROCS(0), n, n*draws/valuesPerWorker))
	size := max(1, min(blockPoints, (n+workers-1)/workers, blockValues/workers/draws))
	failures := make([]error, (n+size-1)/size)
	var claimed atomic.Int64
	together(workers, func(int) {
		visit, block := newVisitor(), make([][]float64, size)
		for j := range block {
			block[j] = make([]float64, draws)
		}
		for b := int(claimed.Add(1)) - 1; b < len(failures); b = int(claimed.Add(1)) - 1 {
			if failures[b] = cmp.Or(visitBlock(points, index, block[:min(size, n-b*size)], b*size, visit), ctx.Err()); failures[b] != nil {
				claimed.Store(int64(len(failures)))
			}
		}
	})
	return cmp.Or(failures...)
}

func visitBlock(points Pointwise, index draws.Columns, block [][]float64, first int, visit trace.Visitor) error {
	if err := points.ReadColumns(block, first); err != nil {
		return err
	}
	for j, draws := range block {
		if !vec.AllFinite(draws) {
			return failure.Errorf("diagnostics", "the log likelihood of %s: %w", phrase.Printable(index.Name(first+j)), ErrNonFinite)
		}
		visit(first+j, draws)
	}
	return nil
}

// logMeanExp overwrites scratch.
func logMeanExp(scratch, x []float64) float64 {
	// Any value is a safe origin unless the sum overflows.
	for origin := x[0]; ; origin = slices.Max(x) {
		vec.Affine(scratch, 1, x, -origin)
		vec.Exp(scratch, scratch)
		if sum := vec.Sum(scratch); vec.Finite(sum) {
			return origin + math.Log(sum/float64(len(x)))
		}
	}
}
