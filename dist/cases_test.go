package dist

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	_ "github.com/kurumi-mcmc/kurumi/internal/testing/seeded"
)

var inf = math.Inf(1)

// A builder makes a distribution of numbers, or of vectors that have one for each row.
type builder func(p ...Expr) Distribution

func of1(f func(Expr) Distribution) builder {
	return func(p ...Expr) Distribution { return f(p[0]) }
}

func of2(f func(a, b Expr) Distribution) builder {
	return func(p ...Expr) Distribution { return f(p[0], p[1]) }
}

func of3(f func(a, b, c Expr) Distribution) builder {
	return func(p ...Expr) Distribution { return f(p[0], p[1], p[2]) }
}

// row makes a vector of numbers, or a matrix of columns.
func row(p ...Expr) Expr {
	if shape, _ := autodiff.Common(p...); len(shape) == 0 {
		return autodiff.Concat(p...)
	}
	return autodiff.StackCols(p...)
}

// weights completes probabilities so that they sum to 1.
func weights(p ...Expr) Expr {
	rest := one
	for _, w := range p {
		rest = rest.Sub(w)
	}
	return row(append(slices.Clone(p), rest)...)
}

func square(p ...Expr) Expr { return autodiff.Concat(p...).Reshape(2, 2) }

func symmetricOf(p []Expr) Expr { return square(p[0], p[1], p[1], p[2]) }

func factorOf(p []Expr) Expr { return square(p[0], zero, p[1], p[2]) }

func twoStates(p []Expr, emissions ...Distribution) Distribution {
	return HiddenMarkov(weights(p[0]), square(p[1], p[1].OneMinus(), p[2].OneMinus(), p[2]), emissions...)
}

func twoNormals(p ...Expr) Distribution {
	return Mixture(weights(p[0]), Normal(p[1], 1), Normal(0, p[2]))
}

