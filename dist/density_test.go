package dist

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

func eval(t *testing.T, x Expr) []float64 {
	t.Helper()
	values, err := x.Eval()
	require.NoError(t, err)
	return values
}

// variables collects inputs together with the point at which to evaluate them.
type variables struct {
	inputs []Expr
	point  []float64
}

func (v *variables) add(values []float64, size ...int) Expr {
	x := autodiff.Input("x", size...)
	v.inputs, v.point = append(v.inputs, x), append(v.point, values...)
	return x
}

func (v *variables) gradient(t *testing.T, y Expr) (float64, []float64) {
	t.Helper()
	program, err := autodiff.Compile(y, v.inputs...)
	require.NoError(t, err)
	gradient := make([]float64, len(v.point))
	return program.NewEvaluator().Gradient(v.point, gradient), gradient
}

// assertClose allows a relative error of 1e-9, plus floor.
func assertClose(t *testing.T, want, got, floor float64, what string) {
	t.Helper()
	if want != got && !(math.Abs(got-want) <= 1e-9*math.Abs(want)+floor && vec.Finite(want)) {
		assert.Failf(t, "not close", "%s: want %v, got %v", what, want, got)
	}
}

// rounding is the absolute error allowed where terms of order 1 cancel.
const rounding = 1e-13

var formulas = []struct {
	name string
	of   func(Distribution, Expr) Expr
}{{"density", Distribution.LogDensity}, {"CDF", Distribution.LogCDF}, {"survival", Distribution.LogSurvival}}

// The compiler and the formulas take different paths for data and for unknowns,
// so each value is checked as a constant, as a likelihood and as a prior.
func TestValuesAndGradientsMatchTheOracle(t *testing.T) {
	eachCase(t, func(t *testing.T, c reference) {
		for _, point := range c.Points {
			data := lift(point.X).Reshape(c.shape()...)
			require.NoError(t, c.fixed().Check(data, one))
			for k, logs := range point.Logs {
				what, want := fmt.Sprint(formulas[k].name, " at ", point.X), math.Inf(-1)
				if logs[0] != nil {
					want = *logs[0]
				}
				assertClose(t, want, eval(t, formulas[k].of(c.fixed(), data))[0], rounding, what)
				for _, isData := range []bool{true, false} {
					var v variables
					p, x := constants(c.Args), data
					for i := c.Data; i < len(p); i++ {
						p[i] = v.add(c.Args[i : i+1])
					}
					d := builders[c.Name](p...)
					require.NoError(t, d.Check(data, one))
					if !isData {
						x = v.add(point.X, c.shape()...)
					}
					got, gradient := v.gradient(t, formulas[k].of(d, x))
					assertClose(t, want, got, rounding, what)
					for i, slope := range gradient {
						if wanted := logs[1+c.Data+i]; wanted != nil {
							assertClose(t, *wanted, slope, (1+math.Abs(want))*c.slopeFloor(k, v.point[i]), fmt.Sprintf("slope %d of the %s", i, what))
						}
					}
				}
			}
		}
	})
}

// slopeFloor is nothing for the density of a plain family of single numbers, whose
// gradient must keep its digits however small it is. Elsewhere it is the
// rounding of a value of 1, over a relative step of the variable.
func (c reference) slopeFloor(formula int, at float64) float64 {
	if d := c.fixed(); formula == 0 && len(d.family.parts) == 0 && d.Rank() == 0 && math.Abs(at) < 1e4 {
		return 1e-60 // the oracle's own error
	}
	if at == 0 {
		return rounding
	}
	return rounding / math.Abs(at)
}

