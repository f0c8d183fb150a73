package suite

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/gp"
	"github.com/kurumi-mcmc/kurumi/model"
)

func marginalGP(d Data) *model.Model {
	m := model.New()
	rho := m.Param("rho", dist.Gamma(25, 4))
	alpha := m.Param("alpha", dist.HalfNormal(2))
	variance := m.Param("sigma", dist.HalfNormal(1)) // posteriordb's name for it
	gp.Process{Kernel: gp.SquaredExponential(alpha, rho)}.Marginal(m, "y", column(m, d, "x"), variance.Sqrt(), d.vector("y"))
	return m
}

// observeAcceleration gives both the mean and the log sd of the motorcycle data a
// smooth curve. The names of the second curve's data hold "_sigma".
func observeAcceleration(m *model.Model, d Data, curve func(suffix string) model.Expr) {
	mean := m.Param("level", dist.StudentT(3, -13, 36)).Add(curve(""))
	logSD := m.Param("level_sigma", dist.StudentT(3, 0, 10)).Add(curve("_sigma"))
	m.Observe("Y", dist.Normal(mean, logSD.Exp()), d.vector("Y"))
}

// accelerationGP approximates squared exponential processes in a basis of sines. The weight
// at frequency ω has the spectral density, amplitude²·√(2π)·length·exp(−(length·ω)²/2), as its variance.
func accelerationGP(d Data) *model.Model {
	m := model.New()
	observeAcceleration(m, d, func(suffix string) model.Expr {
		matrix := func(name string) model.Expr { return m.Matrix(name+suffix, d.matrix(name+suffix+"_1")) }
		frequency := matrix("slambda").Col(0)
		amplitude := m.Param("amplitude"+suffix, dist.HalfStudentT(3, 36))
		length := m.Param("length"+suffix, dist.InverseGamma(1.124909, 0.0177))
		z := m.Param("z"+suffix, dist.Normal(0, 1), model.SizeOf(frequency))
		peak := amplitude.Mul(length.Scale(math.Sqrt(2 * math.Pi)).Sqrt())
		sd := peak.Mul(length.Mul(frequency).Square().Scale(-0.25).Exp())
		return matrix("Xgp").MatMul(sd.Mul(z))
	})
	return m
}

func accelerationSplines(d Data) *model.Model {
	m := model.New()
	observeAcceleration(m, d, func(suffix string) model.Expr {
		slope := m.Param("slope"+suffix, dist.Flat(), model.Size(d.size("Ks"+suffix)))
		spread := m.Param("spread"+suffix, dist.HalfStudentT(3, 36))
		z := m.Param("z"+suffix, dist.Normal(0, 1), model.Size(d.size("knots"+suffix+"_1")))
		line := m.Matrix("Xs"+suffix, d.matrix("Xs"+suffix)).MatMul(slope)
		return line.Add(m.Matrix("Zs"+suffix, d.matrix("Zs"+suffix+"_1_1")).MatMul(spread.Mul(z)))
	})
	return m
}

// bym2 splits each area's log rate between independent noise and an intrinsic
// autoregression over neighbours, whose sum is held near 0.
func bym2(d Data) *model.Model {
	m := model.New()
	areas := m.Dim("area", numbered(d.size("N")))
	level := m.Param("level", dist.Normal(0, 1))
	spread := m.Param("spread", dist.HalfNormal(1))
	share := m.Param("share", dist.Beta(0.5, 0.5))
	local := m.Param("local", dist.Normal(0, 1), areas)
	field := m.Param("field", dist.Flat(), areas)
	end := func(name string) model.Expr { return field.Gather(m.Index(name, areas, d.index(name))) }
	m.AddLogPrior("neighbours", end("node1").Sub(end("node2")).Square().Scale(-0.5))
	m.AddLogPrior("centring", field.Mean().Scale(1000).Square().Scale(-0.5))
	effect := share.Neg().Shift(1).Sqrt().Mul(local).Add(share.Scale(1 / d.number("scaling_factor")).Sqrt().Mul(field))
	m.Observe("y", dist.PoissonLog(column(m, d, "E").Log().Add(level).Add(spread.Mul(effect))), d.vector("y"))
	return m
}
