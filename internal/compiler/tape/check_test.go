package tape

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	_ "github.com/kurumi-mcmc/kurumi/internal/compiler/graph/checked"
)

func TestCheckerFindsBrokenPrograms(t *testing.T) {
	for want, damage := range map[string]func(p *Program, loop []*task){
		"before it is complete":    func(p *Program, _ []*task) { slices.Reverse(p.blocks) },
		"holds another value":      func(_ *Program, loop []*task) { loop[1].out.slot = loop[0].out.slot },
		"writes over another":      func(_ *Program, loop []*task) { loop[2].total.slot = 0 },
		"outside the memory":       func(p *Program, _ []*task) { p.memory-- },
		"outside the scratch":      func(p *Program, _ []*task) { p.scratch = 1 },
		"39 elements in a loop of": func(_ *Program, loop []*task) { loop[0].out.length-- },
	} {
		g := graph.New()
		x := g.Input(0, 40)
		program, err := Compile(g, g.Apply(graph.Exp, g.Dot(g.Apply(graph.Sin, x), g.Apply(graph.Cos, x))), x.Len)
		require.NoError(t, err)
		damage(program, program.blocks[0].tasks)
		assert.ErrorContains(t, program.verify(), want)
	}
}
