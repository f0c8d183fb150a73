package autodiff_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
)

func TestUpdatesLeaveEarlierVersionsAsTheyWere(t *testing.T) {
	const size = 70
	r, x := random(6), ad.Input("x", size)
	type edit struct{ version, to, source, from int }
	versions := []expr{x}
	var edits []edit
	for range 200 {
		e := edit{max(0, len(versions)-1-r.IntN(3)), r.IntN(size), r.IntN(len(versions)), r.IntN(size)}
		versions = append(versions, versions[e.version].Update(versions[e.source].At(e.from).Sin(), e.to))
		edits = append(edits, e)
	}
	requireMatches(t, normals(r, size), func(x []float64) []float64 {
		versions := [][]float64{x}
		for _, e := range edits {
			next := slices.Clone(versions[e.version])
			next[e.to] = math.Sin(versions[e.source][e.from])
			versions = append(versions, next)
		}
		return slices.Concat(versions[50], versions[199], versions[200])
	}, ad.Concat(versions[50], versions[199], versions[200]), x)
}

// filled assigns y[i] = rho·y[i−1] + shocks[i], an element at a time.
func filled(rho expr, shocks []float64) expr {
	y := num(0).Broadcast(len(shocks) + 1)
	for i, shock := range shocks {
		y = y.Update(rho.Mul(y.At(i)).Shift(shock), i+1)
	}
	return y
}

func TestALongLoopOfUpdatesIsLinearAndHasNoDepthLimit(t *testing.T) {
	const steps = ad.MaxDepth/4 + 100 // of four operations each
	rho, other, shocks := ad.Input("rho"), ad.Input("other"), normals(random(7), steps)
	var value float64
	var gradient []float64
	cost := func(steps int) float64 {
		return bytesAllocated(func() {
			y := ad.Substitution{other: rho}.Apply(filled(other, shocks[:steps]))
			program, err := ad.Compile(y.Dot(y), rho)
			assert.NoError(t, err)
			value, gradient = gradientAt(program, 0.5)
		})
	}
	short := cost(steps / 10)
	assert.Less(t, cost(steps), 13*short)

	var y, slope, total, totalSlope float64
	for _, shock := range shocks {
		slope = y + 0.5*slope
		y = 0.5*y + shock
		total += y * y
		totalSlope += 2 * y * slope
	}
	assert.InEpsilon(t, total, value, 1e-10)
	assert.InEpsilon(t, totalSlope, gradient[0], 1e-10)
}

func BenchmarkCompile100000Updates(b *testing.B) {
	graph.Checking = false // as in a user's program
	defer func() { graph.Checking = true }()
	rho, shocks := ad.Input("rho"), normals(random(7), 100_000)
	run := func(name string, fill func(rho expr, shocks []float64) expr) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				y := fill(rho, shocks)
				program, err := ad.Compile(y.Dot(y), rho)
				assert.NoError(b, err)
				gradientAt(program, 0.5)
			}
		})
	}
	run("chained", filled)
	run("independent", func(rho expr, shocks []float64) expr {
		y := num(0).Broadcast(len(shocks))
		for i, shock := range shocks {
			y = y.Update(rho.Scale(shock).Sin(), i)
		}
		return y
	})
}

// Both spellings set y[t] = rho·y[t−1] + shock[t].
var assignments = map[string]func(y, value expr, t int) expr{
	"Update": func(y, value expr, t int) expr { return y.Update(value, t) },
	"Concat": func(y, value expr, t int) expr { return ad.Concat(y.Slice(0, t), value, y.Slice(t+1, ad.End)) },
}

func assigned(assign func(y, value expr, t int) expr, rho expr, shocks []float64) expr {
	y := ad.Const(shocks)
	for t := 1; t < len(shocks); t++ {
		y = assign(y, y.At(t-1).Mul(rho).Shift(shocks[t]), t)
	}
	return y
}

func TestAssigningByConcatIsAnUpdate(t *testing.T) {
	rho, shocks := ad.Input("rho"), normals(random(7), 40)
	var y, slope, total, totalSlope float64
	for _, shock := range shocks {
		y, slope = 0.5*y+shock, y+0.5*slope
		total, totalSlope = total+y, totalSlope+slope
	}
	program := compile(t, assigned(assignments["Concat"], rho, shocks).Sum(), rho)
	value, gradient := gradientAt(program, 0.5)
	assert.InDeltaSlice(t, []float64{total, totalSlope}, []float64{value, gradient[0]}, 1e-12)
	assert.Equal(t, compile(t, assigned(assignments["Update"], rho, shocks).Sum(), rho).String(), program.String())
}

func BenchmarkAssign8000Elements(b *testing.B) {
	graph.Checking = false // as in a user's program
	defer func() { graph.Checking = true }()
	rho, shocks := ad.Input("rho"), normals(random(7), 8000)
	for name, assign := range assignments {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				y := assigned(assign, rho, shocks)
				_, err := ad.Compile(y.Dot(y), rho)
				assert.NoError(b, err)
			}
		})
	}
}
