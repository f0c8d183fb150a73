package autodiff

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/graph"
)

// Erf returns the error function.
func (x Expr) Erf() Expr { return apply("Erf", graph.Erf, x) }

// Erfc returns 1 − erf x, accurately for large x.
func (x Expr) Erfc() Expr { return apply("Erfc", graph.Erfc, x) }

// NormalCDF returns Φ(x), the distribution function of the standard normal.
func (x Expr) NormalCDF() Expr { return x.Scale(-1 / math.Sqrt2).Erfc().Scale(0.5) }

// LogNormalCDF returns log Φ(x), accurately in both tails.
func (x Expr) LogNormalCDF() Expr { return apply("LogNormalCDF", graph.LogNormalCDF, x) }

// Lgamma returns log |Γ(x)|.
func (x Expr) Lgamma() Expr { return apply("Lgamma", graph.Lgamma, x) }

// Digamma returns the derivative of [Expr.Lgamma].
func (x Expr) Digamma() Expr { return apply("Digamma", graph.Digamma, x) }

// LogBesselI0 returns the log of the modified Bessel function I₀.
func (x Expr) LogBesselI0() Expr { return apply("LogBesselI0", graph.LogBesselI0, x) }

// LogGammaRatio returns log(Γ(a+k) / (Γ(a)·aᵏ)), which tends to 0 as a grows.
// It stays accurate where a difference of Lgammas would cancel.
func LogGammaRatio(a, k Expr) Expr { return apply("LogGammaRatio", graph.LogGammaRatio, a, k) }

// LogBeta returns log(Γ(a)·Γ(b)/Γ(a+b)).
func LogBeta(a, b Expr) Expr { return apply("LogBeta", graph.LogBeta, a, b) }

// LogGammaP returns the log of the regularised lower incomplete gamma function.
func LogGammaP(a, x Expr) Expr { return apply("LogGammaP", graph.LogGammaP, a, x) }

// LogGammaQ returns the log of the regularised upper incomplete gamma function.
func LogGammaQ(a, x Expr) Expr { return apply("LogGammaQ", graph.LogGammaQ, a, x) }

// LogBetaI returns the log of the regularised incomplete beta function.
func LogBetaI(a, b, x Expr) Expr { return apply("LogBetaI", graph.LogBetaI, a, b, x) }

// LogSkewNormalCDF returns the log distribution function of the standard skew normal.
func LogSkewNormalCDF(z, skew Expr) Expr {
	return apply("LogSkewNormalCDF", graph.LogSkewNormalCDF, z, skew)
}
