package library

import (
	"cmp"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

func init() {
	section(defineSorts)
	section(defineQuantiles)
}

// sortedOrder returns the positions of the elements in rising order if sign is 1, and falling if it is −1. Ties keep theirs.
func sortedOrder(x []float64, sign int) []int {
	order := make([]int, len(x))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(sign*cmp.Compare(x[i], x[j]), i-j) })
	return order
}

// rearranging returns the function of a vector that Go code maps to another as long.
func rearranging(name string, f func(y, x []float64), pullback func(byX, byY, x []float64)) Call {
	op := rowOp(name, func(x value.Expr) value.Expr { return eachRow(name, lastLength(x), f, pullback, x) })
	return func(m value.Machine, args []value.Value) value.Value {
		if !value.AllKnown(args[0].Cells) {
			return m.Apply(op, args[0])
		}
		result := value.New(len(args[0].Cells))
		f(result.Cells, args[0].Cells)
		return result
	}
}

func sorting(name string, sign int) Call {
	sort := rearranging(name,
		func(y, x []float64) {
			copy(y, x)
			slices.SortFunc(y, func(a, b float64) int { return sign * cmp.Compare(a, b) })
			if slices.ContainsFunc(x, math.IsNaN) {
				copy(y, slices.Repeat([]float64{math.NaN()}, len(y)))
			}
		},
		func(byX, byY, x []float64) {
			for place, i := range sortedOrder(x, sign) {
				byX[i] = byY[place]
			}
		})
	return func(m value.Machine, args []value.Value) value.Value {
		if hasKnownNaN(args[0]) {
			value.Reject("%s: an element is NaN", name)
		}
		return sort(m, args)
	}
}

func defineSorts() {
	for suffix, sign := range map[string]int{"_asc": 1, "_desc": -1} {
		define("sort"+suffix, "T=int[]|real[]|vec: T => T", sorting("sort"+suffix, sign))
		define("sort_indices"+suffix, "int[]|real[]|vec => int[]", rearranging("sort_indices"+suffix, func(y, x []float64) {
			for place, i := range sortedOrder(x, sign) {
				y[place] = float64(i + 1)
			}
		}, noPullback))
	}
	defineAt("rank", "int[]|real[]|vec, int => int", func(s site) Call {
		less := builtin("logical_lt", "real, real")
		return func(m value.Machine, args []value.Value) value.Value {
			element := segmentOf(s.name, args[0], integer(m, args[1]), 1).At(0)
			return value.Total(m, less(m, []value.Value{args[0], element}))
		}
	})
}

// defineQuantiles interpolates between order statistics, as type 7 of Hyndman and Fan does.
func defineQuantiles() {
	sort := sorting("quantile", 1)
	define("quantile", "data real[]|vec, data real => real; data real[]|vec, data real[] => real[]",
		func(m value.Machine, args []value.Value) value.Value {
			sorted, shares := sort(m, args[:1]), numbersOf(m, args[1])
			if len(sorted.Cells) == 0 {
				return value.New(make([]int, len(shares.Shape))...)
			}
			quantiles := value.New(shares.Shape...)
			for i, p := range shares.Cells {
				if !(p >= 0 && p <= 1) {
					value.Reject("quantile: a probability is %v, but must be from 0 to 1", p)
				}
				below, part := math.Modf(p * float64(len(sorted.Cells)-1))
				q := sorted.At(int(below))
				if part > 0 {
					q = m.Apply(value.Add, m.Apply(value.Mul, value.Scalar(1-part), q), m.Apply(value.Mul, value.Scalar(part), sorted.At(int(below)+1)))
				}
				quantiles.Cells[i] = q.Cells[0]
			}
			return quantiles
		})
}
