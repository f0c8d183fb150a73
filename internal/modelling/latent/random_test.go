package latent_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

var randomModels = flag.Int("models", 300, "the number of random models to check")

// An author writes a random model, mostly of Gaussian parts, with others that look much like them.
type author struct {
	*model.Model
	r       *rand.Rand
	story   strings.Builder // the choices that were made
	names   int
	scales  []expr
	effects []expr // vectors
}

const authoredRows = 9

type choice[T any] struct {
	name string
	odds int
	make func() T
}

func choose[T any](a *author, choices ...choice[T]) T {
	total := 0
	for _, c := range choices {
		total += c.odds
	}
	left := a.r.IntN(total)
	for left >= choices[0].odds {
		left -= choices[0].odds
		choices = choices[1:]
	}
	fmt.Fprintf(&a.story, "%s(", choices[0].name)
	defer a.story.WriteString(") ")
	return choices[0].make()
}

func (a *author) name() string {
	a.names++
	return fmt.Sprint("v", a.names)
}

func (a *author) param(prior dist.Distribution, size ...int) expr {
	return a.Param(a.name(), prior, model.Size(size...))
}

func (a *author) data(size ...int) expr {
	return autodiff.ConstArray(normals(a.r, autodiff.Shape(size).Size(), 0.5), size...)
}

func (a *author) flags(n int) expr { return column(n, func(int) int { return a.r.IntN(2) }) }

func length(x expr) int { return x.Shape().Size() }

// spread gives a vector n elements.
func (a *author) spread(x expr, n int) expr {
	if length(x) == n && a.r.IntN(3) > 0 {
		return x
	}
	return x.Gather(column(n, func(int) int { return a.r.IntN(length(x)) }))
}

func (a *author) anEffect(n int) expr {
	if len(a.effects) == 0 {
		return a.data(n)
	}
	return a.spread(a.effects[a.r.IntN(len(a.effects))], n)
}

// scale is positive, and a scalar or of n elements.
func (a *author) scale(n int) expr {
	return choose(a, []choice[expr]{
		{"shared", 12, func() expr { return a.scales[a.r.IntN(len(a.scales))] }},
		{"constant", 2, func() expr { return autodiff.Const(0.7) }},
		{"by data", 2, func() expr { return a.scales[0].Mul(a.data(n).Exp()) }},
		{"local", 1, func() expr { return a.scales[0].Mul(a.param(dist.HalfCauchy(1), n)) }},
		{"of an effect", 1, func() expr { return a.anEffect(n).Tanh().Exp() }},
		{"linear in an effect", 1, func() expr { return a.anEffect(n).Scale(1e-4).Shift(1) }},
	}...)
}

func (a *author) location(n int) expr {
	return choose(a, []choice[expr]{
		{"zero", 4, func() expr { return zero }},
		{"mean", 3, func() expr { return a.param(standard) }},
		{"heavy mean", 1, func() expr { return a.param(dist.Cauchy(0, 1)) }},
		{"a scale", 1, func() expr { return a.scales[0] }},
		{"parent", 3, func() expr { return a.term(n) }},
	}...)
}

func (a *author) effect(n int) expr {
	normal := func() dist.Distribution { return dist.Normal(a.location(n), a.scale(n)) }
	return choose(a, []choice[expr]{
		{"centred", 8, func() expr { return a.param(normal(), n) }},
		{"scaled", 6, func() expr { return a.location(n).Add(a.scale(n).Mul(a.param(standard, n))) }},
		{"walk", 3, func() expr { return a.param(dist.GaussianRandomWalk(0, a.scales[0], standard), n) }},
		{"heavy start", 1, func() expr { return a.param(dist.GaussianRandomWalk(0, a.scales[0], dist.Cauchy(0, 1)), n) }},
		{"AR", 2, func() expr {
			return a.param(dist.AR(a.param(standard), a.param(dist.Normal(0, 0.3), 1), a.scales[0], standard), n)
		}},
		{"zero sum", 2, func() expr { return a.param(dist.ZeroSumNormal(a.scales[0]), n) }},
		{"correlated", 2, func() expr {
			factor := a.param(dist.LKJCholesky(2), 2, 2).Mul(a.scales[0])
			return a.param(dist.MvNormalCholesky(0, factor), n, 2).Reshape(-1)
		}},
		{"Student", 1, func() expr { return a.param(dist.StudentT(4, a.location(n), a.scale(n)), n) }},
		{"LogNormal", 1, func() expr { return a.param(dist.LogNormal(a.location(n), a.scale(n)), n).Log() }},
		{"truncated", 1, func() expr { return a.param(dist.Truncated(normal(), -1, math.Inf(1)), n) }},
		{"bounded by an effect", 1, func() expr { return a.param(dist.Bounded(normal(), a.anEffect(n), math.Inf(1)), n) }},
		{"ordered", 1, func() expr { return a.param(dist.Ordered(dist.Normal(0, a.scales[0])), n) }},
		{"Gamma", 1, func() expr { return a.param(dist.Gamma(a.scales[0].Shift(3), 3), n).Log() }},
	}...)
}

