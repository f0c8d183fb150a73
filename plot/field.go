package plot

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/trace"
)

// A Range is a named axis for a function.
type Range struct {
	Name     string
	Min, Max float64
}

// A field is a function's values on a square grid: z[i*n+j] is at the ith x and the jth y.
type field struct {
	x, y axis
	n    int
	z    []float64
}

func (g *field) share(i int) float64 { return float64(i) / float64(g.n-1) }

// tabulate evaluates f on a grid of n by n points.
func tabulate(f func(x, y float64) float64, x, y Range, n int) (g *field, err error) {
	if f == nil {
		return nil, errors.New("the function is nil")
	}
	g = &field{x: axis{span: span{x.Min, x.Max}, label: x.Name}, y: axis{span: span{y.Min, y.Max}, label: y.Name}, n: n}
	for _, a := range []axis{g.x, g.y} {
		if !drawable(a.low) || !drawable(a.high) || a.isPoint() {
			return nil, fmt.Errorf("the range %q runs from %g to %g; it must be finite and rise", a.label, a.low, a.high)
		}
	}
	defer func() {
		if p := recover(); p != nil {
			g, err = nil, fmt.Errorf("the function panicked: %v", p)
		}
	}()
	for i := range n * n {
		g.z = append(g.z, f(g.x.at(g.share(i/n)), g.y.at(g.share(i%n))))
	}
	if spanOf(g.z...) == nowhere {
		return nil, errors.New("the function has no finite value in these ranges")
	}
	return g, nil
}

// joint estimates the density of two elements' draws on a grid of n by n points. It holds the share
// of all draws in a cell's area around each point. The figure has only notes.
func joint(tr trace.Draws, xName, yName string, n int) (*field, *Figure) {
	var both []series
	var windows []span
	f := each(tr, []string{xName, yName}, 3, func(f *Figure, s series) {
		both, windows = append(both, s), append(windows, f.windowOf(s.name, s.sample))
	})
	if f.err != nil {
		return nil, f
	}
	if len(both) != 2 {
		return nil, failed(fmt.Errorf("%q and %q must each name one number", xName, yName))
	}
	for k, window := range windows {
		if window.isPoint() {
			return nil, failed(fmt.Errorf("%q has no density: its finite draws do not vary", both[k].name))
		}
	}

	g := &field{x: axis{span: windows[0], label: both[0].name}, y: axis{span: windows[1], label: both[1].name}, n: n, z: make([]float64, n*n)}
	var us, vs []float64
	for d, x := range both[0].values {
		if y := both[1].values[d]; g.x.has(x) && g.y.has(y) {
			us, vs = append(us, g.x.share(x)), append(vs, g.y.share(y))
			i, s := cell(g.x.share(x), n)
			j, t := cell(g.y.share(y), n)
			for corner, weight := range [4]float64{(1 - s) * (1 - t), (1 - s) * t, s * (1 - t), s * t} {
				g.z[(i+corner/2)*n+j+corner%2] += weight / float64(tr.Len())
			}
		}
	}
	if len(us) < 2 {
		return nil, failed(fmt.Errorf("%q and %q have too few finite draws for a density", xName, yName))
	}

	// Scott's rule, narrowed for correlated draws so that a thin ridge stays thin.
	steps := float64(n-1) * math.Pow(float64(len(us)), -1.0/6) * math.Pow(1-squaredCorrelation(us, vs), 5.0/12)
	line := make([]float64, n)
	for k, strides := range [2][2]int{{n, 1}, {1, n}} {
		sd := steps * both[k].within(windows[k]).spread(windows[k])
		for across := range n {
			for along := range n {
				line[along] = g.z[along*strides[0]+across*strides[1]]
			}
			smooth(line, sd)
			for along, z := range line {
				g.z[along*strides[0]+across*strides[1]] = z
			}
		}
	}
	return g, f
}

func squaredCorrelation(us, vs []float64) float64 {
	r := stat.Correlation(us, vs, nil)
	if math.IsNaN(r) {
		return 0
	}
	return min(r*r, 1)
}
