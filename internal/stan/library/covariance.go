package library

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/gp"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

func init() { section(defineCovariances) }

// covarianceOf returns the covariances of two sets of points, each a matrix with a row for each, given a kernel's settings.
type covarianceOf func(x, y value.Expr, settings []value.Expr) value.Expr

func defineCovariances() {
	const (
		oneSet  = "real[]|vector[], "
		twoSets = "T=real[]|vector[]: T, T, "
		scaled  = oneSet + "real, real => matrix;" + twoSets + "real, real => matrix;" +
			"vector[], real, real[] => matrix; vector[], vector[], real, real[] => matrix"
	)
	for name, kernel := range map[string]func(amplitude, length value.Expr) gp.Kernel{
		"gp_exp_quad_cov":    gp.SquaredExponential[value.Expr, value.Expr],
		"gp_exponential_cov": gp.Matern12[value.Expr, value.Expr],
		"gp_matern32_cov":    gp.Matern32[value.Expr, value.Expr],
		"gp_matern52_cov":    gp.Matern52[value.Expr, value.Expr],
	} {
		defineCovariance(name, scaled, 2, func(x, y value.Expr, p []value.Expr) value.Expr {
			return kernel(ifPositive(p[0], p[0]), ifPositive(p[1], p[1])).Cross(x, y)
		})
	}
	defineCovariance("gp_periodic_cov", oneSet+"real, real, real => matrix;"+twoSets+"real, real, real => matrix", 3, periodicCovariance)
	defineCovariance("gp_dot_prod_cov", oneSet+"real => matrix;"+twoSets+"real => matrix", 1, func(x, y value.Expr, p []value.Expr) value.Expr {
		return x.MatMul(y.T()).Add(onlyWhere(p[0].GreaterEq(autodiff.Const(0)), p[0].Square()))
	})
}

// periodicCovariance takes the sine of the Euclidean distance, where package gp takes one for each column.
func periodicCovariance(x, y value.Expr, p []value.Expr) value.Expr {
	kernel := gp.Periodic(ifPositive(p[0], p[0]), ifPositive(p[1], p[1]), ifPositive(p[2], p[2]))
	if lastLength(x) == 1 {
		return kernel.Cross(x, y)
	}
	rows, cols := x.Shape()[0], y.Shape()[0]
	squares := repeatedAlong(x, 1, cols).Sub(repeatedAlong(y, 0, rows)).Square().RowSums()
	distances := autodiff.Where(squares, squares.Sqrt(), autodiff.Const(0))
	return kernel.Cross(autodiff.Const([]float64{0}), distances.Reshape(-1)).Reshape(rows, cols)
}

// defineCovariance adds a function of one or two sets of points, and then so many settings.
func defineCovariance(name, notation string, count int, covariance covarianceOf) {
	op := wholeOp(name, 0, func(args []value.Expr) value.Expr {
		sets := len(args) - count
		return covariance(args[0], args[sets-1], args[sets:])
	})
	define(name, notation, func(m value.Machine, args []value.Value) value.Value {
		var all []value.Value
		sets := len(args) - count
		for _, points := range args[:sets] {
			if hasKnownNaN(points) {
				value.Reject("%s: a point is NaN", name)
			}
			all = append(all, reshaped(points, points.Shape[0], value.Size(points.Shape[1:])))
		}
		x, y := all[0], all[sets-1]
		for k, setting := range args[sets:] {
			if count > 1 || setting.Cells[0] < 0 { // a dot product's may be 0
				requirePositive(name, []string{"sigma", "the length scale", "the period"}[k], setting.Cells...)
			}
			if len(setting.Shape) > 0 && x.Shape[0] > 0 {
				matchSizes(name, "the number of length scales", len(setting.Cells), "the size of a point", x.Shape[1])
			}
		}
		if x.Shape[0] == 0 || y.Shape[0] == 0 {
			return value.New(x.Shape[0], y.Shape[0])
		}
		matchSizes(name, "the size of the first points", x.Shape[1], "that of the second", y.Shape[1])
		if x.Shape[1] == 0 {
			value.Fail("%s: the points have no elements", name)
		}
		covariances := m.Apply(op, append(all, args[sets:]...)...)
		for i, n := 0, x.Shape[0]; i < n && sets == 1; i++ {
			for j := range i { // so that whatever needs it symmetric can see that it is
				covariances.Cells[j*n+i] = covariances.Cells[i*n+j]
			}
		}
		return covariances
	})
}
