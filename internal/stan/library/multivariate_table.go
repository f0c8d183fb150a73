package library

import (
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

func init() {
	section(defineLocationFamilies)
	section(defineShares)
	section(defineMatrixFamilies)
}

func positiveOperand(name, kind string) operand {
	return operand{bounded: bounded{name, positiveReal}, kind: kind}
}

func finiteOperand(name, kind string) operand {
	return operand{bounded: bounded{name, finiteReal}, kind: kind}
}

func simplexOperand(name, kind string) operand {
	return operand{bounded{name, fromZero}, kind, checkSimplexes}
}

func symmetricOperand(name string) operand {
	return operand{bounded{name, finiteReal}, "matrix", checkSymmetric}
}

func factorOperand(name string) operand {
	return operand{bounded{name, finiteReal}, "matrix", checkFactor}
}

func (d multivariate) defineDensity() {
	define(d.name+"_lpdf", kindsOf(d.operands())+"=> real", d.density(d.name+"_lpdf"))
}

func defineLocationFamilies() {
	y, mu, nu := operand{bounded: bounded{"y", anyReal}, kind: "vectors"}, finiteOperand("mu", "vectors"), positiveOperand("nu", "real")
	normal := func(of func(mu, matrix value.Expr) dist.Distribution) func([]value.Expr) dist.Distribution {
		return func(p []value.Expr) dist.Distribution { return of(p[0], p[1]) }
	}
	student := func(of func(nu, mu, matrix value.Expr) dist.Distribution) func([]value.Expr) dist.Distribution {
		return func(p []value.Expr) dist.Distribution { return of(p[0], p[1], p[2]) }
	}
	precision := multivariate{name: "multi_normal_prec", variate: y, params: []operand{mu, symmetricOperand("Omega")}, of: normal(dist.MvNormalPrecision)}
	precision.defineDensity()
	for _, d := range []multivariate{
		{name: "multi_normal", params: []operand{mu, symmetricOperand("Sigma")}, of: normal(dist.MvNormal)},
		{name: "multi_normal_cholesky", params: []operand{mu, factorOperand("L")}, of: normal(dist.MvNormalCholesky)},
		{name: "multi_student_t", params: []operand{nu, mu, symmetricOperand("Sigma")}, of: student(dist.MvStudentT)},
		{name: "multi_student_t_cholesky", params: []operand{nu, mu, factorOperand("L")}, of: student(dist.MvStudentTCholesky)},
	} {
		d.variate = y
		d.defineDensity()
		taking := func(mu string) string { return strings.Replace(kindsOf(d.params), "vectors", mu, 1) }
		define(d.name+"_rng", taking("vec")+"=> vector; "+taking("vector[]|row_vector[]")+"=> vector[]", d.rng(d.name+"_rng"))
	}
	defineProcess("multi_gp_lpdf", symmetricOperand("Sigma"), dist.MvNormal)
	defineProcess("multi_gp_cholesky_lpdf", factorOperand("L"), dist.MvNormalCholesky)
}

// defineProcess adds the density of rows that are normal about 0, each with the kernel over its own w as covariance.
func defineProcess(name string, kernel operand, of func(mu float64, matrix value.Expr) dist.Distribution) {
	op := &value.Op{Name: name, Lower: func(args []value.Arg) value.Expr {
		y, w := args[0].Expr, args[2].Expr
		logScale := w.Log().Sum().Scale(float64(lastLength(y)) / 2)
		return of(0, args[1].Expr).LogDensity(y.Mul(w.Sqrt().ExpandCols(y))).Sum().Add(logScale)
	}}
	define(name, "matrix, matrix, vector => real", func(m value.Machine, args []value.Value) value.Value {
		bounded{"y", finiteReal}.check(name, args[0])
		kernel.check(name, args[1])
		bounded{"w", positiveReal}.check(name, args[2])
		matchSizes(name, "the rows of y", args[0].Shape[0], "the size of w", args[2].Shape[0])
		matchSizes(name, "the columns of y", args[0].Shape[1], "the size of "+kernel.name, args[1].Shape[0])
		if len(args[0].Cells) == 0 {
			return value.Scalar(0)
		}
		return m.Apply(op, args...)
	})
}

func defineShares() {
	dirichlet := multivariate{
		name: "dirichlet", variate: simplexOperand("theta", "vectors"), params: []operand{positiveOperand("alpha", "vectors")},
		of: func(p []value.Expr) dist.Distribution { return dist.Dirichlet(p[0]) },
	}
	dirichlet.defineDensity()
	define("dirichlet_rng", "vector => vector", dirichlet.rng("dirichlet_rng"))

	defineCounts("multinomial", simplexOperand("theta", "vector"), dist.Multinomial)
	defineCounts("multinomial_logit", finiteOperand("gamma", "vector"), dist.MultinomialLogit)
	defineCounts("dirichlet_multinomial", positiveOperand("alpha", "vector"), dist.DirichletMultinomial)
}

// defineCounts adds a distribution of counts. Stan's density takes their total from the counts themselves.
func defineCounts(name string, shares operand, of func(total, shares value.Expr) dist.Distribution) {
	d := multivariate{
		variate: operand{bounded: bounded{"y", countInt}, kind: "int[]"},
		params:  []operand{{bounded: bounded{"N", countInt}, kind: "int"}, shares},
		of:      func(p []value.Expr) dist.Distribution { return of(p[0], p[1]) },
	}
	density, rng := d.density(name+"_lpmf"), d.rng(name+"_rng")
	define(name+"_lpmf", "int[], vector => real", func(m value.Machine, args []value.Value) value.Value {
		return density(m, []value.Value{args[0], value.Total(m, args[0]), args[1]})
	})
	define(name+"_rng", "vector, int => int[]", func(m value.Machine, args []value.Value) value.Value {
		return rng(m, []value.Value{args[1], args[0]})
	})
}

func defineMatrixFamilies() {
	for _, w := range []struct {
		name           string
		variate, scale operand
		of             func(nu, scale value.Expr) dist.Distribution
	}{
		{"wishart", symmetricOperand("W"), symmetricOperand("Sigma"), dist.Wishart[value.Expr]},
		{"inv_wishart", symmetricOperand("W"), symmetricOperand("Sigma"), dist.InverseWishart[value.Expr]},
		{"wishart_cholesky", factorOperand("L_W"), factorOperand("L_S"), dist.WishartCholesky[value.Expr]},
		{"inv_wishart_cholesky", factorOperand("L_W"), factorOperand("L_S"), dist.InverseWishartCholesky[value.Expr]},
	} {
		d := multivariate{
			name: w.name, variate: w.variate, params: []operand{positiveOperand("nu", "real"), w.scale},
			of: func(p []value.Expr) dist.Distribution { return w.of(p[0], p[1]) },
		}
		define(w.name+"_lpdf", "matrix, real, matrix => real", withEnoughDegrees(w.name+"_lpdf", 1, d.density))
		define(w.name+"_rng", "real, matrix => matrix", withEnoughDegrees(w.name+"_rng", 0, d.rng))
	}
	defineCorrelations(multivariate{name: "lkj_corr", variate: symmetricOperand("y")}, dist.LKJ)
	defineCorrelations(multivariate{name: "lkj_corr_cholesky", variate: factorOperand("L"), unchecked: true}, dist.LKJCholesky)
	defineAt("lkj_cov_lpdf", "matrix, vector, vector, real => real", bindScaledCorrelations)
}

// withEnoughDegrees rejects degrees of freedom, at a position, that are too few for the scale that follows them.
func withEnoughDegrees(name string, at int, implement func(name string) Call) Call {
	call := implement(name)
	return func(m value.Machine, args []value.Value) value.Value {
		if nu, least := args[at].Cells[0], args[at+1].Shape[0]-1; nu <= float64(least) {
			value.Reject("%s: nu is %v, but must be above %d", name, nu, least)
		}
		return call(m, args)
	}
}

func defineCorrelations(d multivariate, of func(eta value.Expr) dist.Distribution) {
	eta := positiveOperand("eta", "real")
	d.params = []operand{eta}
	d.of = func(p []value.Expr) dist.Distribution { return of(p[0]) }
	d.defineDensity()

	name := d.name + "_rng"
	// The second argument is there for its length.
	op := laneDrawsOp(name, func(p []value.Expr) (dist.Distribution, autodiff.Shape) {
		return of(p[0]), slices.Repeat(p[1].Shape(), 2)
	})
	define(name, "int, real => matrix", func(m value.Machine, args []value.Value) value.Value {
		size := integer(m, args[0])
		bounded{"K", aboveZero}.check(name, intValue(size))
		eta.check(name, args[1])
		value.Size([]int{size, size})
		return m.Apply(op, args[1], value.New(size))
	})
}

// bindScaledCorrelations gives lkj_cov: lognormal standard deviations and LKJ correlations, with no Jacobian.
func bindScaledCorrelations(s site) Call {
	root, logNormal := builtin("sqrt", "vector"), builtin("lognormal_lpdf", "vector, vector, vector")
	correlations := builtin("lkj_corr_lpdf", "matrix, real")
	return func(m value.Machine, args []value.Value) value.Value {
		squareSize(s.name, args[0])
		sds := root(m, []value.Value{diagonalOf(args[0])})
		inverses := m.Apply(value.Div, value.Scalar(1), sds)
		scaled := scaledColumns(m, s.name, scaledRows(m, s.name, inverses, args[0]), inverses)
		return m.Apply(value.Add, logNormal(m, []value.Value{sds, args[1], args[2]}), correlations(m, []value.Value{scaled, args[3]}))
	}
}
