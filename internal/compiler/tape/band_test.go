package tape_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/tape"
)

func TestProductsSkipMarginsOfZeros(t *testing.T) {
	for name, c := range map[string]struct {
		rows, cols int
		filled     func(i, j int) bool
		banded     bool
	}{
		"upper triangle":   {203, 201, func(i, j int) bool { return j >= i }, true},
		"lower triangle":   {1100, 1100, func(i, j int) bool { return j <= i }, true},
		"narrow band":      {3001, 60, func(i, j int) bool { return j >= i/53 && j < i/53+4 }, true},
		"blocks and a gap": {700, 150, func(i, j int) bool { return i/200 == j/50 }, true},
		"one tile":         {9, 120, func(_, j int) bool { return j > 70 }, true},
		"scattered":        {300, 100, func(i, j int) bool { return (i+j)%7 == 0 }, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 0))
			transposed, x := mat.NewDense(c.cols, c.rows, nil), mat.NewVecDense(c.cols, nil)
			for j := range c.cols {
				x.SetVec(j, r.NormFloat64())
				for i := range c.rows {
					if c.filled(i, j) {
						transposed.Set(j, i, r.NormFloat64())
					}
				}
			}
			var product, want mat.VecDense
			product.MulVec(transposed.T(), x)
			want.MulVec(transposed, &product)

			g := graph.New()
			matrix := g.Const(transposed.RawMatrix().Data)
			program, err := tape.Compile(g, g.MatTVec(matrix, g.MatVec(matrix, g.Input(0, c.cols), c.rows), c.cols), c.cols)
			require.NoError(t, err)
			assert.Equal(t, c.banded, strings.Contains(program.String(), "banded"))
			assert.Equal(t, c.banded, program.Cost() < 0.07*float64(c.rows*c.cols))
			e := program.NewEvaluator()
			copy(e.Inputs, x.RawVector().Data)
			e.Run()
			e.Run()
			assert.InDeltaSlice(t, want.RawVector().Data, e.Result, 1e-13*want.Norm(2))
		})
	}
}
