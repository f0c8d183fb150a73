package predict

import (
	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A column holds one element of a draw, for all chains.
type column struct {
	at     int
	values []float64
}

// eachDraw puts each draw of a chain in c.draw, or those of its elements that are read if they are few.
func (c *predictiveSampler) eachDraw(draws posterior, chain int, visit func() error) error {
	if copied, ok := draws.(*trace.Trace); ok && c.columns == nil {
		c.columns = c.fewColumns(copied)
	}
	lengths := draws.Lengths()
	if len(c.columns) == 0 || chain < 0 || chain >= len(lengths) {
		return eachDraw(draws, chain, c.draw, visit)
	}
	first := 0
	for _, length := range lengths[:chain] {
		first += length
	}
	for i := first; i < first+lengths[chain]; i++ {
		for _, column := range c.columns {
			c.draw[column.at] = column.values[i]
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return nil
}

// fewColumns returns the columns that the compiled steps read, or none if whole draws cost less.
func (c *predictiveSampler) fewColumns(draws *trace.Trace) []column {
	const costOfAColumn, most = 16, 256
	read, count := make([]bool, 0, len(c.draw)), 0
	for _, site := range c.Fit.sites {
		if isUnknown(site) {
			read = append(read, c.values.marks(c.fitted[site.Name])...)
		}
	}
	ranges, columns := graph.Ranges(read), []column{}
	for _, r := range ranges {
		count += r[1] - r[0]
	}
	if count > most || count*costOfAColumn > len(c.draw) {
		return columns
	}
	for _, r := range ranges {
		block := make([][]float64, r[1]-r[0])
		for j := range block {
			block[j] = make([]float64, draws.Len())
			columns = append(columns, column{r[0] + j, block[j]})
		}
		_ = draws.ReadColumns(block, r[0]) // the columns are the trace's own
	}
	return columns
}
