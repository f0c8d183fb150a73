package dist

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const (
	// quickTries is how often a draw is rejected before inversion takes over.
	quickTries = 32
	// maxTries bounds rejection where there is no other way.
	maxTries = 1 << 20
)

var errRare = errors.New("the constraint is met too rarely to draw from it")

// newRestrictedDrawer draws from the one part of f between the bounds p[0] and p[1].
func newRestrictedDrawer(f *Family, p []Expr, event autodiff.Shape) (drawer, error) {
	c := f.parts[0]
	if c.isFlat() {
		return newFlatDrawer(f, p)
	}
	draw, err := c.drawer(c.args(p), event)
	if err != nil {
		return nil, err
	}
	tries, inverse := maxTries, newInverter(c.Family, c.args(p))
	if inverse != nil {
		tries = quickTries
	}
	return func(r *rand.Rand, x []float64, p [][]float64) error {
		for range tries {
			if err := draw(r, x, c.values(p)); err != nil || inside(x, p[0], p[1]) {
				return err
			}
		}
		if inverse == nil {
			return errRare
		}
		return inverse.draw(r, x, p[0][0], p[1][0], c.values(p))
	}, nil
}

func inside(x, lower, upper []float64) bool {
	for i, v := range x {
		if !(v >= lower[i%len(lower)] && v <= upper[i%len(upper)]) {
			return false
		}
	}
	return true
}

func newFlatDrawer(f *Family, p []Expr) (drawer, error) {
	c := f.parts[0]
	lower, upper := f.support(p).ends()
	if at, _ := upper.Sub(lower).Find(vec.NotFinite); at >= 0 {
		return nil, errImproper(c.Name + " without two finite bounds")
	}
	floor := math.Inf(-1)
	if c.Family == halfFlat {
		floor = 0
	}
	return func(r *rand.Rand, x []float64, p [][]float64) error {
		lower := max(p[0][0], floor)
		x[0] = lower + (p[1][0]-lower)*r.Float64()
		return nil
	}, nil
}

// An inverter draws by bisection of the log tails, however far out the range is.
type inverter struct {
	tails   *autodiff.Evaluator
	point   []float64 // x, then the arguments
	support Support
}

// newInverter returns nil if the family has no tails that it can compile.
func newInverter(f *Family, p []Expr) *inverter {
	inputs := []Expr{autodiff.Input("x")}
	for i, param := range f.Params {
		_, event := param.split(p[i])
		inputs = append(inputs, autodiff.Input(param.Name, event...))
	}
	below, above := f.tails(inputs[0], inputs[1:])
	program, err := autodiff.CompileValues([]Expr{below, above}, inputs...)
	if err != nil {
		return nil
	}
	return &inverter{program.NewEvaluator(), make([]float64, program.Dim()), f.support(p)}
}

// logTail returns the lower (side 0) or upper (side 1) tail at x.
func (v *inverter) logTail(x float64, side int) float64 {
	switch {
	case math.IsInf(x, 2*side-1):
		return math.Inf(-1)
	case math.IsInf(x, 0):
		return 0
	}
	v.point[0] = x
	tail := v.tails.Values(v.point)[side]
	if math.IsNaN(tail) { // far enough out, a formula may overflow
		return v.logTail(math.Copysign(math.Inf(1), x), side)
	}
	return tail
}

func (v *inverter) setArgs(p [][]float64) {
	rest := v.point[1:]
	for _, arg := range p {
		rest = rest[copy(rest, arg):]
	}
}

// tailsAround returns the log tails whose difference is P(lower < X ≤ upper), on
// the side where it does not cancel.
func (v *inverter) tailsAround(lower, upper float64) (side int, larger, smaller float64) {
	if v.logTail(lower, 0) > v.logTail(upper, 1) {
		return 1, v.logTail(lower, 1), v.logTail(upper, 1)
	}
	return 0, v.logTail(upper, 0), v.logTail(lower, 0)
}

func (v *inverter) draw(r *rand.Rand, x []float64, lower, upper float64, p [][]float64) error {
	v.setArgs(p)
	switch {
	case v.support.Discrete:
		lower = math.Ceil(lower) - 1
	case v.support.PointMasses:
		lower = math.Nextafter(lower, math.Inf(-1))
	}
	side, larger, smaller := v.tailsAround(lower, upper)
	if !(larger > smaller) {
		return errors.New("there is no probability between the bounds")
	}
	target := larger + math.Log1p(r.Float64()*math.Expm1(smaller-larger))
	low, high := ordinal(lower), ordinal(upper)
	for high-low > 1 {
		middle := low + (high-low)/2
		if (v.logTail(fromOrdinal(middle), side) >= target) == (side == 0) {
			high = middle
		} else {
			low = middle
		}
	}
	x[0] = fromOrdinal(high)
	return nil
}

// ordinal numbers all floats in order, so that 64 halvings reach any one.
func ordinal(x float64) uint64 {
	bits := math.Float64bits(x)
	if bits>>63 == 1 {
		return ^bits
	}
	return bits | 1<<63
}

func fromOrdinal(n uint64) float64 {
	if n>>63 == 0 {
		return math.Float64frombits(^n)
	}
	return math.Float64frombits(n &^ (1 << 63))
}
