package naive

import (
	"cmp"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// determinant expands along the first column.
func determinant(_ *ir.Attrs, x []array) array {
	n := x[0].shape[0]
	if n == 0 {
		return scalar(constant(1))
	}
	var total Dual
	for row := range n {
		minor := tabulate([]int{n - 1, n - 1}, func(i []int) Dual {
			return choose(i[0] < row, x[0].at(i[0], i[1]+1), x[0].at(i[0]+1, i[1]+1))
		})
		total = total.add(x[0].at(row, 0).mul(determinant(nil, []array{minor}).elements[0]).scale(float64(1 - row%2*2)))
	}
	return scalar(total)
}

func cramer(_ *ir.Attrs, x []array) array {
	whole := determinant(nil, x).elements[0]
	return tabulate(x[1].shape, func(index []int) Dual {
		b := x[1].line(0, index[1:])
		replaced := tabulate(x[0].shape, func(i []int) Dual { return choose(i[1] == index[0], b[i[0]], x[0].at(i...)) })
		return determinant(nil, []array{replaced}).elements[0].div(whole)
	})
}

func identity(shape []int) array {
	return tabulate(shape, func(i []int) Dual { return indicator(i[0] == i[1]) })
}

// exponential sums the power series, which is enough for small elements.
func exponential(_ *ir.Attrs, x []array) array {
	total, term := identity(x[0].shape), identity(x[0].shape)
	for k := 1.0; k < 60; k++ {
		term = matMul(nil, []array{term, x[0]})
		for i := range term.elements {
			term.elements[i] = term.elements[i].scale(1 / k)
			total.elements[i] = total.elements[i].add(term.elements[i])
		}
	}
	return total
}

// jacobi rotates each element off the diagonal to 0 in turn.
func jacobi(_ *ir.Attrs, x []array) array {
	const sweeps = 10
	shape, n := x[0].shape, x[0].shape[0]
	a := tabulate(shape, func(i []int) Dual { return x[0].at(max(i[0], i[1]), min(i[0], i[1])) })
	vectors := identity(shape)
	for step := range sweeps * n * n {
		p, q := step/n%n, step%n
		if p >= q {
			continue
		}
		tangent := a.at(p, q).scale(2).div(a.at(q, q).sub(a.at(p, p)))
		angle := tangent.through(math.Atan(tangent.Value), 1/(1+tangent.Value*tangent.Value)).scale(0.5)
		sin, cos := math.Sincos(angle.Value)
		rotation := identity(shape)
		rotation.elements[p*n+p], rotation.elements[q*n+q] = angle.through(cos, -sin), angle.through(cos, -sin)
		rotation.elements[p*n+q], rotation.elements[q*n+p] = angle.through(sin, cos), angle.through(-sin, -cos)
		back := tabulate(shape, func(i []int) Dual { return rotation.at(i[1], i[0]) })
		a = matMul(nil, []array{back, matMul(nil, []array{a, rotation})})
		vectors = matMul(nil, []array{vectors, rotation})
	}
	order := make([]int, n)
	for j := range order {
		order[j] = j
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(a.at(i, i).Value, a.at(j, j).Value) })
	return tabulate([]int{n, n + 1}, func(i []int) Dual {
		if i[1] == n {
			return a.at(order[i[0]], order[i[0]])
		}
		vector := vectors.line(0, []int{order[i[1]]})
		first := max(0, slices.IndexFunc(vector, func(v Dual) bool { return math.Abs(v.Value) > 1e-8 }))
		return vector[i[0]].scale(math.Copysign(1, vector[first].Value))
	})
}

func scatter(attrs *ir.Attrs, x []array) array {
	return tabulate(attrs.Ints, func(i []int) (total Dual) {
		for k, row := range x[1].elements {
			total = total.add(choose(int(row.Value) == i[0], x[0].elements[k], Dual{}))
		}
		return total
	})
}
