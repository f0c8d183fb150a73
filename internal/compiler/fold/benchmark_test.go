package fold_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/fold"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	_ "github.com/kurumi-mcmc/kurumi/internal/compiler/graph/checked"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/tape"
)

func normals(r *rand.Rand, count int) []float64 {
	values := graph.Buffer(count)
	for i := range values {
		values[i] = r.NormFloat64()
	}
	return values
}

// The time of "compile" should grow as rows·cols², and that of "gradient" as cols².
func BenchmarkRegression(b *testing.B) {
	for _, size := range [][2]int{{300, 100}, {750, 250}, {1500, 500}, {6000, 500}, {3000, 1000}} {
		rows, cols := size[0], size[1]
		r := rand.New(rand.NewPCG(1, 0))
		design, y := normals(r, rows*cols), normals(r, rows)
		compile := func() *tape.Program {
			g := graph.New()
			x := g.Input(0, cols)
			residual := g.Sub(g.Const(y), g.MatVec(g.Const(design), x, rows))
			value := fold.Data(g, g.Dot(residual, residual))
			program, err := tape.Compile(g, g.Concat(g.Gradient(value, x), value), cols)
			require.NoError(b, err)
			return program
		}
		b.Run(fmt.Sprintf("%dx%d/compile", rows, cols), func(b *testing.B) {
			for b.Loop() {
				compile()
			}
		})
		b.Run(fmt.Sprintf("%dx%d/gradient", rows, cols), func(b *testing.B) {
			e := compile().NewEvaluator()
			for b.Loop() {
				e.Run()
			}
		})
	}
}
