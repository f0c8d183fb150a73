package plot

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/trace"
)

// A source makes a variable's element from a standard normal draw and its chain's number.
type source struct {
	trace.Variable
	value func(z float64, element, chain int) float64
}

func scalar(name string, value func(z float64) float64) source {
	return source{trace.Variable{Name: name}, func(z float64, _, _ int) float64 { return value(z) }}
}

func vector(name string, size int) source {
	return source{
		trace.Variable{Name: name, Dims: []trace.Dim{{Size: size}}},
		func(z float64, element, _ int) float64 { return 0.4*z + math.Sin(float64(element*element)) },
	}
}

func same(z float64) float64 { return z }

// simulate returns autocorrelated chains, which diverge where the first value is very low.
func simulate(t testing.TB, lengths []int, sources ...source) *trace.Trace {
	layout := trace.Layout{Chains: len(lengths), Draws: lengths[0], HasStats: true}
	width := 0
	for _, s := range sources {
		layout.Variables, width = append(layout.Variables, s.Variable), width+s.Size()
	}
	recorder, err := trace.NewRecorder(layout)
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	z, values := make([]float64, width), make([]float64, 0, width)
	for c, length := range lengths {
		for range length {
			values = values[:0]
			for _, s := range sources {
				for i := range s.Size() {
					k := len(values)
					z[k] = 0.6*z[k] + 0.8*random.NormFloat64()
					values = append(values, s.value(z[k], i, c))
				}
			}
			if err := recorder.Chain(c).Append(values, nil, trace.Stats{Energy: 3 * z[0], Divergent: z[0] < -2.5}); err != nil {
				t.Fatal(err)
			}
		}
	}
	return recorder.Trace()
}

func healthy(t testing.TB, draws int) *trace.Trace {
	return simulate(t, []int{draws, draws, draws, draws},
		scalar("tau", math.Exp), scalar("mu", func(z float64) float64 { return 170 + 6*z }), vector("theta", 4))
}

func awkward(t testing.TB) *trace.Trace {
	return simulate(t, []int{400, 250, 0, 400},
		scalar("<script>", func(z float64) float64 { return 1e8 + 1e-3*z }),
		scalar("切片 σ", func(z float64) float64 { return 1e-8 * z }),
		scalar(strings.Repeat("a_long_name_", 12)+"end", distuv.UnitNormal.CDF),
		scalar("cauchy", func(z float64) float64 { return math.Tan(math.Pi * (distuv.UnitNormal.CDF(z) - 0.5)) }),
		scalar("constant", func(float64) float64 { return 2.5 }),
		scalar("holes", func(z float64) float64 { return math.Log(z + 1) }),
		scalar("missing", func(float64) float64 { return math.NaN() }),
		scalar("count", func(z float64) float64 { return math.Round(math.Abs(2 * z)) }),
		scalar("ثابت שלום ढाल\n", func(z float64) float64 { return -1e250 * (5 + z) }),
		source{trace.Variable{Name: "modes"}, func(z float64, _, chain int) float64 { return z + 30*float64(chain%2) }},
	)
}

func table(rows, columns int, value func(row, column int) float64) [][]float64 {
	t := make([][]float64, rows)
	for r := range t {
		for c := range columns {
			t[r] = append(t[r], value(r, c))
		}
	}
	return t
}

func bump(x, y float64) float64 { return math.Exp(-(x*x + 1.2*x*y + y*y)) }

// gallery returns every kind of figure, on good draws and on awkward ones.
func gallery(t testing.TB) map[string]*Figure {
	good, bad := healthy(t, 1000), awkward(t)
	many := simulate(t, []int{100, 100}, vector("level", 600), scalar("sigma", math.Exp))
	prior := simulate(t, []int{2000}, scalar("tau", func(z float64) float64 { return math.Abs(5 * z) }),
		scalar("mu", func(z float64) float64 { return 500 * z }))
	figures := map[string]*Figure{}
	for kind, draw := range map[string]func(trace.Draws, ...string) *Figure{
		"trace": Trace, "draws": Draws, "rank": Rank, "posterior": Posterior, "forest": Forest, "pairs": Pairs, "autocorrelation": Autocorrelation,
	} {
		figures[kind], figures[kind+"-awkward"], figures[kind+"-many"] = draw(good), draw(bad), draw(many)
	}

	random := rand.New(rand.NewPCG(3, 4))
	normal := table(200, 150, func(_, _ int) float64 { return random.NormFloat64() })
	counts := func(rate float64) [][]float64 {
		return table(200, 300, func(_, _ int) float64 { return distuv.Poisson{Lambda: rate, Src: random}.Rand() })
	}
	x := normal[0]
	y := table(1, 150, func(_, i int) float64 { return math.Sin(2*x[i]) + 0.3*normal[1][i] })[0]
	waves := table(200, 150, func(d, i int) float64 { return math.Sin(2*x[i]) + 0.1*normal[d][0] + 0.1*normal[d][1]*x[i] })
	side := Range{"切片", -3, 3}
	var steps []*Figure
	for i := range 5 {
		k := 0.5 + float64(i)/2
		steps = append(steps, Contour(func(x, y float64) float64 { return bump(k*x, k*y) }, side, side).Titled(fmt.Sprint("step ", i)))
	}
	for name, f := range map[string]*Figure{
		"energy":            Energy(good),
		"pairs-two":         Pairs(good, "mu", "tau"),
		"forest-compared":   CompareForests([]Fit{{Name: "long", Posterior: good}, {Name: "short", Posterior: healthy(t, 30)}, {Posterior: prior}}),
		"prior":             PriorPosterior(prior, good, "tau", "mu", "theta[0]"),
		"prior-awkward":     ComparePriors([]Fit{{"<b>", bad, bad}, {"other", good, prior}}, "<script>", "constant", "missing", "tau"),
		"predictive":        Predictive(y, normal),
		"predictive-counts": Predictive(counts(4)[0], counts(3)),
		"predictive-large":  Predictive(counts(1000)[0], counts(1010)),
		"regression":        Regression(x[:30], y[:30], normal[2], normal[3], Line{"least squares", 0, 0.5}, Line{"MAP", 0.2, 0.3}),
		"band":              Band(x, y, x, waves).Titled(strings.Repeat("A title that has to wrap. ", 5)),
		"contour":           Contour(bump, side, Range{"slope", -2, 2}).Mark("truth", 0.5, 0.5),
		"contour-ring":      Contour(func(x, y float64) float64 { return -math.Abs(math.Log(x*x+y*y)) + 0*math.Sqrt(x+2) }, side, side),
		"contour-joint":     JointContour(good, "tau", "mu"),
		"surface":           Surface(bump, side, Range{"slope", -2, 2}),
		"surface-awkward":   Surface(func(x, y float64) float64 { return 1e8 + math.Sqrt(y)*math.Sin(x) }, Range{strings.Repeat("long ", 30), 1e8, 1e8 + 6}, Range{"<b>", -1e-8, 5e-8}),
		"surface-joint":     JointSurface(good, "tau", "mu"),
		"grid":              Grid(3, steps...),
	} {
		figures[name] = f
	}
	return figures
}
