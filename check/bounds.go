package check

import (
	"fmt"
	"math"
	"slices"
)

// pileup looks for ties at the least or the greatest of the exact responses, which a density
// cannot make. Rounding ties other values about as often.
func (e *examination) pileup(r residuals) []Fault {
	const notableShare, fewest, overRounding = 0.05, 6, 3
	var rows []int
	for i, in := range r.intervals {
		if in.low == in.high {
			rows = append(rows, e.rows[i])
		}
	}
	if len(rows) < fewest {
		return nil
	}
	values := pick(e.responses, rows)
	ends := []float64{slices.Min(values), slices.Max(values)}
	var piles [2][]int
	for i, v := range values {
		if end := slices.Index(ends, v); end >= 0 {
			piles[end] = append(piles[end], rows[i])
		}
	}
	pile, side := piles[0], "least"
	if len(piles[1]) > len(pile) {
		pile, side = piles[1], "greatest"
	}
	share := float64(len(pile)) / float64(e.tested)
	if len(pile) < fewest || share < notableShare {
		return nil
	}
	ties := map[float64]int{}
	for _, v := range values {
		if ties[v]++; !slices.Contains(ends, v) && overRounding*ties[v] >= len(pile) {
			return nil
		}
	}
	slices.Sort(pile)
	return []Fault{{
		Kind: Pileup, Size: share, Rows: pile[:3],
		seen: fmt.Sprintf("%s of the rows have the %s value, %.6g", percent(share), side, e.responses[pile[0]]),
	}}
}

// prepareNegatives sets atZero if no response is negative, though the distribution allows that.
func (e *examination) prepareNegatives(v *view) {
	if lower, _ := e.dist.Support().Lower.Eval(); e.discrete || len(lower) > 0 && slices.Min(lower) >= 0 {
		return
	}
	for row, y := range e.responses {
		if y < 0 && e.weight(row) > 0 {
			return
		}
	}
	e.atZero, _ = v.compile(families.Bracket(v.dist, v.responses.Scale(0))) // nil if there is no distribution function
}

// negatives tests the chance that none of the exact responses is negative.
func (e *examination) negatives(arguments []float64, r residuals) []Fault {
	const notableShare = 0.04
	if e.atZero == nil {
		return nil
	}
	brackets := e.atZero(arguments)
	var expected, logNone, rows float64
	for i, in := range r.intervals {
		if math.IsInf(in.low, -1) { // A row that is censored on the left may be negative.
			return nil
		}
		if in.low == in.high {
			chance := math.Exp(brackets[0][i]) - math.Exp(brackets[2][i])
			expected += chance
			logNone += math.Log1p(-chance)
			rows++
		}
	}
	if !(expected > notableShare*rows && logNone < math.Log(level)) {
		return nil
	}
	return []Fault{{
		Kind: NegativeValues, Size: expected / rows, evidence: -2 * logNone,
		seen: fmt.Sprintf("no row is below 0, where the model expects %s of them", percent(expected/rows)),
	}}
}
