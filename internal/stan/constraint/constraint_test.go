package constraint

import (
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

var inf = math.Inf(1)

func eval(t *testing.T, x Expr) []float64 {
	t.Helper()
	values, err := x.Eval()
	require.NoError(t, err)
	return values
}

// structured are the last declarations of testdata/kinds.stan.
var structured = []Constraint{
	{Kind: syntax.Ordered, Shape: []int{2, 3}},
	{Kind: syntax.PositiveOrdered, Shape: []int{2, 3}},
	{Kind: syntax.Simplex, Shape: []int{2, 4}},
	{Kind: syntax.UnitVector, Shape: []int{2, 3}},
	{Kind: syntax.SumToZeroVector, Shape: []int{2, 4}},
	{Kind: syntax.SumToZeroMatrix, Shape: []int{2, 3, 4}},
	{Kind: syntax.CholeskyFactorCorr, Shape: []int{2, 4, 4}},
	{Kind: syntax.CholeskyFactorCov, Shape: []int{2, 4, 3}},
	{Kind: syntax.CorrMatrix, Shape: []int{2, 4, 4}},
	{Kind: syntax.CovMatrix, Shape: []int{2, 3, 3}},
	{Kind: syntax.ColumnStochasticMatrix, Shape: []int{2, 3, 4}},
	{Kind: syntax.RowStochasticMatrix, Shape: []int{2, 3, 4}},
}

func recorded(t *testing.T) (rows [][]float64) {
	f, err := os.Open("testdata/kinds.csv")
	require.NoError(t, err)
	defer f.Close()
	reader := csv.NewReader(f)
	reader.FieldsPerRecord = -1
	lines, err := reader.ReadAll()
	require.NoError(t, err)
	for _, line := range lines {
		row := make([]float64, len(line))
		for i, text := range line {
			row[i], err = strconv.ParseFloat(text, 64)
			require.NoError(t, err)
		}
		rows = append(rows, row)
	}
	return rows
}

func TestTransformsMatchCmdStan(t *testing.T) {
	rows := recorded(t)
	require.Len(t, rows, 6)
	for point := range slices.Chunk(rows, 2) {
		free, want, total := point[0][1:], point[1][1:], 0.0
		check := func(c Constraint) Expr {
			own := free[:c.FreeSize()]
			value, logJacobian := c.Constrain(autodiff.Const(own))
			cells := eval(t, value)
			assert.InDeltaSlice(t, want[:len(cells)], eval(t, value.Transpose()), 1e-12, "%v", c.Kind)
			assert.Equal(t, []float64{1}, eval(t, c.Holds(value)), "%v", c.Kind)
			require.NoError(t, c.Violation("x", cells))
			if c.Kind != syntax.UnitVector {
				assert.InDeltaSlice(t, own, eval(t, c.Unconstrain(value)), 1e-9, "%v", c.Kind)
			}
			free, want = free[len(own):], want[len(cells):]
			total += eval(t, logJacobian)[0]
			return value
		}
		low := check(Constraint{Lower: autodiff.Const(-1)})
		high := check(Constraint{Upper: low})
		check(Constraint{Shape: []int{3}, Lower: autodiff.Const([]float64{0, -inf, -2}), Upper: autodiff.Const([]float64{inf, 3, 5})})
		check(Constraint{Shape: []int{2, 2, 3}, Matrix: true, Lower: high, Upper: low})
		check(Constraint{Shape: []int{2}, Offset: high, Multiplier: autodiff.Const([]float64{2, 3})})
		for _, c := range structured {
			check(c)
		}
		assert.Empty(t, want)
		assert.InDelta(t, point[0][0], total, 1e-10)
	}
}

// A site has coordinates of its own. Between two points its log density must change as
// Stan's does, with the Jacobian of the map from the one set of coordinates to the other.
func TestAFlatSiteHasStansMeasure(t *testing.T) {
	for _, c := range structured {
		if c.Kind == syntax.UnitVector { // Its coordinates are not a function of its value.
			continue
		}
		t.Run(string(c.Kind), func(t *testing.T) {
			m := model.New()
			c.Declare(m, "x", nil)
			p, err := target.Of(m, target.Plain)
			require.NoError(t, err)
			require.Equal(t, c.FreeSize(), p.Dim())
			value := autodiff.Input("value", c.Shape...)
			free := c.Unconstrain(value)
			_, logJacobian := c.Constrain(free)
			program, err := autodiff.CompileValues([]Expr{logJacobian, free}, value)
			require.NoError(t, err)
			e, inStan, random := p.NewEvaluator(), program.NewEvaluator(), stream.New(1, 0)
			var gaps []float64
			for range 2 {
				point, jacobian := make([]float64, p.Dim()), mat.NewDense(p.Dim(), p.Dim(), nil)
				for i := range point {
					point[i] = random.Float64() - 0.5
				}
				toStan := func(y, x []float64) { copy(y, inStan.Values(e.Parameters(x))[1:]) }
				fd.Jacobian(jacobian, toStan, point, &fd.JacobianSettings{Formula: fd.Central})
				logDet, _ := mat.LogDet(jacobian)
				gaps = append(gaps, e.LogDensityGradient(point, make([]float64, p.Dim()))-inStan.Values(e.Parameters(point))[0]-logDet)
			}
			assert.InDelta(t, gaps[0], gaps[1], 1e-6)
		})
	}
}

func TestTheSmallestShapesHaveValues(t *testing.T) {
	for _, c := range structured {
		for _, shape := range [][]int{{1, 1}, {2, 1, 1}} {
			c.Shape = shape
			value, logJacobian := c.Constrain(autodiff.Const(slices.Repeat([]float64{0.5}, c.FreeSize())))
			require.NoError(t, c.Violation("x", eval(t, value)), "%s%v", c.Kind, shape)
			assert.Len(t, eval(t, logJacobian), 1)
			assert.Len(t, eval(t, c.Unconstrain(value)), c.FreeSize())
			m := model.New()
			m.Param("other", dist.Normal(0, 1))
			c.Declare(m, "x", nil)
			_, err := m.Compile()
			require.NoError(t, err, "%s%v", c.Kind, shape)
		}
	}
}

func TestPriorsBecomeSitesWhereTheyFit(t *testing.T) {
	identity := autodiff.Const([]float64{1, 1}).Diag()
	for _, c := range []struct {
		Constraint
		prior dist.Distribution
		site  string
		used  bool
	}{
		{Constraint{Lower: zero}, dist.Normal(0, 2), "HalfNormal", true},
		{Constraint{Lower: zero}, dist.Gamma(2, 1), "Gamma", true},
		{Constraint{Lower: one}, dist.Gamma(2, 1), "Bounded", true},
		{Constraint{Lower: zero, Upper: one}, dist.Poisson(1), "Uniform", false},
		{Constraint{Shape: []int{2}}, dist.MvNormal(0, identity), "MvNormal", true},
		{Constraint{Shape: []int{2}}, dist.Dirichlet(2), "Flat", false},
		{Constraint{Kind: syntax.Ordered, Shape: []int{3}}, dist.Normal(0, 1), "Ordered", true},
		{Constraint{Kind: syntax.SumToZeroVector, Shape: []int{3}}, dist.Normal(0, 1), "ZeroSumNormal", true},
		{Constraint{Kind: syntax.CovMatrix, Shape: []int{3, 2, 2}}, dist.InverseWishart(4, identity), "InverseWishart", true},
		{Constraint{Kind: syntax.CorrMatrix, Shape: []int{3, 2, 2}}, dist.LKJ(2), "LKJ", true},
		{Constraint{Kind: syntax.CorrMatrix, Shape: []int{2, 2}}, dist.Wishart(4, identity), "Flat", false},
		{Constraint{Kind: syntax.CholeskyFactorCorr, Shape: []int{3, 2, 2}}, dist.LKJCholesky(2), "LKJCholesky", true},
		{Constraint{Kind: syntax.CholeskyFactorCov, Shape: []int{2, 2}}, dist.WishartCholesky(4, identity), "WishartCholesky", true},
		{Constraint{Kind: syntax.UnitVector, Shape: []int{3}}, dist.Normal(0, 1), "Flat", false},
	} {
		m := model.New()
		_, used := c.Declare(m, "x", &c.prior)
		p, err := target.Of(m, target.Recentred)
		require.NoError(t, err, c.site)
		assert.Equal(t, c.used, used, c.site)
		assert.Equal(t, c.site, p.Priors()[0].Family)
	}
}

func TestFlatSitesStartInStansBox(t *testing.T) {
	for _, c := range append([]Constraint{{}, {Lower: one, Shape: []int{3}}}, structured...) {
		m := model.New()
		c.Declare(m, "x", nil)
		p, err := target.Of(m, target.Recentred)
		require.NoError(t, err)
		start, err := p.Start(stream.New(1, 0).Rand, p.NewEvaluator(), nil)
		require.NoError(t, err)
		assert.Less(t, max(slices.Max(start), -slices.Min(start)), 2.0)
		_, err = p.PriorStart(stream.New(1, 0).Rand, p.NewEvaluator(), nil)
		require.NoError(t, err)
	}
}

func TestViolationsNameTheElement(t *testing.T) {
	square := func(kind syntax.Constraint) Constraint { return Constraint{Kind: kind, Shape: []int{2, 2}} }
	for want, c := range map[string]struct {
		Constraint
		cells []float64
	}{
		"x[2,1] is -1, but is declared with lower=0": {Constraint{Shape: []int{2, 2}, Lower: zero}, []float64{0, 1, -1, 2}},
		"x is NaN, but is declared with upper=1":     {Constraint{Upper: one}, []float64{math.NaN()}},
		"x[2] sums to 0.75":                          {square(syntax.Simplex), []float64{0.5, 0.5, 0.5, 0.25}},
		"x[2,2] is 1, which is not above":            {square(syntax.Ordered), []float64{0, 1, 1, 1}},
		"the squares of x[1] sum to 2":               {square(syntax.UnitVector), []float64{1, 1, 0, 1}},
		"a column of x sums to 2":                    {square(syntax.SumToZeroMatrix), []float64{1, -1, 1, -1}},
		"x[1,2] is 3, above the diagonal":            {square(syntax.CholeskyFactorCov), []float64{1, 3, 0, 1}},
		"x[2,2] is 2, on the diagonal":               {square(syntax.CorrMatrix), []float64{1, 0, 0, 2}},
		"x is not positive definite":                 {square(syntax.CovMatrix), []float64{1, 2, 2, 1}},
	} {
		err := c.Violation("x", c.cells)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "%!")
		assert.Equal(t, []float64{0}, eval(t, c.Holds(autodiff.Const(c.cells).Reshape(c.Shape...))), want)
	}
}

