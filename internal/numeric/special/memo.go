package special

import "github.com/kurumi-mcmc/kurumi/internal/numeric/vec"

// A Memo keeps the costly terms of a gamma or beta tail that depend on its shapes alone, since rows
// mostly share those. It changes no result. The zero value is empty, and a nil one keeps nothing.
type Memo struct {
	shapes [3]shape // the smaller, the larger and their sum
	// The leading factor for a first shape below 1, and the shapes that it is for.
	leading dual
	a, b    float64
}

// A shape is a shape parameter with its log, its logPeak and the slope of that.
type shape struct{ value, log, peak, peakSlope float64 }

func (m *Memo) shape(slot int, value float64) shape {
	if m != nil && m.shapes[slot].value == value {
		return m.shapes[slot]
	}
	s := shape{value, vec.ScalarLog(value), logPeak(value), logPeakSlope(value)}
	if m != nil {
		m.shapes[slot] = s
	}
	return s
}

// betaShapes returns the shapes a, b and a + b.
func (m *Memo) betaShapes(a, b float64) (first, second, total shape) {
	if a > b {
		return m.shape(1, a), m.shape(0, b), m.shape(2, a+b)
	}
	return m.shape(0, a), m.shape(1, b), m.shape(2, a+b)
}

// leadingFactor returns the log of 1/(a B(a, b) b^a), or for b = 0 of 1/Gamma(1+a), which is its limit
// as b grows. Its derivative in b leaves out that of b^a.
func (m *Memo) leadingFactor(a, b float64) dual {
	if m != nil && m.a == a && m.b == b {
		return m.leading
	}
	leading := dual{value: -LogGammaRatio(1, a), da: -LogGammaRatioDK(1, a)}
	if b > 0 {
		leading = leading.add(dual{LogGammaRatio(b, a), LogGammaRatioDK(b, a), LogGammaRatioDA(b, a) + a/b})
	}
	if b > 0 && b < 1 {
		leading.db = a/(a+b)/b + LogGammaRatioDA(b+1, a) + a/(b+1)
	}
	if m != nil {
		m.leading, m.a, m.b = leading, a, b
	}
	return leading
}
