package diagnostics

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A Tally keeps running sums of one chain's draws, so that a sound run need not be
// read again for [Check]. It takes the memory of six draws.
type Tally struct {
	length, seen int
	divergences  int
	halves       [2][]moments // for each element
	spoilt       bool
}

// moments are measured from the first draw, which keeps the digits of a small spread.
type moments struct{ origin, sum, squares float64 }

// NewTally returns a tally for a chain that will have so many draws.
func NewTally(draws int) *Tally { return &Tally{length: draws} }

// Add takes the values of the chain's next draw. A nil tally does nothing.
func (t *Tally) Add(values []float64, divergent bool) {
	if t == nil {
		return
	}
	if t.seen++; divergent {
		t.divergences++
	}
	half := &t.halves[0]
	if t.seen > t.length-t.length/2 {
		half = &t.halves[1]
	} else if t.seen > t.length/2 { // The middle draw is in neither half.
		t.spoilt = t.spoilt || !vec.AllFinite(values)
		return
	}
	if *half == nil {
		*half = make([]moments, len(values))
		for j, v := range values {
			(*half)[j].origin = v
		}
	}
	all := *half
	if len(all) != len(values) {
		t.spoilt = true
		return
	}
	for j, v := range values {
		m := &all[j]
		d := v - m.origin
		m.sum += d
		m.squares += d * d
	}
}

// PlainlySound reports whether [Check] is sure to pass the draws of these chains.
// If not, they may still pass: a tally may be nil or short, or the case close.
func PlainlySound(variables []trace.Variable, chains []*Tally) bool {
	if len(chains) == 0 || slices.Contains(chains, nil) {
		return false
	}
	length, divergences, column := chains[0].length, 0, 0
	for _, v := range variables {
		column += v.Size()
	}
	for _, t := range chains {
		if t.spoilt || t.length != length || t.seen != length || len(t.halves[0]) != column || len(t.halves[1]) != column {
			return false
		}
		divergences += t.divergences
	}
	if tooFewToJudge(&split{length: length / 2}) || tooManyDivergent(divergences, length*len(chains)) {
		return false
	}
	moved, halves := make([]bool, len(chains)), make([]moments, 2*len(chains))
	for _, v := range slices.Backward(variables) {
		for range v.Size() {
			column--
			for k := range halves {
				m := chains[k/2].halves[k%2][column]
				if halves[k] = m; v.Role != trace.Simulated && !vec.Finite(m.sum) {
					return false
				}
				moved[k/2] = moved[k/2] || v.Role == trace.Parameter && m.squares > 0
			}
			if v.Role == trace.Parameter && !plainlyMixed(halves, float64(length/2)) {
				return false
			}
		}
	}
	return !slices.Contains(moved, false)
}

// plainlyMixed reports whether half-chains of n draws are all one constant, or
// have an R-hat that no rounding could take past the limit.
func plainlyMixed(halves []moments, n float64) bool {
	const margin = 1e-3
	origin := halves[0].origin
	if !slices.ContainsFunc(halves, func(m moments) bool { return m != moments{origin: origin} }) {
		return true
	}
	var squares, means, squaredMeans float64
	for _, m := range halves {
		mean := m.origin - origin + m.sum/n
		squares, means, squaredMeans = squares+m.squares-m.sum*m.sum/n, means+mean, squaredMeans+mean*mean
	}
	count := float64(len(halves))
	v := spread{within: squares / (n * count), between: (squaredMeans - means*means/count) / (count - 1), length: n}
	return v.within > 1e-200 && v.within < 1e200 && v.rHat() < grossRHat-margin
}
