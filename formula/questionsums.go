package formula

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/hypothesis"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	room "github.com/kurumi-mcmc/kurumi/internal/storage/memory"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A rowSum is a weighted sum of the rows' expected values. Every estimate is one: a prediction
// has a single row, an average has weights that sum to 1, and an effect has weights that sum to 0.
type rowSum []weighted

type weighted struct {
	row    int
	weight float64
}

// of takes the terms' values in their order.
func (s rowSum) of(values []float64) (total float64) {
	for j, term := range s {
		total += term.weight * values[j]
	}
	return total
}

// blockValues bounds the draws that are held at a time (64 MiB).
var blockValues = 1 << 23

// eachRow predicts rows with equal inputs once, so that they get equal figures.
func (in *inquiry) eachRow(ctx context.Context) (*Answer, error) {
	classes, firsts := in.alike(in.rows)
	if in.KeepDraws { // Their new observations are independent.
		for row := range classes {
			classes[row] = row
		}
		firsts = classes
	}
	sums := make([]rowSum, len(firsts))
	for class, row := range firsts {
		sums[class] = rowSum{{row, 1}}
	}
	distinct, err := in.estimateInBlocks(ctx, in.rows, sums, in.scale.categories == nil)
	if err != nil {
		return nil, err
	}
	width := in.scale.width()
	in.answer.Estimates = make([]Estimate, 0, len(classes)*width)
	for row, class := range classes {
		for _, e := range distinct[class*width:][:width] {
			e.Row = row
			in.answer.Estimates = append(in.answer.Estimates, e)
		}
	}
	return in.answer, nil
}

// alike classifies rows by the inputs of a prediction.
func (in *inquiry) alike(t *table.Table) (classes, firsts []int) {
	inputs, _ := columnsNamed(t, in.design.inputs(t)) // inquire has found them.
	return classify(inputs, t.Len())
}

// estimate describes sums of many rows, of which those with equal inputs are computed once.
func (in *inquiry) estimate(ctx context.Context, t *table.Table, sums []rowSum) ([]Estimate, error) {
	classes, _ := in.alike(t)
	merged := make([]rowSum, len(sums))
	for i, sum := range sums {
		places := map[int]int{}
		for _, term := range sum {
			if place, seen := places[classes[term.row]]; seen {
				merged[i][place].weight += term.weight
			} else {
				places[classes[term.row]] = len(merged[i])
				merged[i] = append(merged[i], term)
			}
		}
	}
	return in.estimateInBlocks(ctx, t, merged, false)
}

// estimateInBlocks never splits a sum, so an unseen group has one effect in all of its rows.
// Draws that are kept are one block for the same reason.
func (in *inquiry) estimateInBlocks(ctx context.Context, t *table.Table, sums []rowSum, simulate bool) ([]Estimate, error) {
	if ctx == nil {
		return nil, errors.New("the context is nil")
	}
	width := in.scale.width()
	if simulate {
		width++
	}
	count := min(in.available, cmp.Or(in.Draws, in.available))
	size := max(1, blockValues/count/width)
	if in.KeepDraws {
		size = len(sums)
		kept := len(in.answer.Estimates) + size*width
		if err := room.Check(8 * float64(count) * float64(kept)); err != nil {
			return nil, fmt.Errorf("%d draws of %d values: %w", count, kept, err)
		}
	}
	estimates := make([]Estimate, 0, len(sums)*in.scale.width())
	var columns [][]float64
	for first := 0; first < len(sums); first += size {
		block := sums[first:min(first+size, len(sums))]
		prediction, err := in.predict(t, block, simulate)
		if err != nil {
			return nil, err
		}
		in.answer.Chains = prediction.Lengths()
		for len(columns) < len(block)*width {
			columns = append(columns, make([]float64, prediction.Len()))
		}
		if err := addUp(ctx, prediction, block, columns[:len(block)*width]); err != nil {
			return nil, err
		}
		for i := range block {
			described, err := in.describe(columns[i*width:][:width], first+i)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", t.Where(block[i][0].row), err)
			}
			estimates = append(estimates, described...)
		}
	}
	return estimates, nil
}

// predict has a vector over the sums' terms for each expected value, and then one of new observations.
func (in *inquiry) predict(t *table.Table, sums []rowSum, simulate bool) (*predict.Prediction, error) {
	var rows []int
	for _, sum := range sums {
		for _, term := range sum {
			rows = append(rows, term.row)
		}
	}
	t, err := t.Select(rows)
	if err != nil {
		return nil, err
	}
	next, err := in.design.ForPrediction(t, false)
	if err != nil {
		return nil, err
	}
	prediction, err := in.fit.Predict(in.Options, next.Data...)
	if err != nil {
		return nil, err
	}
	return prediction.Of(in.design.Response(), func(d dist.Distribution, y expr) expr {
		parts := in.scale.expected(d, len(rows))
		if simulate {
			parts = append(parts, in.scale.value(y))
		}
		return autodiff.Concat(parts...)
	})
}

// addUp fills a column of draws for each sum and each vector of the prediction.
func addUp(ctx context.Context, prediction *predict.Prediction, sums []rowSum, columns [][]float64) error {
	width := len(columns) / len(sums)
	lengths := prediction.Lengths()
	failures := make([]error, len(lengths))
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	var chains sync.WaitGroup
	start := 0
	for chain, length := range lengths {
		draw := start
		start += length
		cores <- struct{}{}
		chains.Go(func() {
			failures[chain] = prediction.EachDraw(chain, func(d trace.Draw) error {
				values := d.Values
				for k := range width {
					for i, sum := range sums {
						columns[i*width+k][draw] = sum.of(values)
						values = values[len(sum):]
					}
				}
				draw++
				return ctx.Err()
			})
			<-cores
		})
	}
	chains.Wait()
	return cmp.Or(failures...)
}

// describe returns the estimates of one sum from its columns.
func (in *inquiry) describe(columns [][]float64, row int) ([]Estimate, error) {
	nan := math.NaN()
	unknown := hypothesis.Result{Mean: nan, Median: nan, SD: nan, Low: nan, High: nan, Probability: nan}
	fresh, simulated := unknown, slices.Concat(columns[in.scale.width():]...)
	if len(simulated) > 0 {
		var err error
		fresh, err = hypothesis.Describe("a new "+in.answer.Of, simulated, in.mass())
		if err != nil {
			return nil, err
		}
	}
	if in.scale.median {
		fresh.SD = nan
	}
	estimates := make([]Estimate, in.scale.width())
	for k := range estimates {
		expected, err := hypothesis.Describe("the expected value of "+in.answer.Of, columns[k], in.mass())
		if len(simulated) > 0 && !vec.AllFinite(columns[k]) { // The distribution has no formula for its mean.
			expected, err = unknown, nil
			expected.Mean = fresh.Mean
		}
		if err != nil {
			return nil, err
		}
		e := Estimate{
			Row: row, Mean: expected.Mean, Median: expected.Median, SD: expected.SD, Low: expected.Low, High: expected.High,
			Probability: expected.Probability, NewSD: fresh.SD, NewLow: fresh.Low, NewHigh: fresh.High,
		}
		if in.scale.categories != nil {
			e.Category = in.scale.categories[k]
		}
		if in.KeepDraws {
			e.Draws = columns[k]
			e.NewDraws = simulated
		}
		estimates[k] = e
	}
	return estimates, nil
}
