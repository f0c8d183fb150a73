// Package online judges chains as they run, from the means of batches of draws,
// so that the draws of a run that mixes well need not be read again.
package online

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// batchDraws is far above the autocorrelation time of a chain that mixes well.
const batchDraws = 50

// Moments keeps running sums of one chain's draws, as plain data. It takes the
// memory of fourteen draws. Its zero value has seen none.
type Moments struct {
	Draws int
	// NonFinite says that some value was NaN or infinite.
	NonFinite bool
	// Sums has a run of numbers for each element.
	Sums []float64
}

// The run of an element. Values are measured from its first draw, which keeps the
// digits of a small spread. m and q are a batch's means of the values and of their squares.
const (
	origin = iota
	// The batch in hand.
	sum
	squares
	low
	high
	// The batches that are complete.
	sumM
	sumMM
	sumQ
	sumQQ
	sumMQ
	highestLow
	lowestHigh
	lowest
	highest
	runLength
)

// Add takes the parameters of the chain's next draw, and the values that are
// recorded of it, which need only be finite.
func (m *Moments) Add(parameters, recorded []float64) {
	if len(m.Sums) != runLength*len(parameters) {
		m.begin(parameters)
	}
	m.NonFinite = m.NonFinite || !vec.AllFinite(recorded)
	for j, value := range parameters {
		run := m.run(j)
		d := value - run[origin]
		run[sum] += d
		run[squares] += d * d
		run[low] = min(run[low], d)
		run[high] = max(run[high], d)
	}
	m.Draws++
	if m.Draws%batchDraws == 0 {
		m.endBatch()
	}
}

func (m *Moments) run(element int) *[runLength]float64 {
	return (*[runLength]float64)(m.Sums[element*runLength:])
}

func (m *Moments) begin(first []float64) {
	*m = Moments{Sums: make([]float64, runLength*len(first))}
	inf := math.Inf(1)
	for j, value := range first {
		*m.run(j) = [runLength]float64{origin: value, low: inf, high: -inf, highestLow: -inf, lowestHigh: inf, lowest: inf, highest: -inf}
	}
}

func (m *Moments) endBatch() {
	for j := range len(m.Sums) / runLength {
		run := m.run(j)
		mean, square := run[sum]/batchDraws, run[squares]/batchDraws
		run[sumM] += mean
		run[sumMM] += mean * mean
		run[sumQ] += square
		run[sumQQ] += square * square
		run[sumMQ] += mean * square
		run[highestLow] = max(run[highestLow], run[low])
		run[lowestHigh] = min(run[lowestHigh], run[high])
		run[lowest] = min(run[lowest], run[low])
		run[highest] = max(run[highest], run[high])
		run[sum], run[squares] = 0, 0
		run[low], run[high] = math.Inf(1), math.Inf(-1)
	}
}

// Means returns the mean of each element.
func (m *Moments) Means() []float64 {
	means := make([]float64, len(m.Sums)/runLength)
	for j := range means {
		run := m.run(j)
		means[j] = run[origin] + (batchDraws*run[sumM]+run[sum])/float64(m.Draws)
	}
	return means
}

// Range returns the least and the greatest draw of an element, in any of some chains.
func Range(chains []*Moments, element int) (least, greatest float64) {
	least, greatest = math.Inf(1), math.Inf(-1)
	for _, c := range chains {
		if len(c.Sums) >= (element+1)*runLength {
			run := c.run(element)
			least = min(least, run[origin]+min(run[lowest], run[low]))
			greatest = max(greatest, run[origin]+max(run[highest], run[high]))
		}
	}
	return least, greatest
}
