package hmc

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Work is counted in nominal nanoseconds, by formulas rather than the clock, so
// that a seed always gives the same draws.
const (
	productCost = 0.06 // one multiply-add of a matrix with a vector
	unknownCost = 1000 // a gradient whose cost nobody gave, beside 2 a coordinate
	drawCost    = 500  // making, recording and checking a small draw, with its share of warm-up
	alwaysWhole = 48   // up to this dimension, every direction is fitted
	leastRank   = 12   // of the subspace fitted above it
)

// stepCost is the work of one step with a diagonal metric.
func stepCost(dim int, gradientCost float64) float64 { return gradientCost + 40 + 0.7*float64(dim) }

func denseCost(dim int) float64 { return 2 * productCost * float64(dim*vec.Padded(dim)) }

func lowRankCost(dim, rank int) float64 {
	if rank == 0 {
		return 0
	}
	elements := float64(rank * vec.Padded(dim))
	return 25 + 2*float64(rank) + productCost*(1.2*elements+1.1*min(elements, leastRounded))
}

func denseIsCheap(dim int, gradientCost float64) bool {
	return denseCost(dim) < 0.6*stepCost(dim, gradientCost)
}

// fitCost is the work of fitting a subspace of some rank to n draws.
func fitCost(dim, n, rank int) float64 {
	r := float64(rank)
	return 6*productCost*float64(dim)*float64(n)*r + 1.5*r*r*r
}

// fitBudget is the work that a fit to n draws may take, after a window whose
// iterations each took some work. A fit with enough draws to be exact serves
// the sampling too.
func fitBudget(dim, n, window int, work float64) float64 {
	if n > dim+spareDraws {
		window = max(window, 500)
	}
	return 0.3 * float64(window) * work
}

// affordableRank is the size of the largest subspace that can be fitted within
// a budget. A poor metric makes long trajectories, and so earns a better fit;
// the directions already held are kept within reach once they have shortened them.
func affordableRank(dim, n, held int, budget float64) int {
	if dim <= alwaysWhole || held == dim || 2*n > dim && dim <= maxDenseDim && fitCost(dim, n, dim) <= budget {
		return dim
	}
	rank := min(dim, max(leastRank, held))
	for 2*rank < dim && fitCost(dim, n, rank*3/2) <= budget {
		rank = rank * 3 / 2
	}
	return min(rank, n-1)
}

// A choice is a form of metric, and how many directions it corrects at each end
// of the spectrum.
type choice struct {
	kind         MetricKind
	narrow, wide int
}

// choose minimises the predicted work for an independent draw: the cost of a
// step, times the steps needed to cross the widest direction left, at the size
// that the narrow ones allow. Variances are relative to the diagonal's,
// ascending, and those within a factor exp(noise) of 1 count as 1.
func choose(variances []float64, noise, misfit float64, dim int, gradientCost float64, kind MetricKind) choice {
	narrow, _ := slices.BinarySearch(variances, math.Exp(-noise))
	wide, _ := slices.BinarySearch(variances, math.Exp(noise))
	wide = len(variances) - wide
	if kind != AutoMetric {
		return choice{kind, narrow, wide}
	}

	// No linear map removes this much of the variance of a non-normal posterior.
	floor := 1 + 4*misfit
	best, least := choice{}, math.Inf(1)
	errors := float64(dim) * floor * floor // the energy error's variance goes as the sum of curvature²
	for n := narrow; n >= 0; n-- {
		stiffest := floor
		if n < narrow {
			errors += 1/(variances[n]*variances[n]) - 1
			stiffest = max(floor, 1/variances[n])
		}
		rate := max(math.Sqrt(math.Sqrt(errors)), math.Sqrt(stiffest))
		for w := 0; w <= wide; w++ {
			widest := floor
			if w < wide {
				widest = max(floor, variances[len(variances)-1-w])
			}
			form, overhead := LowRank, lowRankCost(dim, n+w)
			if len(variances) == dim && denseCost(dim) < overhead {
				form, overhead = Dense, denseCost(dim)
			}
			if work := (stepCost(dim, gradientCost) + overhead) * rate * math.Sqrt(widest); work < least {
				best, least = choice{form, n, w}, work
			}
		}
	}
	if best.kind == Dense {
		return choice{Dense, narrow, wide} // The others come free.
	}
	return best
}

// build turns a diagonal metric into the chosen one.
func (c choice) build(m *linearMetric, directions *matrix, variances []float64) {
	if c.narrow+c.wide == 0 && c.kind != Dense {
		return
	}
	m.Kind = c.kind
	for j, column := range directions.columns() {
		stretch := math.Sqrt(variances[j])
		switch corrected := j < c.narrow || j >= len(variances)-c.wide; {
		case corrected && c.kind == Dense:
			vec.Scale(column, stretch, column)
		case corrected:
			m.Stretch = append(m.Stretch, stretch)
		case c.kind != Dense:
			continue
		}
		m.Columns = append(m.Columns, column)
	}
}
