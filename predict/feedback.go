package predict

import (
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
)

// mostBlocks bounds the programs of one forecast. A longer horizon shares each among some rows.
const mostBlocks = 64

// addFeedback draws new rows one at a time, and puts each into the data that the
// next one's distribution reads, as in an ARMA or GARCH model written with Scan.
// Recursions go on from stored states, so the fitted rows are run only once.
func (c *predictiveSampler) addFeedback(site target.Site, rows axis, source target.Input) error {
	initial, err := source.Value.Eval()
	if err != nil {
		return err
	}
	c.values.markDrawn(target.Site{Value: source.Value})
	shape, data := site.Value.Shape(), c.next[source.Name]
	cols, block := rowSize(shape), (rows.size-rows.fitted+mostBlocks-1)/mostBlocks
	c.addStep(site, func(*rand.Rand) error {
		copy(data, initial)
		return nil
	})
	resumer := ir.NewResumer()
	for from := rows.fitted; from < rows.size; from += block {
		shape[0] = min(block, rows.size-from)
		d, states := resumeRows(resumer, site.Dist, from, from+shape[0])
		for _, state := range states {
			if err := c.addStored(site, ir.As[autodiff.Expr](state)); err != nil {
				return err
			}
		}
		drawn := make([]float64, shape.Size())
		draw, err := c.values.sampler(d, shape, drawn)
		if err != nil {
			return err
		}
		responses, fed := c.next[site.Name][from*cols:], data[len(data)-(rows.size-from)*cols:]
		c.addStep(site, func(r *rand.Rand) error {
			for at := 0; at < len(drawn); at += cols {
				if err := draw(r); err != nil {
					return err
				}
				copy(fed[at:], drawn[at:at+cols])
			}
			copy(responses, fed[:len(drawn)])
			return nil
		})
	}
	return nil
}

// resumeRows returns the distribution of rows [from, to), and the states that it starts from.
func resumeRows(resumer *ir.Resumer, d dist.Distribution, from, to int) (dist.Distribution, []*ir.Node) {
	args := d.Args()
	var states []*ir.Node
	for i, arg := range args {
		if len(arg.Shape()) > families.ArgRank(d, i) {
			cut, starts := resumer.Rows(ir.Of(arg), from, to)
			args[i], states = ir.As[autodiff.Expr](cut), append(states, starts...)
		}
	}
	return families.WithArgs(d, args...), states
}

// addStored computes a value once in each draw, for later steps to read.
func (c *predictiveSampler) addStored(site target.Site, value autodiff.Expr) error {
	evaluate, err := c.values.compile([]autodiff.Expr{value})
	place := make([]float64, value.Shape().Size())
	c.values.bind("a recursion's state", value, place).drawn = true
	c.addStep(site, func(*rand.Rand) error {
		copy(place, evaluate())
		return nil
	})
	return err
}