// Rows differ in their values and their arguments. There are enough of them to
// take the vector kernels, and the expression is first built for other lengths.
func TestVectorCallEqualsScalarCalls(t *testing.T) {
	const rows = 11
	eachCase(t, func(t *testing.T, c reference) {
		if c.fixed().Rank() == 2 {
			return // a value has at most two dimensions
		}
		varying, limited := perRow[c.Name]
		if !limited {
			varying = len(c.Args)
		}
		for _, varying := range []int{0, varying} {
			var v variables
			longer, short := autodiff.Substitution{}, constants(c.Args)
			byRow := make([]Expr, len(c.Args))
			for i, arg := range c.Args {
				values, size := []float64{arg}, []int(nil)
				if i < varying {
					values, size, short[i] = slices.Repeat(values, rows), []int{rows}, short[i].Broadcast(2)
				}
				if byRow[i] = lift(values).Reshape(size...); i >= c.Data {
					for j := range values {
						values[j] *= 1 + float64(j)*1e-6
					}
					byRow[i] = v.add(values, size...)
				}
				longer[short[i]] = byRow[i]
			}
			var data []float64
			var apart []Expr
			for j := range rows {
				x, p := c.Points[j%len(c.Points)].X, slices.Clone(byRow)
				for i := range varying {
					p[i] = p[i].At(j)
				}
				data, apart = append(data, x...), append(apart, builders[c.Name](p...).LogDensity(lift(x).Reshape(c.shape()...)))
			}
			few := lift(data[:2*c.shape().Size()]).Reshape(append([]int{2}, c.shape()...)...)
			longer[few] = lift(data).Reshape(append([]int{rows}, c.shape()...)...)
			together := longer.Apply(builders[c.Name](short...).LogDensity(few))
			require.NoError(t, together.Err())
			require.Equal(t, autodiff.Shape{rows}, together.Shape())
			uneven := counting(rows).Shift(1)
			want, wantGradient := v.gradient(t, autodiff.Concat(apart...).Dot(uneven))
			got, gradient := v.gradient(t, together.Dot(uneven))
			assertClose(t, want, got, rows*rows*rounding, "value")
			for i := range gradient {
				assertClose(t, wantGradient[i], gradient[i], rows*rows*c.slopeFloor(1, v.point[i]), fmt.Sprint("slope ", i))
			}
		}
	})
}

// spoilt returns versions of an argument's elements that are outside its domain.
func spoilt(d Domain, values []float64) (all [][]float64) {
	with := func(i int, v float64) {
		all = append(all, slices.Replace(slices.Clone(values), i, i+1, v))
	}
	switch d.set() {
	case Positive:
		with(0, -0.5)
		with(0, -1.5) // Γ is positive here
		with(0, 0)
	case NonNegative:
		with(0, -0.01)
	case Probability:
		with(0, -0.01)
		with(0, 1.01)
	case simplex:
		with(0, values[0]/2)
		with(0, -0.01)
		all[1][1] += values[0] + 0.01
	case increasing:
		with(0, values[1]+0.1)
	case covariance, lowerFactor:
		with(0, -1)
		with(1, values[1]+0.1)
	}
	return all
}

func TestArgumentsOutsideTheirDomainsAreNeverFinite(t *testing.T) {
	eachCase(t, func(t *testing.T, c reference) {
		d := c.fixed()
		for i, param := range d.family.Params {
			for _, values := range spoilt(param.Domain, eval(t, d.args[i])) {
				p := d.Args()
				p[i] = lift(values).Reshape(d.args[i].Shape()...)
				assert.ErrorContains(t, d.family.New(p...).Err(), param.Name+" must")

				var v variables
				p[i] = v.add(values, d.args[i].Shape()...)
				for _, point := range c.Points {
					got, _ := v.gradient(t, d.family.New(p...).LogDensity(lift(point.X).Reshape(c.shape()...)))
					assert.False(t, vec.Finite(got), "%s = %v gives %v at %v", param.Name, values, got, point.X)
				}
			}
		}
	})
}

func TestMaskedRowsHaveNoEffect(t *testing.T) {
	eachCase(t, func(t *testing.T, c reference) {
		if c.fixed().Rank() == 2 {
			return
		}
		var v variables
		p, good := constants(c.Args), c.Points[0].X
		for i := c.Data; i < len(p); i++ {
			p[i] = v.add(c.Args[i : i+1])
		}
		d, counted := builders[c.Name](p...), lift([]float64{1, 0})
		want, wantGradient := v.gradient(t, d.LogDensity(lift(good).Reshape(c.shape()...)))
		for _, bad := range []float64{-1, math.NaN(), inf} {
			x := lift(slices.Concat(good, slices.Repeat([]float64{bad}, len(good)))).Reshape(append([]int{2}, c.shape()...)...)
			require.NoError(t, d.Check(x, alongRows(counted, x)))
			got, gradient := v.gradient(t, counted.MulOrZero(d.LogDensity(x)).Sum())
			assertClose(t, want, got, rounding, fmt.Sprint("value beside ", bad))
			for i := range gradient {
				assertClose(t, wantGradient[i], gradient[i], rounding, fmt.Sprint("slope beside ", bad))
			}
		}
	})
}
