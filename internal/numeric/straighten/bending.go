package straighten

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A bending applies bends to many values at once, so that their powers are vector work. Value k has
// bend k, or the only one.
type bending struct {
	// These are dy/dv and the derivative of its log, for each of the latest values.
	slopes, curvatures             []float64
	bases, exponents, logs, powers []float64
}

func (w *bending) resize(n int) {
	if len(w.slopes) == n {
		return
	}
	for _, values := range []*[]float64{&w.slopes, &w.curvatures, &w.bases, &w.exponents, &w.logs, &w.powers} {
		*values = vec.Aligned(n)
	}
}

// raise finds the logs of the bases, and their powers.
func (w *bending) raise() {
	const few = 4 // for which a kernel's latency outweighs its speed
	if len(w.bases) <= few {
		for k, base := range w.bases {
			w.logs[k] = vec.ScalarLog(base)
			w.powers[k] = vec.ScalarExp(w.exponents[k] * w.logs[k])
		}
		return
	}
	vec.Log(w.logs, w.bases)
	vec.Mul(w.powers, w.exponents, w.logs)
	vec.Exp(w.powers, w.powers)
}

// forward changes straightened values v to y, and returns Σ log dy/dv.
func (w *bending) forward(bends []bend, values []float64) (logJacobian float64) {
	w.resize(len(values))
	for k, v := range values {
		b := &bends[min(k, len(bends)-1)]
		power := b.power(v - b.centre)
		w.bases[k] = 1 + power*math.Abs(v-b.centre)/b.width
		w.exponents[k] = 1 / power
	}
	w.raise()
	for k, v := range values {
		b := &bends[min(k, len(bends)-1)]
		values[k] = b.centre + math.Copysign(b.width, v-b.centre)*(w.powers[k]-1)
		w.setSlope(k, b, w.powers[k], w.bases[k])
		logJacobian += (w.exponents[k] - 1) * w.logs[k]
	}
	return logJacobian
}

// inverse changes values y to v.
func (w *bending) inverse(bends []bend, values []float64) {
	w.resize(len(values))
	for k, y := range values {
		b := &bends[min(k, len(bends)-1)]
		w.bases[k] = 1 + math.Abs(y-b.centre)/b.width
		w.exponents[k] = b.power(y - b.centre)
	}
	w.raise()
	for k, y := range values {
		b := &bends[min(k, len(bends)-1)]
		values[k] = b.centre + math.Copysign(b.width, y-b.centre)*(w.powers[k]-1)/w.exponents[k]
		w.setSlope(k, b, w.bases[k], w.powers[k])
	}
}

// setSlope takes 1 + |t|, and its power.
func (w *bending) setSlope(k int, b *bend, plain, raised float64) {
	inverse := 1 / (raised * b.width)
	w.slopes[k] = plain * b.width * inverse
	w.curvatures[k] = -b.lambda * inverse
}

// byV turns the log density's derivative by the k-th y into the straightened density's by v.
func (w *bending) byV(k int, byY float64) float64 { return byY*w.slopes[k] + w.curvatures[k] }

// byY is the inverse of byV.
func (w *bending) byY(k int, byV float64) float64 { return (byV - w.curvatures[k]) / w.slopes[k] }
