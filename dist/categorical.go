package dist

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// Categorical is k with probability p[k], counted from 0. p is a vector, or a
// matrix with a row for each observation.
func Categorical[P Arg](p P) Distribution { return categorical.New(lift(p)) }

// CategoricalLogit is [Categorical] with p the softmax of logits.
func CategoricalLogit[L Arg](logits L) Distribution { return categoricalLogit.New(lift(logits)) }

// Multinomial has mass n! · Π pₖ^xₖ / xₖ!, for a vector of counts that sum to n,
// or for each row of a matrix.
func Multinomial[N, P Arg](n N, p P) Distribution { return multinomial.New(lift(n), lift(p)) }

// MultinomialLogit is [Multinomial] with p the softmax of logits.
func MultinomialLogit[N, L Arg](n N, logits L) Distribution {
	return multinomialLogit.New(lift(n), lift(logits))
}

// chances is a way to give the probabilities of categories.
type chances struct {
	Param
	logs    func(arg, pivot Expr) Expr
	numbers func(probabilities, arg []float64)
}

var (
	byProbability = chances{Param{"p", ProbabilityVector}, func(p, _ Expr) Expr { return p.Log() }, func(dst, p []float64) { copy(dst, p) }}
	byLogit       = chances{Param{"logits", logWeight + vector}, logSoftmaxAbout, softmax}

	categorical, categoricalLogit = byProbability.category("Categorical"), byLogit.category("CategoricalLogit")
	multinomial, multinomialLogit = byProbability.counts("Multinomial"), byLogit.counts("MultinomialLogit")
)

// logSoftmaxAbout measures the logits from a pivot category of each row, or from
// the mean pivot if they are shared. If the data all fall there, its gradient is
// then the sum of the other probabilities, and not 1 − p, which cancels.
func logSoftmaxAbout(logits, pivot Expr) Expr {
	if rank(logits) == 1 {
		pivot = pivot.Mean()
	}
	pivot = pivot.Shift(0.5).Floor()
	level := pick(logits, pivot)
	usable := level.Greater(minusInfinity).Mul(pivot.GreaterEq(zero)).Mul(pivot.Less(lift(width(logits))))
	isPivot := inEachRow(counting(width(logits)), logits).Eq(alongRows(pivot, logits)).Mul(alongRows(usable, logits))
	return autodiff.Where(isPivot, zero, logits.Sub(alongRows(autodiff.Where(usable, level, zero), logits))).LogSoftmax()
}

// logSoftmaxAt is the pivot's own entry of logSoftmaxAbout for a matrix. It works
// column by column, which a regression does in about half the time.
func logSoftmaxAt(logits, x Expr) Expr {
	level, relative := zero, make([]Expr, width(logits))
	for k := range relative {
		level = autodiff.Where(x.Eq(lift(k)), logits.Col(k), level)
	}
	finite := level.Max(lift(-math.MaxFloat64 / 2))
	for k := range relative {
		relative[k] = autodiff.Where(x.Eq(lift(k)), zero, logits.Col(k).Sub(finite))
	}
	return level.Greater(minusInfinity).Log().Sub(autodiff.StackCols(relative...).LogSumExp())
}

func (c chances) category(name string) *Family {
	logMass := func(x Expr, p []Expr) Expr {
		if c.Domain.set() == logWeight && rank(p[0]) == 2 {
			return logSoftmaxAt(p[0], x)
		}
		return pick(c.logs(p[0], x), x)
	}
	return &Family{
		Name:       name,
		Params:     []Param{c.Param},
		Support:    func(p []Expr) Support { return upToN([]Expr{lift(width(p[0]) - 1)}) },
		LogDensity: logMass,
		LogTails: func(x Expr, p []Expr) (Expr, Expr) {
			return summedTails(x, lift(width(p[0])-1), func(k Expr) Expr { return logMass(k, p) })
		},
		Moments: func(p []Expr) (Expr, Expr) { return categoryMoments(c.logs(p[0], zero).Exp()) },
		newDrawer: func(p []Expr, _ autodiff.Shape) (drawer, error) {
			probabilities := make([]float64, width(p[0]))
			return func(r *rand.Rand, x []float64, p [][]float64) error {
				c.numbers(probabilities, p[0])
				x[0] = float64(categoryVariate(r, probabilities))
				return nil
			}, nil
		},
	}
}

