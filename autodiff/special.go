package autodiff

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// Erf returns the error function.
func (x Expr) Erf() Expr { return apply(ir.Erf, nil, x) }

// Erfc returns 1 − erf x, accurately for large x.
func (x Expr) Erfc() Expr { return apply(ir.Erfc, nil, x) }

// NormalCDF returns Φ(x), the distribution function of the standard normal.
func (x Expr) NormalCDF() Expr { return x.Scale(-1 / math.Sqrt2).Erfc().Scale(0.5) }

// LogNormalCDF returns log Φ(x), accurately in both tails.
func (x Expr) LogNormalCDF() Expr { return apply(ir.LogNormalCDF, nil, x) }

// Lgamma returns log |Γ(x)|.
func (x Expr) Lgamma() Expr { return apply(ir.Lgamma, nil, x) }

// Digamma returns the derivative of [Expr.Lgamma].
func (x Expr) Digamma() Expr { return apply(ir.Digamma, nil, x) }

// LogBesselI0 returns the log of the modified Bessel function I₀.
func (x Expr) LogBesselI0() Expr { return apply(ir.LogBesselI0, nil, x) }

// LogGammaRatio returns log(Γ(a+k) / (Γ(a)·aᵏ)), which tends to 0 as a grows.
// It stays accurate where a difference of Lgammas would cancel.
func LogGammaRatio(a, k Expr) Expr { return apply(ir.LogGammaRatio, nil, a, k) }

// LogBeta returns log(Γ(a)·Γ(b)/Γ(a+b)).
func LogBeta(a, b Expr) Expr { return apply(ir.LogBeta, nil, a, b) }

// LogGammaP returns the log of the regularised lower incomplete gamma function.
func LogGammaP(a, x Expr) Expr { return apply(ir.LogGammaP, nil, a, x) }

// LogGammaQ returns the log of the regularised upper incomplete gamma function.
func LogGammaQ(a, x Expr) Expr { return apply(ir.LogGammaQ, nil, a, x) }

// LogBetaI returns the log of the regularised incomplete beta function.
func LogBetaI(a, b, x Expr) Expr { return apply(ir.LogBetaI, nil, a, b, x) }

// LogSkewNormalCDF returns the log distribution function of the standard skew normal.
func LogSkewNormalCDF(z, skew Expr) Expr {
	return apply(ir.LogSkewNormalCDF, nil, z, skew)
}
