package special

import "math"

// Trigamma returns the second derivative of lgamma.
func Trigamma(x float64) float64 {
	switch {
	case math.IsInf(x, 1):
		return 0
	case x > 0:
		return positiveTrigamma(x)
	case x > math.Floor(x): // reflection: ψ'(x) + ψ'(1−x) = (π / sin πx)²
		s := math.Pi / math.Sin(math.Pi*x)
		return s*s - positiveTrigamma(1-x)
	}
	return math.NaN()
}

// positiveTrigamma steps up to where the asymptotic series is exact to rounding.
func positiveTrigamma(x float64) (sum float64) {
	for ; x < 14; x++ {
		sum += 1 / (x * x)
	}
	r := 1 / (x * x)
	series := 1.0/6 + r*(-1.0/30+r*(1.0/42+r*(-1.0/30+r*(5.0/66+r*(-691.0/2730+r*7.0/6)))))
	return sum + 1/x + r*(0.5+series/x)
}

// Tetragamma returns the derivative of [Trigamma].
func Tetragamma(x float64) float64 {
	switch {
	case x > 0:
		sum := 0.0
		for ; x < 20; x++ {
			sum += 2 / (x * x * x)
		}
		r := 1 / (x * x)
		series := 0.5 + r*(-1.0/6+r*(1.0/6+r*(-3.0/10+r*(5.0/6-r*691.0/210))))
		return -sum - r*(1+1/x+r*series)
	case x > math.Floor(x):
		s := math.Pi / math.Sin(math.Pi*x)
		return Tetragamma(1-x) - 2*s*s*s*math.Cos(math.Pi*x)
	}
	return math.NaN()
}
