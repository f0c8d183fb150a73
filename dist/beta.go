package dist

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// Beta has density x^(alpha−1) · (1 − x)^(beta−1) / B(alpha, beta), from 0 to 1.
func Beta[A, B Arg](alpha A, beta B) Distribution { return betaFamily.New(lift(alpha), lift(beta)) }

var betaFamily = &Family{
	Name:    "Beta",
	Params:  []Param{{"alpha", Positive}, {"beta", Positive}},
	Support: func([]Expr) Support { return Support{Lower: zero, Upper: one} },
	LogDensity: func(x Expr, p []Expr) Expr {
		constant, size := autodiff.LogBeta(p[0], p[1]), p[0].Min(p[1])
		if !constant.IsConst() && rank(constant) > 0 { // a regression, where only Lgamma has a vector kernel
			size = p[0].Add(p[1])
			constant = p[0].Lgamma().Add(p[1].Lgamma()).Sub(size.Lgamma())
		}
		return ifHuge(size, logTrials(p[0].Shift(-1), p[1].Shift(-1), x).Sub(constant), hugeBeta, x, p)
	},
	LogTails: func(x Expr, p []Expr) (Expr, Expr) { return betaTails(p[0], p[1], x) },
	Moments:  func(p []Expr) (Expr, Expr) { return shareMoments(p[0], p[1]) },
	Draw:     func(r *rand.Rand, p []float64) float64 { return betaVariate(r, p[0], p[1]) },
}

func shareMoments(own, others Expr) (mean, sd Expr) {
	total := own.Add(others)
	return own.Div(total), own.Mul(others).Div(total.Shift(1)).Sqrt().Div(total)
}

// Dirichlet has density Γ(Σa) · Π xₖ^(aₖ−1) / Γ(aₖ), for a vector that is not
// negative and sums to 1, or for each row of a matrix. A scalar a repeats.
func Dirichlet[A Arg](a A) Distribution { return dirichlet.New(lift(a)) }

var dirichlet = &Family{
	Name:    "Dirichlet",
	Params:  []Param{{"a", PositiveVector | orScalar}},
	Rank:    1,
	Support: func([]Expr) Support { return Support{Lower: zero, Structure: Simplex} },
	LogDensity: func(x Expr, p []Expr) Expr {
		a := p[0]
		if rank(a) == 0 {
			a = a.Broadcast(width(x))
		}
		kernel := inEachRow(a.Shift(-1), x).MulOrZero(x.Log()).RowSums()
		total := a.RowSums()
		return ifHuge(total, kernel.Add(total.Lgamma()).Sub(a.Lgamma().RowSums()), hugeDirichlet, x, []Expr{a})
	},
	momentsLike: func(x Expr, p []Expr) (Expr, Expr) {
		a := inEachRow(p[0], x).Expand(x)
		return shareMoments(a, alongRows(a.RowSums(), x).Sub(a))
	},
	DrawInto: func(r *rand.Rand, x []float64, p [][]float64) {
		for k := range x {
			x[k] = logGammaVariate(r, p[0][k%len(p[0])])
		}
		softmax(x, x)
	},
}

func softmax(dst, logs []float64) {
	largest := slices.Max(logs)
	for k, v := range logs {
		dst[k] = math.Exp(v - largest)
	}
	floats.Scale(1/floats.Sum(dst), dst)
}
