package formula

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/basis"
)

const cubic = 3

// evaluateColumns returns those of a matrix that is a function of x, a block of rows at a time.
func evaluateColumns(x []float64, matrix func(x expr) expr) (columns [][]float64, err error) {
	const height = 4096
	for block := range slices.Chunk(x, height) {
		cells, err := matrix(autodiff.Const(block)).Eval()
		if err != nil {
			return nil, withoutCaller(err)
		}
		if columns == nil {
			columns = make([][]float64, len(cells)/len(block))
		}
		for i, cell := range cells {
			columns[i%len(columns)] = append(columns[i%len(columns)], cell)
		}
	}
	return columns, nil
}

// polynomialSplines returns B-splines whose end pieces go on beyond the ends, as those of R's bs do.
func polynomialSplines(x, knots []float64, degree int) ([][]float64, error) {
	splines := func(x expr) expr { return basis.BSpline(x, knots, degree) }
	columns, err := evaluateColumns(x, splines)
	if err != nil {
		return nil, err
	}
	last := len(knots) - 1
	for _, piece := range [][2]float64{{knots[0], knots[1]}, {knots[last], knots[last-1]}} {
		points := floats.Span(make([]float64, degree+1), piece[0], piece[1])
		known, err := evaluateColumns(points, splines)
		if err != nil {
			return nil, err
		}
		for row, v := range x {
			if (v-piece[0])*(piece[1]-piece[0]) >= 0 {
				continue
			}
			weights := lagrangeWeights(points, v)
			for j := range columns {
				columns[j][row] = floats.Dot(weights, known[j])
			}
		}
	}
	return columns, nil
}

// lagrangeWeights give the value at x of a polynomial, from its values at the points.
func lagrangeWeights(points []float64, x float64) []float64 {
	weights := slices.Repeat([]float64{1}, len(points))
	for i, own := range points {
		for k, other := range points {
			if k != i {
				weights[i] *= (x - other) / (own - other)
			}
		}
	}
	return weights
}

// naturalSplines returns the columns of R's ns: cubic B-splines, times the orthonormal basis that a
// Householder QR gives for the combinations with no curvature at either end.
func naturalSplines(x, knots []float64, intercept bool) ([][]float64, error) {
	last, count := len(knots)-1, len(knots)+cubic-1
	// Only three splines bend at an end, whose distances to the next two knots are near and far.
	bends := func(near, far float64) []float64 {
		return []float64{1 / near, -1/near - 1/far, 1 / far}
	}
	left := bends(knots[1]-knots[0], knots[min(2, last)]-knots[0])
	right := bends(knots[last]-knots[last-1], knots[last]-knots[max(last-2, 0)])
	curvature := mat.NewDense(count, 2, nil)
	for i := range cubic {
		curvature.Set(i, 0, left[i])
		curvature.Set(count-1-i, 1, right[i])
	}
	first := 1 - int(indicator(intercept))
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(curvature.Slice(first, count, 0, 2))
	qr.QTo(&q)
	straight := autodiff.ConstMatrix(q.Slice(0, count-first, 2, count-first))
	return evaluateColumns(x, func(x expr) expr { return basis.BSpline(x, knots, cubic).SliceCols(first, count).MatMul(straight) })
}
