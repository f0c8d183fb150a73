package suite

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

// column declares the vector of that name as data.
func column(m *model.Model, d Data, name string) model.Expr {
	return m.Data(name, d.vector(name))
}

// leastSquares observes a linear regression with an intercept and flat priors.
func leastSquares(m *model.Model, response model.Expr, predictors ...model.Expr) {
	design := autodiff.StackCols(append([]model.Expr{autodiff.Const(1)}, predictors...)...)
	beta := m.Param("beta", dist.Flat(), model.Size(1+len(predictors)))
	sigma := m.Param("sigma", dist.HalfFlat())
	m.ObserveExpr("response", dist.Normal(design.MatMul(beta), sigma), response)
}

func earnings(d Data) *model.Model {
	m := model.New()
	leastSquares(m, column(m, d, "earn"), column(m, d, "height"))
	return m
}

func mesquite(d Data) *model.Model {
	m := model.New()
	logOf := func(name string) model.Expr { return column(m, d, name).Log() }
	leastSquares(m, logOf("weight"), logOf("diam1"), logOf("diam2"), logOf("canopy_height"),
		logOf("total_height"), logOf("density"), column(m, d, "group"))
	return m
}

func partyIdentification(d Data) *model.Model {
	m := model.New()
	age := column(m, d, "age_discrete")
	band := func(code float64) model.Expr { return age.Eq(autodiff.Const(code)) }
	leastSquares(m, column(m, d, "partyid7"), column(m, d, "real_ideo"), column(m, d, "race_adj"),
		band(2), band(3), band(4), column(m, d, "educ1"), column(m, d, "gender"), column(m, d, "income"))
	return m
}

func correlatedRegression(d Data) *model.Model {
	m := model.New()
	beta := m.Param("beta", dist.Normal(0, 10), model.Size(d.size("D")))
	sigma := m.Param("sigma", dist.HalfNormal(10))
	m.Observe("y", dist.Normal(m.Matrix("X", d.matrix("X")).MatMul(beta), sigma), d.vector("y"))
	return m
}

func kilpisjarvi(d Data) *model.Model {
	m := model.New()
	alpha := m.Param("alpha", dist.Normal(d.number("pmualpha"), d.number("psalpha")))
	beta := m.Param("beta", dist.Normal(d.number("pmubeta"), d.number("psbeta")))
	sigma := m.Param("sigma", dist.HalfFlat())
	m.Observe("y", dist.Normal(alpha.Add(beta.Mul(column(m, d, "x"))), sigma), d.vector("y"))
	return m
}

// dogs predicts a shock from the numbers of earlier trials without and with one.
func dogs(d Data) *model.Model {
	m := model.New()
	shocked := m.Matrix("y", d.matrix("y")).T() // a row for each trial
	earlier := func(x model.Expr) model.Expr { return x.CumSum().Sub(x) }
	beta := m.Param("beta", dist.Normal(0, 100), model.Size(3))
	logit := beta.At(0).Add(beta.At(1).Mul(earlier(shocked.Neg().Shift(1)))).Add(beta.At(2).Mul(earlier(shocked)))
	m.ObserveExpr("shocked", dist.BernoulliLogit(logit), shocked)
	return m
}

func dugongs(d Data) *model.Model {
	m := model.New()
	adult := m.Param("adult", dist.Normal(0, 1000))
	growth := m.Param("growth", dist.Normal(0, 1000))
	decay := m.Param("decay", dist.Uniform(0.5, 1))
	precision := m.Param("precision", dist.Gamma(1e-4, 1e-4))
	length := adult.Sub(growth.Mul(decay.Pow(column(m, d, "x"))))
	m.Observe("Y", dist.Normal(length, sdOf(precision)), d.vector("Y"))
	return m
}

func sdOf(precision model.Expr) model.Expr { return autodiff.Const(1).Div(precision.Sqrt()) }

// horseshoe is a logistic regression under the regularised horseshoe prior: a
// weight's sd is s/sqrt(1 + s²/slab²), where s = global·local.
func horseshoe(d Data) *model.Model {
	m := model.New()
	genes := model.Size(d.size("d"))
	level := m.Param("level", dist.Normal(0, d.number("scale_icept")))
	z := m.Param("z", dist.Normal(0, 1), genes)
	global := m.Param("global", dist.HalfStudentT(d.number("nu_global"), 2*d.number("scale_global")))
	local := m.Param("local", dist.HalfStudentT(d.number("nu_local"), 1), genes)
	slab := m.Param("slab", dist.InverseGamma(d.number("slab_df")/2, d.number("slab_df")/2))
	slabVariance := slab.Scale(d.number("slab_scale") * d.number("slab_scale"))
	s := global.Mul(local)
	weight := z.Mul(s).Div(s.Square().Div(slabVariance).Shift(1).Sqrt())
	m.Observe("y", dist.BernoulliLogit(level.Add(m.Matrix("x", d.matrix("x")).MatMul(weight))), d.vector("y"))
	return m
}