// term has n elements.
func (a *author) term(n int) expr {
	x := a.anEffect(n)
	scan := func(step func(state, shock expr) expr) expr {
		return autodiff.Scan(func(state expr, in ...expr) expr { return step(state, in[0]) }, a.anEffect(1).At(0), x)
	}
	return choose(a, []choice[expr]{
		{"itself", 20, func() expr { return x }},
		{"times data", 4, func() expr { return x.Mul(a.data(n)) }},
		{"times a scale", 2, func() expr { return x.Mul(a.scale(n)) }},
		{"over a scale", 1, func() expr { return x.Div(a.scale(n)) }},
		{"times a coefficient", 2, func() expr { return x.Mul(a.param(standard)) }},
		{"matrix", 2, func() expr { return a.data(n, n).MatMul(x) }},
		{"solve", 1, func() expr { return a.data(n, n).AddDiag(a.scales[0].Shift(3)).SolveLower(x) }},
		{"less its mean", 1, func() expr { return x.Sub(x.Mean()) }},
		{"cumulative", 3, func() expr { return x.CumSum() }},
		{"linear scan", 2, func() expr {
			return scan(func(h, z expr) expr { return h.Mul(a.scales[0].Tanh()).Add(z) })
		}},
		{"scan by an effect", 1, func() expr {
			slope := a.anEffect(1).At(0).Tanh()
			return scan(func(h, z expr) expr { return h.Mul(slope).Add(z) })
		}},
		{"bent scan", 1, func() expr { return scan(func(h, z expr) expr { return h.Sin().Add(z) }) }},
		{"where data", 2, func() expr { return autodiff.Where(a.flags(n), x, a.anEffect(n)) }},
		{"bent where data", 1, func() expr { return autodiff.Where(a.flags(n), x, x.Sin()) }},
		{"where a scale", 1, func() expr { return autodiff.Where(a.scales[0].Less(one), x, x.Scale(2)) }},
		{"where itself", 1, func() expr { return autodiff.Where(x.Less(autodiff.Const(3)), x, x.Scale(2)) }},
		{"times a step", 1, func() expr { return x.Mul(a.anEffect(n).Less(autodiff.Const(3))) }},
		{"capped", 1, func() expr { return x.Min(autodiff.Const(4)) }},
		{"product", 2, func() expr { return x.Mul(a.anEffect(n)) }},
		{"dot", 1, func() expr { return x.Dot(a.anEffect(n)).Scale(0.1).Add(x) }},
		{"square", 1, func() expr { return x.Square().Scale(0.1) }},
		{"partly bent", 1, func() expr { return autodiff.Concat(x.Slice(0, 1).Sin(), x.Slice(1, n)) }},
		{"Go function", 1, func() expr { return x.Map("sin", math.Sin, math.Cos) }},
		{"derived", 1, func() expr {
			a.Derived(a.name(), x.Exp())
			return a.Derived(a.name(), x.Shift(1))
		}},
	}...)
}