func TestSitesAreSampled(t *testing.T) {
	m := model.New()
	direction, _ := Constraint{Kind: syntax.UnitVector, Shape: []int{3}}.Declare(m, "direction", nil)
	m.AddLogPrior("pull", direction.At(0).Scale(2))
	prior := dist.InverseWishart(13, autodiff.ConstArray([]float64{20, 5, 5, 10}, 2, 2))
	Constraint{Kind: syntax.CovMatrix, Shape: []int{2, 2, 2}}.Declare(m, "Sigma", &prior)
	correlation, _ := Constraint{Kind: syntax.CorrMatrix, Shape: []int{3, 3}}.Declare(m, "Omega", nil)
	m.Derived("square", correlation.At(2, 1).Square())
	m.AsProgram(nil)
	tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: 1, Chains: 2})
	require.NoError(t, err)
	summary := diagnostics.Summarize(tr)
	var family mctest.Family
	// The direction has a von Mises-Fisher distribution, and a flat correlation matrix is LKJ(1).
	for name, mean := range map[string]float64{"direction[1]": 1/math.Tanh(2) - 0.5, "Sigma[2,1,1]": 2, "Sigma[1,1,2]": 0.5, "square": 0.25} {
		row, err := summary.Row(name)
		require.NoError(t, err)
		family.Estimate(name, row.Mean, row.MCSEMean, mean, 0)
	}
	require.NoError(t, family.Err())
}