// builders has the Go side of each case in testdata/generate.py.
var builders = map[string]builder{
	"Flat":     func(...Expr) Distribution { return Flat() },
	"HalfFlat": func(...Expr) Distribution { return HalfFlat() },

	"Uniform": of2(Uniform), "Normal": of2(Normal), "HalfNormal": of1(HalfNormal), "LogNormal": of2(LogNormal),
	"SkewNormal": of3(SkewNormal), "StudentT": of3(StudentT), "HalfStudentT": of2(HalfStudentT),
	"Cauchy": of2(Cauchy), "HalfCauchy": of1(HalfCauchy), "Laplace": of2(Laplace), "Logistic": of2(Logistic),
	"Gumbel": of2(Gumbel), "Exponential": of1(Exponential), "Gamma": of2(Gamma), "InverseGamma": of2(InverseGamma),
	"Weibull": of2(Weibull), "Pareto": of2(Pareto), "Beta": of2(Beta), "VonMises": of2(VonMises),
	"ExGaussian": of3(ExGaussian), "SkewLaplace": of3(SkewLaplace), "Frechet": of2(Frechet),
	"LogLogistic": of2(LogLogistic), "Lomax": of3(Lomax),
	"Wiener": func(p ...Expr) Distribution { return Wiener(p[0], p[1], p[2], p[3], p[4]) },

	"Bernoulli": of1(Bernoulli), "BernoulliLogit": of1(BernoulliLogit), "Binomial": of2(Binomial),
	"BinomialLogit": of2(BinomialLogit), "BetaBinomial": of3(BetaBinomial), "Geometric": of1(Geometric),
	"Poisson": of1(Poisson), "PoissonLog": of1(PoissonLog), "NegativeBinomial": of2(NegativeBinomial),
	"NegativeBinomialLog": of2(NegativeBinomialLog), "BetaNegativeBinomial": of3(BetaNegativeBinomial),
	"YuleSimon": of1(YuleSimon), "HyperGeometric": of3(HyperGeometric), "DiscreteUniform": of2(DiscreteUniform),

	"Categorical":      func(p ...Expr) Distribution { return Categorical(weights(p...)) },
	"CategoricalLogit": func(p ...Expr) Distribution { return CategoricalLogit(row(p...)) },
	"Multinomial":      func(p ...Expr) Distribution { return Multinomial(p[0], weights(p[1:]...)) },
	"MultinomialLogit": func(p ...Expr) Distribution { return MultinomialLogit(p[0], row(p[1:]...)) },
	"OrderedLogistic":  func(p ...Expr) Distribution { return OrderedLogistic(p[0], row(p[1:]...)) },
	"OrderedProbit":    func(p ...Expr) Distribution { return OrderedProbit(p[0], row(p[1:]...)) },

	"MvNormal":               func(p ...Expr) Distribution { return MvNormal(row(p[:2]...), square(p[2], p[3], p[3], p[4])) },
	"MvNormalCholesky":       func(p ...Expr) Distribution { return MvNormalCholesky(row(p[:2]...), square(p[2], zero, p[3], p[4])) },
	"Dirichlet":              func(p ...Expr) Distribution { return Dirichlet(row(p...)) },
	"ZeroSumNormal":          of1(ZeroSumNormal),
	"LKJCholesky":            of1(LKJCholesky),
	"LKJ":                    of1(LKJ),
	"MvNormalPrecision":      func(p ...Expr) Distribution { return MvNormalPrecision(row(p[:2]...), symmetricOf(p[2:])) },
	"MvStudentT":             func(p ...Expr) Distribution { return MvStudentT(p[0], row(p[1:3]...), symmetricOf(p[3:])) },
	"MvStudentTCholesky":     func(p ...Expr) Distribution { return MvStudentTCholesky(p[0], row(p[1:3]...), factorOf(p[3:])) },
	"Wishart":                func(p ...Expr) Distribution { return Wishart(p[0], symmetricOf(p[1:])) },
	"InverseWishart":         func(p ...Expr) Distribution { return InverseWishart(p[0], symmetricOf(p[1:])) },
	"WishartCholesky":        func(p ...Expr) Distribution { return WishartCholesky(p[0], factorOf(p[1:])) },
	"InverseWishartCholesky": func(p ...Expr) Distribution { return InverseWishartCholesky(p[0], factorOf(p[1:])) },
	"DirichletMultinomial":   func(p ...Expr) Distribution { return DirichletMultinomial(p[0], row(p[1:]...)) },
	"GaussianRandomWalk":     func(p ...Expr) Distribution { return GaussianRandomWalk(p[0], p[1], Normal(p[2], 1)) },
	"AR":                     func(p ...Expr) Distribution { return AR(p[0], row(p[1:3]...), p[3], Normal(0, 1)) },

	"HiddenMarkov":        func(p ...Expr) Distribution { return twoStates(p, Normal(p[3], 1), Logistic(0, p[4])) },
	"HiddenMarkov/counts": func(p ...Expr) Distribution { return twoStates(p, Poisson(p[3]), Poisson(p[4])) },

	"Truncated":         func(p ...Expr) Distribution { return Truncated(Normal(p[2], p[3]), p[0], p[1]) },
	"Truncated/above":   func(p ...Expr) Distribution { return Truncated(Gamma(p[1], p[2]), p[0], inf) },
	"Truncated/below":   func(p ...Expr) Distribution { return Truncated(StudentT(p[1], p[2], 1), -inf, p[0]) },
	"Truncated/counts":  func(p ...Expr) Distribution { return Truncated(Poisson(p[2]), p[0], p[1]) },
	"Truncated/mixture": func(p ...Expr) Distribution { return Truncated(twoNormals(p...), 7, inf) },

	"Mixture": twoNormals,
	"Mixture/counts": func(p ...Expr) Distribution {
		return Mixture(weights(p[:2]...), Poisson(p[2]), Geometric(p[3]), Poisson(9))
	},
	"Mixture/vectors": func(p ...Expr) Distribution {
		return Mixture(weights(p[0]), Dirichlet(row(p[1], lift(2), one)), Dirichlet(row(p[2], p[2], p[2])))
	},
	"ZeroInflated":            func(p ...Expr) Distribution { return ZeroInflated(p[0], Poisson(p[1])) },
	"ZeroInflated/hurdle":     func(p ...Expr) Distribution { return ZeroInflated(p[0], Truncated(Poisson(p[1]), 1, inf)) },
	"ZeroInflated/continuous": func(p ...Expr) Distribution { return ZeroInflated(p[0], Gamma(2, p[1])) },

	"Censored":                func(p ...Expr) Distribution { return Censored(Normal(p[2], p[3]), p[0], p[1]) },
	"Censored/counts":         func(p ...Expr) Distribution { return Censored(Poisson(p[2]), p[0], p[1]) },
	"LeftCensored":            func(p ...Expr) Distribution { return LeftCensored(Weibull(p[1], p[2]), p[0]) },
	"IntervalCensored":        func(p ...Expr) Distribution { return IntervalCensored(Weibull(p[2], p[3]), p[0], p[1]) },
	"IntervalCensored/counts": func(p ...Expr) Distribution { return IntervalCensored(Poisson(p[2]), p[0], p[1]) },
	"RightCensored":           func(p ...Expr) Distribution { return RightCensored(Weibull(p[1], p[2]), p[0]) },

	"Bounded":      func(p ...Expr) Distribution { return Bounded(Normal(p[2], p[3]), p[0], p[1]) },
	"Bounded/flat": func(p ...Expr) Distribution { return Bounded(Flat(), p[0], p[1]) },
	"Bounded/vector": func(p ...Expr) Distribution {
		return Bounded(MvNormalCholesky(0, square(p[0], zero, zero, p[0])), []float64{0, 0}, inf)
	},
	"Ordered":          func(p ...Expr) Distribution { return Ordered(Normal(p[0], p[1])) },
	"Ordered/positive": func(p ...Expr) Distribution { return Ordered(Gamma(p[0], p[1])) },
	"Ordered/bounded":  func(p ...Expr) Distribution { return Ordered(Beta(p[0], p[1])) },
	"Ordered/unlike":   func(p ...Expr) Distribution { return Ordered(Normal(row(p...), 1)) },
}