func (a *author) observe() {
	const n = authoredRows
	mean := a.term(n)
	for range a.r.IntN(3) {
		mean = mean.Add(a.term(n))
	}
	if a.r.IntN(2) == 0 {
		mean = mean.Add(a.param(standard).Mul(a.data(n)))
	}
	y, options := normals(a.r, n, 1), []model.Option(nil)
	normal := func() dist.Distribution { return dist.Normal(mean, a.scale(n)) }
	likelihood := choose(a, []choice[dist.Distribution]{
		{"Normal", 14, normal},
		{"weighted", 2, func() dist.Distribution {
			options = append(options, model.Weights(a.flags(n).Scale(1.5)))
			return normal()
		}},
		{"missing", 2, func() dist.Distribution {
			y[2], options = math.NaN(), append(options, model.ImputeMissing())
			return normal()
		}},
		{"censored", 2, func() dist.Distribution {
			return dist.RightCensored(normal(), column(n, func(i int) float64 { return same(i, 3) }))
		}},
		{"truncated", 1, func() dist.Distribution { return dist.Truncated(normal(), -6, math.Inf(1)) }},
		{"mixture", 1, func() dist.Distribution { return dist.Mixture([]float64{0.9, 0.1}, normal(), standard) }},
		{"Student", 1, func() dist.Distribution { return dist.StudentT(5, mean, a.scale(n)) }},
		{"multivariate", 1, func() dist.Distribution {
			root := a.data(n, n)
			return dist.MvNormal(mean, root.MatMul(root.T()).AddDiag(a.scales[0]))
		}},
		{"LogNormal", 1, func() dist.Distribution {
			y = tabulate(n, func(i int) float64 { return math.Exp(y[i]) })
			return dist.LogNormal(mean, a.scale(n))
		}},
		{"Bernoulli", 2, func() dist.Distribution {
			y = tabulate(n, func(i int) float64 { return float64(i % 2) })
			return dist.BernoulliLogit(mean)
		}},
	}...)
	a.Observe(a.name(), likelihood, y, options...)
}

func (a *author) penalty() expr {
	x := a.term(3)
	return choose(a, []choice[expr]{
		{"squares", 2, func() expr { return x.Square().Neg() }},
		{"square of a sum", 2, func() expr { return x.Sum().Square().Neg() }},
		{"linear", 2, func() expr { return x.Mul(a.scales[0]) }},
		{"cross", 1, func() expr { return x.At(0).Mul(x.At(1)).Scale(0.01) }},
		{"fourth power", 1, func() expr { return x.Square().Square().Scale(-0.01) }},
		{"norm", 1, func() expr { return x.Square().Sum().Shift(1).Sqrt().Neg() }},
		{"hinge", 1, func() expr { return x.Shift(-3).Max(zero).Square().Neg() }},
		{"step", 1, func() expr { return x.Greater(autodiff.Const(3)).Neg() }},
		{"squares by an effect", 1, func() expr { return x.Square().Mul(a.anEffect(3).Sigmoid()).Neg() }},
	}...)
}

func newAuthor(r *rand.Rand) *author {
	a := &author{Model: model.New(), r: r}
	a.scales = []expr{a.param(dist.HalfNormal(1)), a.param(standard).Exp()}
	for range 1 + r.IntN(3) {
		a.effects = append(a.effects, a.effect([]int{3, 4, authoredRows}[r.IntN(3)]))
	}
	for range 1 + r.IntN(2) {
		a.observe()
	}
	if r.IntN(4) == 0 {
		a.AddLogPrior(a.name(), a.penalty())
	}
	return a
}

// Whatever is integrated must be Gaussian, and whatever is whitened must keep its density.
func TestRandomModelsStayExact(t *testing.T) {
	var integrated, whitened, both int
	for seed := range *randomModels {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(2, uint64(seed)))
			a := newAuthor(r)
			t.Cleanup(func() {
				if t.Failed() {
					t.Log(a.story.String())
				}
			})
			s := newSubject(t, a.Model, true)
			s.requireExactThroughWarmUp(t, r)
			switch whitens := strings.Count(s.String(), " whitened") > strings.Count(s.String(), " 0 whitened"); {
			case s.Integrates() && whitens:
				both++
			case s.Integrates():
				integrated++
			case whitens:
				whitened++
			}
		})
	}
	assert.Greater(t, min(integrated, whitened, both), *randomModels/20, "%d integrated, %d whitened, %d both", integrated, whitened, both)
}
