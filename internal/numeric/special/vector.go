package special

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// These run plain formulas on vector kernels, and redo with the scalar function
// the elements at which a formula would cancel. dst may be one of the inputs.

const tile = 128

// NormalHazards sets dst to NormalHazard(x), given logCDF = log Φ(x).
func NormalHazards(dst, x, logCDF []float64) {
	var scratch [tile]float64
	for lo := 0; lo < len(dst); lo += tile {
		out, x := scratch[:min(tile, len(dst)-lo)], x[lo:]
		vec.ScaledMul(out, -0.5, x, x)
		vec.Sub(out, out, logCDF[lo:])
		vec.Exp(out, out)
		for i, v := range out {
			if x[i] > -12 {
				dst[lo+i] = v / (math.Sqrt2 * math.SqrtPi)
			} else {
				dst[lo+i] = NormalHazard(x[i])
			}
		}
	}
}

// LogGammaRatios sets dst to LogGammaRatio(a, k).
func LogGammaRatios(dst, a, k []float64) { gammaRatios(dst, a, k, 0) }

// LogGammaRatiosDA sets dst to LogGammaRatioDA(a, k).
func LogGammaRatiosDA(dst, a, k []float64) { gammaRatios(dst, a, k, 1) }

// LogGammaRatiosDK sets dst to LogGammaRatioDK(a, k).
func LogGammaRatiosDK(dst, a, k []float64) { gammaRatios(dst, a, k, 2) }

var gammaRatioFuncs = [...]func(a, k float64) float64{LogGammaRatio, LogGammaRatioDA, LogGammaRatioDK}

func gammaRatios(dst, a, k []float64, which int) {
	var first, second [tile]float64
	for lo := 0; lo < len(dst); lo += tile {
		n := min(tile, len(dst)-lo)
		out, term, a, k := first[:n], second[:n], a[lo:], k[lo:]
		vec.Add(out, a, k)
		switch which {
		case 0:
			vec.Lgamma(out, out)
			vec.Lgamma(term, a)
			vec.Sub(out, out, term)
			vec.Log(term, a)
			vec.Mul(term, term, k)
		case 1:
			vec.Digamma(out, out)
			vec.Digamma(term, a)
			vec.Sub(out, out, term)
			vec.Div(term, k, a)
		default:
			vec.Digamma(out, out)
			vec.Log(term, a)
		}
		for i, v := range out {
			if a[i] > 1e-3 && a[i] < 100 && k[i] >= 0 && k[i] < 1e300 {
				dst[lo+i] = v - term[i]
			} else {
				dst[lo+i] = gammaRatioFuncs[which](a[i], k[i])
			}
		}
	}
}
