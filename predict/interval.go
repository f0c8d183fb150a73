package predict

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Interval describes the prediction of one element, by highest-density intervals.
// An angle has its circular mean, and an interval about that which may reach past ±π.
type Interval struct {
	Name     string
	Mean, SD float64 // of a new observation
	// Low and High bound a new observation.
	Low, High float64
	// MeanLow and MeanHigh bound its expected value, which is narrower: it leaves
	// out the noise. They are NaN where the prediction has no expected value.
	MeanLow, MeanHigh float64
}

// blockValues bounds the draws that Intervals holds at a time (64 MiB), beside as
// many of their means.
var blockValues = 1 << 23

// blockStream is the stream of the first block of rows, and later ones count down.
const blockStream = 4 * priorStream

// Intervals describes each element of a variable, row by row. mass is the share of
// the draws in an interval, such as 0.94. It holds the draws of a block of rows
// at a time, so there may be any number.
func (p *Prediction) Intervals(ctx context.Context, variable string, mass float64) (intervals []Interval, err error) {
	defer failure.Catch(&err)
	if err := p.check(ctx); err != nil {
		return nil, err
	}
	v, first, err := trace.Locate(p.variables, variable)
	if err != nil {
		return nil, err
	}
	k := slices.IndexFunc(p.variables, func(other trace.Variable) bool { return other.Name == variable })
	starts := []int{first}
	if k+1 < len(p.outputs) && p.outputs[k+1].site.Name == variable {
		starts = append(starts, first+v.Size())
	}
	cols := rowSize(shapeOf(v.Dims))
	size := min(v.Size(), max(1, blockValues/p.Len()/max(1, cols))*cols)
	buffer := make([][]float64, len(starts)*size)
	for j := range buffer {
		buffer[j] = make([]float64, p.Len())
	}
	for from := 0; from < v.Size(); from += size {
		count := min(size, v.Size()-from)
		columns := newTransposer(buffer[:len(starts)*count])
		if count < v.Size() && p.drawnByRow(k) {
			err = p.simulateBlock(ctx, p.outputs[k:k+len(starts)], block{from / cols, (from + count) / cols, v.Size() / cols}, columns)
		} else {
			err = p.readBlock(ctx, starts, from, columns)
		}
		columns.flush()
		for j := 0; j < count && err == nil; j++ {
			intervals = append(intervals, Interval{Name: v.ElementName(from + j)})
			var means []float64
			if len(starts) > 1 {
				means = buffer[count+j]
			}
			err = intervals[from+j].describe(buffer[j], means, mass, v.Angle)
		}
		if err != nil {
			return nil, err
		}
	}
	return intervals, nil
}

func (v *Interval) describe(values, means []float64, mass float64, angle bool) (err error) {
	if angle {
		v.Mean = draws.Unwrap(values)
	} else {
		v.Mean = stat.Mean(values, nil)
	}
	v.SD = stat.StdDev(values, nil)
	if v.Low, v.High, err = diagnostics.HDI(values, mass); err != nil {
		return fmt.Errorf("%s: %w", v.Name, err)
	}
	if v.MeanLow, v.MeanHigh, err = diagnostics.HDI(means, mass); err == nil {
		v.Mean = vec.Sum(means) / float64(len(means)) // the same, with less Monte Carlo error
	}
	return nil
}

// readBlock simulates everything, and keeps the columns from an offset past each start.
func (p *Prediction) readBlock(ctx context.Context, starts []int, offset int, columns *transposer) (err error) {
	count := len(columns.columns) / len(starts)
	for c := 0; c < p.draws.NumChains() && err == nil; c++ {
		err = p.EachDraw(c, func(d trace.Draw) error {
			row := columns.next()
			for k, start := range starts {
				copy(row[k*count:][:count], d.Values[start+offset:])
			}
			return ctx.Err()
		})
	}
	return err
}

// drawnByRow reports whether an output is an observation whose rows can be drawn apart.
func (p *Prediction) drawnByRow(k int) bool {
	o := p.outputs[k]
	_, carried := p.plan.carries[o.site.Name]
	return isRandom(o.site) && o.value == o.site.Value && !carried && len(o.site.Dims) > o.site.Dist.Rank() &&
		!families.IsCustom(o.site.Dist) // whose mean may mix rows
}

// simulateBlock draws only some rows of an observation, and their means if they
// are among the outputs, so that the time for all blocks is linear in the rows.
func (p *Prediction) simulateBlock(ctx context.Context, outputs []output, b block, columns *transposer) error {
	site := outputs[0].site
	c, err := newPredictiveSampler(p.plan, site.Name)
	if err != nil {
		return err
	}
	r := stream.New(p.seed, blockStream-b.from).Rand
	part, shape := site.Dist.Rows(b.from, b.to), site.Value.Shape()
	maps.Copy(c.values.standIns, b.narrowing(site.Dist, part, c.values.standIns))
	shape[0] = b.to - b.from
	drawn := make([]float64, shape.Size())
	draw, err := c.values.sampler(part, shape, drawn)
	c.addStep(site, draw)
	var mean []autodiff.Expr
	if len(outputs) > 1 {
		mean = append(mean, meanOf(part, shape))
	}
	means, errMeans := c.values.compile(mean)
	for chain := 0; chain < p.draws.NumChains() && cmp.Or(err, errMeans) == nil; chain++ {
		err = eachDraw(p.draws, chain, c.draw, func() error {
			err := c.simulate(r)
			row := columns.next()
			copy(row[copy(row, drawn):], means())
			return cmp.Or(err, ctx.Err())
		})
	}
	return cmp.Or(err, errMeans)
}
