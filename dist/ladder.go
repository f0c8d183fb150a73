package dist

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
)

// A ladder proposes independent elements that are nearly in increasing order. It
// cuts the line into cells, draws cells that never fall by forward filtering and
// backward sampling, and draws each element within its cell. Rejecting the
// proposals that are out of order makes that exact. Only neighbours that share a
// cell can be, so cells are halved until few do.
type ladder struct {
	inverse *inverter
	args    func(element int) [][]float64
	cells   []cell
	// upTo[i][c] is the log probability that the cells of elements 0 to i never
	// fall, and end at c or below.
	upTo [][]float64
}

type cell struct {
	lower, upper float64
	logMass      []float64 // of each element
}

const (
	// fewTies is the expected number of neighbours that share a cell at which a
	// ladder is worth trying.
	fewTies = 3
	// maxRungs bounds elements times cells. n like elements want about n²/2 cells.
	maxRungs = 1 << 21
	// leastLogProbability is where the rounding of logs would begin to bias the draws.
	leastLogProbability = -1e10
)

func newLadder(inverse *inverter, elements int, args func(element int) [][]float64) (*ladder, error) {
	l := &ladder{inverse: inverse, args: args, upTo: make([][]float64, elements)}
	l.cells = []cell{l.newCell(math.Inf(-1), math.Inf(1))}
	for {
		if !(l.filter() > leastLogProbability) {
			return nil, errRare
		}
		ties, before := l.ties(), len(l.cells)
		total := floats.Sum(ties)
		if total <= fewTies && l.works() || elements*before > maxRungs {
			return l, nil
		}
		l.halve(func(c int) bool { return ties[c] >= total/float64(2*before) })
		if len(l.cells) == before {
			return l, nil
		}
	}
}

func (l *ladder) newCell(lower, upper float64) cell {
	c := cell{lower, upper, make([]float64, len(l.upTo))}
	for i := range c.logMass {
		l.inverse.setArgs(l.args(i))
		_, larger, smaller := l.inverse.tailsAround(lower, upper)
		c.logMass[i] = math.Inf(-1)
		if larger > smaller {
			c.logMass[i] = larger + math.Log(-math.Expm1(smaller-larger))
		}
	}
	return c
}

func (l *ladder) halve(crowded func(c int) bool) {
	var cells []cell
	for k, c := range l.cells {
		if low, high := ordinal(c.lower), ordinal(c.upper); crowded(k) && high-low > 1 {
			middle := fromOrdinal(low + (high-low)/2)
			cells = append(cells, l.newCell(c.lower, middle), l.newCell(middle, c.upper))
		} else {
			cells = append(cells, c)
		}
	}
	l.cells = cells
}

// ending is the log probability that the cells of elements 0 to i never fall, and end at c.
func (l *ladder) ending(i, c int) float64 {
	if i == 0 {
		return l.cells[c].logMass[0]
	}
	return l.cells[c].logMass[i] + l.upTo[i-1][c]
}

// filter fills upTo, and returns the log probability that the cells never fall.
func (l *ladder) filter() (total float64) {
	for i := range l.upTo {
		total = math.Inf(-1)
		l.upTo[i] = l.upTo[i][:0]
		for c := range l.cells {
			total = logAdd(total, l.ending(i, c))
			l.upTo[i] = append(l.upTo[i], total)
		}
	}
	return total
}

// ties returns the expected number of neighbours that share each cell.
func (l *ladder) ties() []float64 {
	total := l.upTo[len(l.upTo)-1][len(l.cells)-1]
	ties := make([]float64, len(l.cells))
	later := make([]float64, len(l.cells)) // as upTo, for the elements after i and from c upwards
	for i := len(l.upTo) - 1; i > 0; i-- {
		sum := math.Inf(-1)
		for c, cell := range slices.Backward(l.cells) {
			starting := cell.logMass[i] + later[c]
			ties[c] += math.Exp(l.ending(i-1, c) + starting - total)
			sum = logAdd(sum, starting)
			later[c] = sum
		}
	}
	return ties
}

func logAdd(a, b float64) float64 {
	if gap := math.Abs(a - b); gap < 40 {
		return max(a, b) + math.Log1p(math.Exp(-gap))
	}
	return max(a, b)
}

// works reports whether one trial proposal in eight is in order. The trials have
// their own seed, so that the cells depend on the arguments alone.
func (l *ladder) works() bool {
	r, x, accepted := rand.New(rand.NewPCG(0, 0)), make([]float64, len(l.upTo)), 0
	for range 32 {
		if sorted, _ := l.propose(r, x); sorted { // a mistake will show in the real draws
			accepted++
		}
	}
	return accepted >= 4
}

// propose stores a proposal in x, and gives up as soon as it is out of order.
func (l *ladder) propose(r *rand.Rand, x []float64) (sorted bool, err error) {
	c := len(l.cells) - 1
	for i, upTo := range slices.Backward(l.upTo) {
		target := upTo[c] - r.ExpFloat64()
		c = sort.SearchFloat64s(upTo[:c], target)
		err := l.inverse.draw(r, x[i:], l.cells[c].lower, l.cells[c].upper, l.args(i))
		if err != nil || i+1 < len(x) && x[i] > x[i+1] {
			return false, err
		}
	}
	return true, nil
}
