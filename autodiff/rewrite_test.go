package autodiff_test

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
	_ "github.com/kurumi-mcmc/kurumi/internal/testing/seeded"
)

// longestLoop returns the most rows that any loop of a program goes over.
func longestLoop(program *ad.Program) int {
	longest := 0
	for _, match := range regexp.MustCompile(`for (\d+) rows`).FindAllStringSubmatch(program.String(), -1) {
		rows, _ := strconv.Atoi(match[1])
		longest = max(longest, rows)
	}
	return longest
}

func TestSumsOfSquaresFoldHoweverTheyAreSpelled(t *testing.T) {
	const rows = 1500
	r := random(1)
	matrix := ad.ConstMatrix(randomMatrix(r, rows, 3))
	x, y := matrix.Col(0), ad.Const(normals(r, rows))
	store, day := ad.Const(groups(r, rows, 10)), ad.Const(groups(r, rows, 4))
	weights := ad.Const(groups(r, rows, 3)) // a third are 0
	p := ad.Input("p", 30)
	a, b, sigma, level, slope := p.At(0), p.Slice(1, 4), p.At(4).Exp(), p.Slice(5, 15), p.Slice(15, 25)
	squares := func(mean, sigma expr) expr { return y.Sub(mean).Div(sigma).Square().Scale(-0.5).Sub(sigma.Log()) }

	cases := map[string]struct {
		terms expr
		rows  int
	}{
		"mean only":        {squares(a, sigma), 2},
		"matrix":           {squares(a.Add(matrix.MatMul(b)), sigma), 5},
		"columns":          {squares(x.Mul(b.At(0)).Add(a).Sub(b.At(1).Mul(matrix.Col(1))), sigma), 4},
		"repeated column":  {squares(x.Mul(a).Add(x.Scale(2).Mul(b.At(0))).Add(matrix.MatMul(b)), sigma), 5},
		"nonlinear slope":  {squares(x.Sub(a).Mul(b.At(0).Exp()), sigma), 3},
		"known sds":        {squares(a.Add(matrix.MatMul(b)), y.Square().Shift(1).Mul(sigma)), 5},
		"weights":          {weights.MulOrZero(squares(a.Add(x.Mul(b.At(0))), sigma)), 3},
		"power":            {a.Add(x.Mul(b.At(0))).Sub(y).Pow(num(2)), 3},
		"groups":           {squares(level.Gather(store).Add(slope.Gather(store).Mul(x)), sigma), 10},
		"groups and fixed": {squares(level.Gather(store).Add(matrix.MatMul(b)).Add(a), sigma), 10},
		"sd by group":      {squares(a.Add(x.Mul(b.At(0))), level.Exp().Gather(store)), 10},
		"crossed":          {squares(level.Gather(store).Add(p.Slice(25, 29).Gather(day)), sigma), 40},
		"sd by row":        {squares(a, x.Mul(b.At(0)).Exp()), rows},
		"product of sums":  {squares(x.Sub(a).Square(), sigma), rows},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			program := requireSameAsLiteral(t, normals(random(2), 30), c.terms.Sum(), p)
			assert.LessOrEqual(t, longestLoop(program), max(c.rows, 30), program.String())
		})
	}
}

// Normal equations would lose every digit here; QR loses those of the offset only.
func TestFoldingKeepsItsDigitsOnUncentredData(t *testing.T) {
	const rows, offset = 2000, 1e8
	x, y := normals(random(1), rows), normals(random(2), rows)
	exact := new(big.Float).SetPrec(300)
	for i := range x {
		x[i] += offset
		y[i] += 2*x[i] + 3
		residual := new(big.Float).SetPrec(300).SetFloat64(y[i])
		residual.Sub(residual, big.NewFloat(2*x[i])).Sub(residual, big.NewFloat(3))
		exact.Add(exact, residual.Mul(residual, residual))
	}
	p := ad.Input("p", 2)
	program := compile(t, ad.Const(y).Sub(p.At(0).Add(p.At(1).Mul(ad.Const(x)))).Square().Sum(), p)
	value, _ := gradientAt(program, 3, 2)
	want, _ := exact.Float64()
	assert.Equal(t, 3, longestLoop(program))
	assert.InEpsilon(t, want, value, 1e-7)
}

