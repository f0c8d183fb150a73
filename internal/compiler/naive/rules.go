package naive

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// A rule gives an operation's value from its attributes and arguments.
type rule func(a *ir.Attrs, x []array) array

var rules = map[ir.Op]rule{
	ir.Const:   data,
	ir.Tunable: data,
	ir.Map:     func(a *ir.Attrs, x []array) array { return smooth(a.Go.F, a.Go.Derivative).apply(x[0]) },

	ir.Rename:    func(_ *ir.Attrs, x []array) array { return x[0] },
	ir.Broadcast: func(a *ir.Attrs, x []array) array { return filled(x[0], a.Ints) },
	ir.Expand:    func(_ *ir.Attrs, x []array) array { return filled(x[0], x[1].shape) },
	ir.Arrange:   arrange,
	ir.Reshape:   reshape,
	ir.Concat:    concat,
	ir.StackCols: stackCols,
	ir.At:        func(a *ir.Attrs, x []array) array { return x[0].part(axisOf(a, x), a.Ints...) },
	ir.Slice:     slice,
	ir.Gather:    gather,
	ir.Choose: func(_ *ir.Attrs, x []array) array {
		return tabulate(x[1].shape, func(i []int) Dual { return x[0].at(spliced(i, len(i), 0, int(x[1].at(i...).Value))...) })
	},
	ir.Update: update,
	ir.Diagonal: func(_ *ir.Attrs, x []array) array {
		return tabulate(x[0].shape[:1], func(i []int) Dual { return x[0].at(i[0], i[0]) })
	},
	ir.Diag: func(_ *ir.Attrs, x []array) array {
		return tabulate(slices.Repeat(x[0].shape, 2), func(i []int) Dual { return choose(i[0] == i[1], x[0].at(i[0]), Dual{}) })
	},

	ir.Count:        func(_ *ir.Attrs, x []array) array { return scalar(constant(float64(size(x[0].shape)))) },
	ir.Sum:          func(_ *ir.Attrs, x []array) array { return scalar(sum(x[0].elements)) },
	ir.Largest:      func(_ *ir.Attrs, x []array) array { return scalar(largest(x[0].elements)) },
	ir.SumAlong:     reduce(sum),
	ir.LargestAlong: reduce(largest),
	ir.LogSumExp:    reduce(logSumExp),
	ir.CumSum:       cumSum,

	ir.MatMul:      matMul,
	ir.Cholesky:    cholesky,
	ir.LogDet:      logDet,
	ir.Solve:       cramer,
	ir.Det:         determinant,
	ir.Eigen:       jacobi,
	ir.MatExp:      exponential,
	ir.Scatter:     scatter,
	ir.SolveLower:  solve(false),
	ir.SolveLowerT: solve(true),

	ir.MarkovLogSum:    func(_ *ir.Attrs, x []array) array { return scalar(markov(x, -1, -1).log()) },
	ir.MarkovPosterior: markovPosterior,

	ir.Func:       scalarFunc,
	ir.VectorFunc: vectorFunc,
}

func axisOf(a *ir.Attrs, x []array) int { return fromStart(a.Axis, len(x[0].shape)) }

// data reads elements whose first axis varies fastest.
func data(a *ir.Attrs, _ []array) array {
	shape := a.Axes.Lens()
	return tabulate(shape, func(index []int) Dual {
		i := 0
		for k, length := range slices.Backward(shape) {
			i = i*length + index[k]
		}
		return constant(a.Data[i])
	})
}

func filled(x array, shape []int) array {
	return tabulate(shape, func(index []int) Dual { return x.at(index...) })
}

func arrange(a *ir.Attrs, x []array) array {
	var shape []int
	own := make([]int, len(x[0].shape)) // the axis of the result that each of x's becomes
	for pair := range slices.Chunk(a.Ints, 2) {
		from := x[pair[0]].shape
		axis := fromStart(pair[1], len(from))
		if pair[0] == 0 {
			own[axis] = len(shape)
		}
		shape = append(shape, from[axis])
	}
	return tabulate(shape, func(index []int) Dual {
		source := make([]int, len(own))
		for axis, k := range own {
			source[axis] = index[k]
		}
		return x[0].at(source...)
	})
}

func reshape(a *ir.Attrs, x []array) array {
	shape := slices.Clone(a.Ints)
	if open := slices.Index(shape, -1); open >= 0 {
		shape[open] = len(x[0].elements) / max(1, -size(shape))
	}
	return array{shape, x[0].elements}
}

func concat(_ *ir.Attrs, x []array) array {
	var all []Dual
	for _, part := range x {
		all = append(all, part.elements...)
	}
	return vector(all)
}

func stackCols(_ *ir.Attrs, x []array) array {
	shape := []int{1, len(x)}
	for _, column := range x {
		copy(shape, column.shape)
	}
	return tabulate(shape, func(i []int) Dual { return x[i[1]].at(i[0]) })
}

func slice(a *ir.Attrs, x []array) array {
	axis := axisOf(a, x)
	length := x[0].shape[axis]
	from, to := fromStart(a.Ints[0], length), min(length, fromStart(a.Ints[1], length))
	return tabulate(spliced(x[0].shape, axis, 1, to-from), func(i []int) Dual { return x[0].at(spliced(i, axis, 1, from+i[axis])...) })
}

func gather(a *ir.Attrs, x []array) array {
	axis, index := axisOf(a, x), x[1]
	return tabulate(spliced(x[0].shape, axis, 1, index.shape...), func(i []int) Dual {
		return x[0].at(spliced(i, axis, len(index.shape), int(index.at(i[axis:]...).Value))...)
	})
}

func update(a *ir.Attrs, x []array) array {
	positions := x[0].resolve(0, a.Ints)
	return tabulate(x[0].shape, func(i []int) Dual {
		if slices.Equal(i[:len(positions)], positions) {
			return x[1].at(i[len(positions):]...)
		}
		return x[0].at(i...)
	})
}

func reduce(f function) rule {
	return func(a *ir.Attrs, x []array) array {
		axis := axisOf(a, x)
		return tabulate(spliced(x[0].shape, axis, 1), func(i []int) Dual { return f(x[0].line(axis, i)) })
	}
}

func cumSum(a *ir.Attrs, x []array) array {
	axis, totals := axisOf(a, x), array{shape: x[0].shape}
	return tabulate(x[0].shape, func(i []int) Dual {
		total := x[0].at(i...)
		if i[axis] > 0 {
			total = total.add(totals.at(spliced(i, axis, 1, i[axis]-1)...))
		}
		totals.elements = append(totals.elements, total)
		return total
	})
}

func directional(gradient []float64, x array) (slope float64) {
	for i, derivative := range gradient {
		slope += times(x.elements[i].Slope, derivative)
	}
	return slope
}

func scalarFunc(a *ir.Attrs, x []array) array {
	gradient := make([]float64, len(x[0].elements))
	value := a.Go.Scalar(x[0].values(), gradient)
	return scalar(Dual{value, directional(gradient, x[0])})
}

func vectorFunc(a *ir.Attrs, x []array) array {
	y := make([]float64, a.Ints[0])
	a.Go.Vector(y, x[0].values())
	return tabulate(a.Ints, func(i []int) Dual {
		gradient, unit := make([]float64, len(x[0].elements)), make([]float64, len(y))
		unit[i[0]] = 1
		a.Go.Pullback(gradient, unit, x[0].values())
		return Dual{y[i[0]], directional(gradient, x[0])}
	})
}
