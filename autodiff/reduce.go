package autodiff

import "github.com/kurumi-mcmc/kurumi/internal/compiler/ir"

// Sum returns the sum of all elements.
func (x Expr) Sum() Expr { return apply(ir.Sum, nil, x) }

// Count returns the number of elements. Unlike a number taken from
// [Expr.Shape], it follows x when a model gets new data.
func (x Expr) Count() Expr { return apply(ir.Count, nil, x) }

// Mean returns the mean of all elements.
func (x Expr) Mean() Expr {
	return apply(ir.Sum, called("Mean"), x).Div(apply(ir.Count, called("Mean"), x))
}

// Dot returns the sum of the products of the elements of x and y.
func (x Expr) Dot(y Expr) Expr {
	return apply(ir.Sum, called("Dot"), apply(ir.Mul, called("Dot"), x, y))
}

// Largest returns the largest element.
func (x Expr) Largest() Expr { return apply(ir.Largest, nil, x) }

// Smallest returns the smallest element.
func (x Expr) Smallest() Expr { return apply(ir.Largest, called("Smallest"), x.Neg()).Neg() }

// RowSums returns the sums along the last axis: that of each row of a matrix, or of
// a whole vector.
func (x Expr) RowSums() Expr { return apply(ir.SumAlong, &ir.Attrs{Name: "RowSums", Axis: -1}, x) }

// ColSums returns the sum of each column of a matrix.
func (x Expr) ColSums() Expr { return apply(ir.SumAlong, &ir.Attrs{Name: "ColSums", Axis: -2}, x) }

// CumSum returns the running sums of a vector, or down each column of a matrix.
func (x Expr) CumSum() Expr { return apply(ir.CumSum, nil, x) }

// LogSumExp returns log Σ eˣ along the last axis, as over each row of a matrix,
// without overflow.
func (x Expr) LogSumExp() Expr { return apply(ir.LogSumExp, &ir.Attrs{Axis: -1}, x) }

// LogSoftmax returns the log of [Expr.Softmax], without underflow.
func (x Expr) LogSoftmax() Expr {
	return Compose("LogSoftmax", func(args ...Expr) (Expr, error) {
		total := args[0].LogSumExp()
		if len(total.axes()) > 0 {
			total = total.ExpandAlong(Axis(-1), args[0])
		}
		return args[0].Sub(total), nil
	}, x)
}

// Softmax returns eˣ/Σ eˣ along the last axis, as for each row of a matrix.
func (x Expr) Softmax() Expr { return x.LogSoftmax().Exp() }

// SumOver returns the sums over the given dimensions.
func (x Expr) SumOver(dims ...Dim) Expr { return x.over(ir.SumAlong, "SumOver", dims) }

// MeanOver returns the means over the given dimensions.
func (x Expr) MeanOver(dims ...Dim) Expr {
	return x.over(ir.SumAlong, "MeanOver", dims).Div(Const(1).Expand(x).over(ir.SumAlong, "MeanOver", dims))
}

// LargestOver returns the largest elements over the given dimensions.
func (x Expr) LargestOver(dims ...Dim) Expr { return x.over(ir.LargestAlong, "LargestOver", dims) }

// SmallestOver returns the smallest elements over the given dimensions.
func (x Expr) SmallestOver(dims ...Dim) Expr {
	return x.Neg().over(ir.LargestAlong, "SmallestOver", dims).Neg()
}

// LogSumExpOver returns log Σ eˣ over the given dimensions, without overflow.
func (x Expr) LogSumExpOver(dims ...Dim) Expr { return x.over(ir.LogSumExp, "LogSumExpOver", dims) }

// CumSumAlong returns the running sums along a dimension.
func (x Expr) CumSumAlong(dim Dim) Expr {
	return x.along(ir.CumSum, ir.Attrs{Name: "CumSumAlong"}, dim)
}