func TestFoldingAtExtremeScalesAndRanks(t *testing.T) {
	for _, c := range []struct {
		rows, cols int
		scale      float64
	}{{40, 60, 1}, {300, 4, 1e-170}, {300, 4, 1e170}} {
		data := randomMatrix(random(1), c.rows, c.cols)
		data.SetCol(1, mat.Col(nil, 0, data))
		data.SetCol(2, make([]float64, c.rows))
		data.Scale(c.scale, data)
		b, y := ad.Input("b", c.cols), ad.Const(normals(random(2), c.rows))
		requireSameAsLiteral(t, normals(random(3), c.cols), ad.ConstMatrix(data).MatMul(b.Scale(1/c.scale)).Sub(y).Square().Sum(), b)
	}
}

func TestEqualRowsMerge(t *testing.T) {
	const rows = 5000
	r := random(1)
	design := mat.NewDense(rows, 2, table(rows, 2, func(int, int) float64 { return float64(r.IntN(3)) }))
	p := ad.Input("p", 7)
	eta := ad.ConstMatrix(design).MatMul(p.Slice(0, 2)).Add(p.Slice(2, 7).Gather(ad.Const(groups(r, rows, 5))))
	counts, yes := ad.Const(groups(r, rows, 30)), ad.Const(groups(r, rows, 2))
	for name, c := range map[string]struct {
		terms expr
		rows  int
	}{
		"Bernoulli": {yes.Scale(-2).Shift(1).Mul(eta).Softplus(), 90},
		"Binomial":  {counts.Mul(eta.LogSigmoid()).Add(num(30).Sub(counts).Mul(eta.Neg().LogSigmoid())), 45},
		"Poisson":   {counts.Mul(eta).Sub(eta.Exp()), 45},
		"lgamma":    {counts.Add(p.At(0).Exp()).Lgamma(), 30},
	} {
		assert.Equal(t, c.rows, longestLoop(requireSameAsLiteral(t, normals(r, 7), c.terms.Sum(), p)), name)
	}
}

func TestSpellingsOfALinearPredictorUseOneMatrix(t *testing.T) {
	const rows, cols = 700, 5
	data := randomMatrix(random(1), rows, cols)
	b := ad.Input("b", cols)
	sum := num(0)
	for j := range cols {
		sum = sum.Add(b.At(j).Mul(ad.Const(mat.Col(nil, j, data))))
	}
	program := requireSameAsLiteral(t, normals(random(2), cols), sum.Softplus().Sum(), b)
	assert.Equal(t, compile(t, ad.ConstMatrix(data).MatMul(b).Softplus().Sum(), b).String(), program.String())
}

func TestGoLoopsBecomeVectorCode(t *testing.T) {
	const rows = 400
	r := random(1)
	x, y, group := normals(r, rows), normals(r, rows), groups(r, rows, 20)
	p := ad.Input("p", 22)
	mean := func(i int) expr { return p.At(2 + group[i]).Add(p.At(0).Scale(x[i])) }
	for name, term := range map[string]func(int) expr{
		"normal":  func(i int) expr { return num(y[i]).Sub(mean(i)).Div(p.At(1).Exp()).Square().Add(p.At(1)) },
		"Poisson": func(i int) expr { return mean(i).Scale(float64(i % 5)).Sub(mean(i).Exp()) },
	} {
		total, terms := num(0), make([]expr, rows)
		for i := range rows {
			total, terms[i] = total.Add(term(i)), term(i)
		}
		for _, output := range []expr{total, ad.Stack(terms...).Sum(), ad.Stack(terms...).Scale(0.01).LogSumExp()} {
			listing := requireSameAsLiteral(t, normals(r, 22), output, p).String()
			assert.Less(t, len(regexp.MustCompile("\n").FindAllString(listing, -1)), rows/2, "%s\n%s", name, listing)
		}
	}
}

func TestShuffledRowsAreSummedInOrder(t *testing.T) {
	const rows = 100
	r, p := random(1), ad.Input("p", 2+rows)
	eta := p.Slice(2, ad.End).Gather(ad.Const(r.Perm(rows))).Add(ad.ConstMatrix(randomMatrix(r, rows, 2)).MatMul(p.Slice(0, 2)))
	output := eta.Mul(ad.Const(normals(r, rows))).Sub(eta.Exp()).Sum()
	requireSameAsNaive(t, r, output, p)
	assert.NotContains(t, compile(t, output, p).String(), "gather")
}

