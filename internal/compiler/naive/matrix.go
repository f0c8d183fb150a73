package naive

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

func dot(a, b []Dual) (total Dual) {
	for i := range a {
		total = total.add(a[i].mul(b[i]))
	}
	return total
}

func matMul(_ *ir.Attrs, x []array) array {
	last := len(x[0].shape) - 1
	return tabulate(slices.Concat(x[0].shape[:last], x[1].shape[1:]), func(i []int) Dual {
		return dot(x[0].line(last, i[:last]), x[1].line(0, i[last:]))
	})
}

func cholesky(_ *ir.Attrs, x []array) array {
	n := x[0].shape[0]
	l := make([]Dual, n*n)
	for i := range n {
		for j := range i + 1 {
			left := x[0].at(i, j).sub(dot(l[i*n:][:j], l[j*n:]))
			l[i*n+j] = choose(i == j, left.sqrt(), left.div(l[j*n+j]))
		}
	}
	return array{x[0].shape, l}
}

// logDet is Gaussian elimination with partial pivoting.
func logDet(_ *ir.Attrs, x []array) array {
	rows := make([][]Dual, x[0].shape[0])
	for i := range rows {
		rows[i] = x[0].line(1, []int{i})
	}
	var total Dual
	for j := range rows {
		for i := j + 1; i < len(rows); i++ {
			if math.Abs(rows[i][j].Value) > math.Abs(rows[j][j].Value) {
				rows[i], rows[j] = rows[j], rows[i]
			}
		}
		total = total.add(rows[j][j].abs().log())
		for _, row := range rows[j+1:] {
			factor := row[j].div(rows[j][j])
			for k := range row {
				row[k] = row[k].sub(factor.mul(rows[j][k]))
			}
		}
	}
	return scalar(total)
}

func solve(transposed bool) rule {
	return func(_ *ir.Attrs, x []array) array {
		l := x[0]
		return tabulate(x[1].shape, func(index []int) Dual {
			b := x[1].line(0, index[1:])
			for step := range b {
				if transposed {
					i := len(b) - 1 - step
					b[i] = b[i].sub(dot(b[i+1:], l.line(0, []int{i})[i+1:])).div(l.at(i, i))
				} else {
					b[step] = b[step].sub(dot(b[:step], l.line(1, []int{step}))).div(l.at(step, step))
				}
			}
			return b[index[0]]
		})
	}
}

// markov returns the weight of all paths that are in the given state at the given step, if any.
func markov(x []array, step, state int) Dual {
	transition, logEmission := x[1], x[2]
	entering, total := x[0], constant(1)
	for t := range logEmission.shape[0] {
		weights := tabulate(entering.shape, func(k []int) Dual {
			return choose(t == step && k[0] != state, Dual{}, entering.at(k[0]).mul(logEmission.at(t, k[0]).exp()))
		})
		total = sum(weights.elements)
		entering = matMul(nil, []array{weights, transition})
	}
	return total
}

func markovPosterior(_ *ir.Attrs, x []array) array {
	total := markov(x, -1, -1)
	return tabulate(x[2].shape, func(i []int) Dual { return markov(x, i[0], i[1]).div(total) })
}
