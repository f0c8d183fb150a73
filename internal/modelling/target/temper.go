package target

import (
	"math"
	"slices"
)

const (
	// candidates is the number of draws that show a prior's range, of which at least
	// fewestUsable must be in the support.
	candidates   = 9
	fewestUsable = 3
	// A start is the most central of so many draws: few, so that starts differ, but
	// enough that their median has a variance under a Cauchy prior.
	finalists = 5
	// A prior whose draws of a log or logit span more than this is vague.
	vagueLogRange = 12
	// Up to so many radii of the box, a prior around 0 is taken at its word.
	trustedRadii = 5
)

// temper replaces coordinates in the box by the most central of their draws from
// the prior, passing over draws that hold a NaN. Bounded coordinates are logs or
// logits, and stay in the box if the prior is vague. The others shrink if 0 is
// among their likely values, so that Normal(0, 1000) starts at about ±50.
func temper(coordinates []float64, draws [][]float64, bounded []bool, radius float64) {
	draws = slices.DeleteFunc(draws, func(draw []float64) bool { return slices.ContainsFunc(draw, math.IsNaN) })
	if len(draws) < fewestUsable {
		return
	}
	chosen := mostCentral(draws[:min(finalists, len(draws))])
	var size, widest float64
	var buffer [candidates]float64
	for i, x := range chosen {
		sorted := sortedColumn(buffer[:0], draws, i)
		span := sorted[len(sorted)-1] - sorted[0]
		// Draws tie where they have been rounded onto a bound, or as near as can be.
		tied := len(slices.Compact(sorted)) < len(draws)
		switch {
		case math.IsInf(x, 0):
		case !bounded[i]:
			coordinates[i] = x
			size = max(size, math.Abs(x))
			widest = max(widest, span)
		case span < vagueLogRange && !tied:
			coordinates[i] = x
		}
	}
	if size == 0 || size > widest {
		return
	}
	trusted := trustedRadii * radius
	shrink := math.Asinh(size/trusted) * trusted / size
	for i := range coordinates {
		if !bounded[i] {
			coordinates[i] *= shrink
		}
	}
}

// mostCentral returns the draw that is nearest to the coordinates' medians.
func mostCentral(draws [][]float64) []float64 {
	var distances, buffer [candidates]float64
	for i := range draws[0] {
		median := sortedColumn(buffer[:0], draws, i)[len(draws)/2]
		for k, draw := range draws {
			if draw[i] != median { // which may be infinite
				distances[k] += math.Abs(draw[i] - median)
			}
		}
	}
	return draws[slices.Index(distances[:], slices.Min(distances[:len(draws)]))]
}

func sortedColumn(column []float64, rows [][]float64, i int) []float64 {
	for _, row := range rows {
		column = append(column, row[i])
	}
	slices.Sort(column)
	return column
}