func TestRowByRowProductsBecomeOne(t *testing.T) {
	r, b := random(1), ad.Input("b", 3)
	var rows, blocks []expr
	for range 50 {
		rows = append(rows, ad.Const(normals(r, 3)).Dot(b).Softplus())
		blocks = append(blocks, ad.ConstMatrix(randomMatrix(r, 1+r.IntN(4), 3)).MatMul(b))
	}
	for _, output := range []expr{ad.Stack(rows...).Sum(), ad.Concat(blocks...).Softplus().Sum()} {
		requireSameAsNaive(t, r, output, b)
		assert.Less(t, strings.Count(compile(t, output, b).String(), "\n"), 10)
	}
}

func TestSortedGroupsGatherInRuns(t *testing.T) {
	const rows = 1900
	for _, count := range []int{7, 300} {
		sorted, cyclic := slices.Sorted(slices.Values(groups(random(1), rows, count))), make([]int, rows)
		for i := range cyclic {
			cyclic[i] = i % count
		}
		p, data := ad.Input("p", count), normals(random(2), rows)
		want := func(p []float64) []float64 {
			return table(rows, 1, func(i, _ int) float64 { return p[sorted[i]] * p[cyclic[i]] * data[i] })
		}
		requireMatches(t, normals(random(3), count), want, p.Gather(ad.Const(sorted)).Mul(p.Gather(ad.Const(cyclic))).Mul(ad.Const(data)), p)
	}
}

// TestRandomGraphs grows expressions from earlier ones, so that parts are shared.
func TestRandomGraphs(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		rows := rapid.SampledFrom([]int{2, 3, 9, 60, 700}).Draw(rt, "rows")
		r := random(rapid.Uint64().Draw(rt, "seed"))
		p, v := ad.Input("p", 4), ad.Input("v", rows)
		index := ad.Const(groups(r, rows, 4))
		pool := []expr{
			p.At(0), p.At(1), num(-1), num(0), num(1), num(2.5), v, ad.Const(normals(r, rows)), ad.Const(groups(r, rows, 2)),
			v.Gather(ad.Const(r.Perm(rows))), p.Gather(index), p.Exp().Gather(index), ad.ConstMatrix(randomMatrix(r, rows, 4)).MatMul(p),
		}
		pick := func() expr { return pool[len(pool)-1-r.IntN(1+r.IntN(len(pool)))] }
		tame := func(x expr) expr { return x.Tanh().Scale(2) }
		operations := []func(a, b expr) expr{
			expr.Add, expr.Add, expr.Sub, expr.Sub, expr.LogAddExp,
			func(a, _ expr) expr { return a.Mul(pool[r.IntN(13)]) },
			func(a, b expr) expr { return a.Mul(tame(b)) },
			func(a, b expr) expr { return a.Div(tame(b).Exp()) },
			func(a, b expr) expr { return a.Div(b.Square().Shift(1).Sqrt()) },
			func(a, b expr) expr { return a.Sub(b).Square().Mean().Log1p() },
			func(a, b expr) expr { return tame(a).Exp().Mul(tame(b).Sigmoid()).Log() },
			func(a, b expr) expr { return ad.Where(pool[8], a, b) },
			func(a, b expr) expr { return ad.Where(v.Greater(num(0)), v.Sqrt().Mul(tame(a)), b) },
			func(a, b expr) expr { return pool[8].MulOrZero(a).Add(b.Mean()) },
			func(a, _ expr) expr { return a.Softplus() },
			func(a, _ expr) expr { return a.Sigmoid() },
			func(a, _ expr) expr { return a.Neg() },
			func(a, _ expr) expr { return a.Expand(v).At(r.IntN(rows)) },
			func(a, _ expr) expr { return a.Expand(v).CumSum().Div(v.Count()) },
			func(a, _ expr) expr { return a.Expand(v).LogSumExp() },
			func(a, _ expr) expr { return a.Expand(v).Gather(ad.Const(groups(r, rows, rows))) },
			func(a, b expr) expr { return ad.Concat(a.Expand(v).Slice(1, ad.End), b.Mean()) },
		}
		for range rapid.IntRange(1, 25).Draw(rt, "size") {
			pool = append(pool, operations[r.IntN(len(operations))](pick(), pick()))
		}
		requireSameAsNaive(rt, r, pool[len(pool)-1].Mean().Add(pick().Square().Mean()), p, v)
	})
}
