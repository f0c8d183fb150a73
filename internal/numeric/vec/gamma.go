package vec

import "math"

// From asymptoticFrom up, Stirling's series and its derivative are exact to rounding.
const asymptoticFrom = 8

const logSqrt2Pi = 0.91893853320467274178032973640562

// lgamma returns log|Gamma(x)|.
func lgamma(x float64) float64 {
	if x >= asymptoticFrom {
		inverse := 1 / x
		w := inverse * inverse
		series := 1.0/12 - w*(1.0/360-w*(1.0/1260-w*(1.0/1680-w*(1.0/1188-w*(691.0/360360-w*(1.0/156))))))
		return (x-0.5)*(ScalarLog(x)-1) + (logSqrt2Pi - 0.5 + inverse*series)
	}
	if math.Abs(x) < 0x1p-70 {
		return -ScalarLog(math.Abs(x))
	}
	result, _ := math.Lgamma(x)
	return result
}

// ScalarDigamma returns the derivative of log|Gamma(x)|, to 1e-14 of the larger of 1 and the result.
// It is NaN at the poles 0, -1, -2, ...
func ScalarDigamma(x float64) float64 {
	if x <= 0 {
		t := x - math.Round(x)
		if t == 0 {
			return math.NaN()
		}
		return ScalarDigamma(1-x) - math.Pi/math.Tan(math.Pi*t)
	}
	steps := 0.0
	if x < asymptoticFrom {
		// 1/x + ... + 1/(x+7) over one denominator.
		y := x * (x + 7)
		steps = (2*x + 7) * (720 + y*(504+y*(84+y*4))) / (y * (720 + y*(252+y*(28+y))))
		x += asymptoticFrom
	}
	inverse := 1 / x
	w := inverse * inverse
	series := 1.0/12 - w*(1.0/120-w*(1.0/252-w*(1.0/240-w*(1.0/132-w*(691.0/32760-w*(1.0/12-w*(3617.0/8160)))))))
	return ScalarLog(x) - (steps + 0.5*inverse + w*series)
}