// perRow says how many of a builder's leading arguments may differ by row, where
// not all may.
var perRow = map[string]int{
	"MvNormal": 2, "MvNormalCholesky": 2, "HiddenMarkov": 1, "HiddenMarkov/counts": 1,
	"MvNormalPrecision": 2, "MvStudentT": 3, "MvStudentTCholesky": 3,
	"Bounded/vector": 0, "Ordered": 0, "Ordered/positive": 0, "Ordered/bounded": 0,
}

// reference is a line of testdata/reference.jsonl.
type reference struct {
	Name   string
	Args   []float64
	Data   int     // leading arguments that must be constants
	Mass   float64 // what the density integrates to; 0 if quadrature cannot tell
	Points []struct {
		X    []float64
		Logs [][]*float64
	}
}

func constants(values []float64) []Expr {
	p := make([]Expr, len(values))
	for i, v := range values {
		p[i] = lift(v)
	}
	return p
}

func (c reference) fixed() Distribution { return builders[c.Name](constants(c.Args)...) }

// shape returns the shape of one observation.
func (c reference) shape() autodiff.Shape {
	size := len(c.Points[0].X)
	side := int(math.Sqrt(float64(size)))
	return []autodiff.Shape{nil, {size}, {side, side}}[c.fixed().Rank()]
}

func references(t testing.TB) []reference {
	text, err := os.ReadFile("testdata/reference.jsonl")
	require.NoError(t, err)
	var cases []reference
	for line := range bytes.Lines(text) {
		var c reference
		require.NoError(t, json.Unmarshal(line, &c))
		require.Contains(t, builders, c.Name)
		cases = append(cases, c)
	}
	return cases
}

func eachCase(t *testing.T, check func(t *testing.T, c reference)) {
	for _, c := range references(t) {
		t.Run(fmt.Sprint(c.Name, c.Args), func(t *testing.T) {
			require.NoError(t, c.fixed().Err())
			check(t, c)
		})
	}
}

func TestEveryConstructorIsCheckedAndDocumented(t *testing.T) {
	checked := map[string]bool{}
	for _, c := range references(t) {
		checked[c.fixed().Name()] = true
	}
	manual, err := os.ReadFile("../docs/distributions.md")
	require.NoError(t, err)
	files, err := filepath.Glob("*.go")
	require.NoError(t, err)
	found := 0
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		require.NoError(t, err)
		for _, declaration := range file.Decls {
			f, ok := declaration.(*ast.FuncDecl)
			if ok && f.Recv == nil && f.Name.IsExported() && !strings.HasSuffix(name, "_test.go") {
				found++
				assert.True(t, checked[f.Name.Name], "%s has no case in the reference", f.Name)
				assert.True(t, bytes.Contains(manual, []byte("`"+f.Name.Name+"(")), "%s is not in the manual", f.Name)
			}
		}
	}
	assert.Len(t, checked, found)
}