func categoryMoments(p Expr) (mean, sd Expr) {
	k := inEachRow(counting(width(p)), p)
	mean = p.Mul(k).RowSums()
	return mean, p.Mul(k.Sub(alongRows(mean, p)).Square()).RowSums().Sqrt()
}

func (c chances) counts(name string) *Family {
	return &Family{
		Name:    name,
		Params:  []Param{{"n", Count}, c.Param},
		Rank:    1,
		Support: func(p []Expr) Support { return Support{Lower: zero, Discrete: true, total: p[0]} },
		LogDensity: func(x Expr, p []Expr) Expr {
			centre := x.Mul(inEachRow(counting(width(x)), x)).RowSums().Div(p[0].Max(one))
			logs := c.logs(p[1], centre)
			plain := x.MulOrZero(inEachRow(logs, x)).Add(logChoose(runningSums(x), x)).RowSums()
			size := x.Min(alongRows(p[0], x).Sub(x)).RowSums() // logChoose is accurate with one huge count
			return ifHuge(size, plain, func(x Expr, p []Expr) Expr { return hugeMultinomial(x, p[0], p[1]) }, x, []Expr{p[0], logs})
		},
		momentsLike: func(x Expr, p []Expr) (Expr, Expr) {
			return binomialMoments([]Expr{alongRows(p[0], x), inEachRow(c.logs(p[1], zero).Exp(), x)})
		},
		DrawInto: func(r *rand.Rand, x []float64, p [][]float64) {
			c.numbers(x, p[1])
			shareOut(r, x, p[0][0])
		},
	}
}

// shareOut replaces probabilities by multinomial counts that sum to n.
func shareOut(r *rand.Rand, x []float64, n float64) {
	floats.CumSum(x, x)
	for k := len(x) - 1; k > 0; k-- {
		earlier := 0.0
		if n > 0 {
			earlier = binomialVariate(r, n, x[k-1]/x[k])
		}
		x[k], n = n-earlier, earlier
	}
	x[0] = n
}

// DirichletMultinomial is a [Multinomial] whose p is Dirichlet(a).
func DirichletMultinomial[N, A Arg](n N, a A) Distribution {
	return dirichletMultinomial.New(lift(n), lift(a))
}

var dirichletMultinomial = &Family{
	Name:    "DirichletMultinomial",
	Params:  []Param{{"n", Count}, {"a", PositiveVector}},
	Rank:    1,
	Support: multinomial.Support,
	// Each count is a beta-binomial, given its sum with those before it.
	LogDensity: func(x Expr, p []Expr) Expr {
		if width(x) == 1 {
			return zero
		}
		later := func(v Expr) Expr { return inEachRow(columns(v, 1, autodiff.End), columns(x, 1, autodiff.End)) }
		before := inEachRow(columns(runningSums(p[1]), 0, -1), later(x))
		return betaBinomialLogMass(later(x), []Expr{later(runningSums(x)), later(p[1]), before}).RowSums()
	},
	momentsLike: func(x Expr, p []Expr) (Expr, Expr) {
		a := inEachRow(p[1], x).Expand(x)
		return betaBinomial.Moments([]Expr{alongRows(p[0], x), a, alongRows(a.RowSums(), x).Sub(a)})
	},
	DrawInto: func(r *rand.Rand, x []float64, p [][]float64) {
		dirichlet.DrawInto(r, x, p[1:])
		shareOut(r, x, p[0][0])
	},
}
