package conform

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/stan/check"
	"github.com/kurumi-mcmc/kurumi/internal/stan/posterior"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/stan"
)

// A Case is the files of a program and its data.
type Case struct {
	Program string
	// Data may be empty.
	Data string
	// Includes are searched after the program's own folder.
	Includes []string
	// Tolerance is the largest relative difference. Zero means 1e-8, or 1e-4 if the program calls a solver.
	Tolerance float64
	// Interpret leaves every block to the interpreter.
	Interpret bool
}

func (c Case) parse() (*syntax.Program, error) {
	source, err := os.ReadFile(c.Program)
	if err != nil {
		return nil, err
	}
	return syntax.Parse(c.Program, string(source), append([]string{filepath.Dir(c.Program)}, c.Includes...))
}

// load does all the work from the files to a model.
func (c Case) load(seed uint64) (*syntax.Program, *posterior.Posterior, error) {
	tree, err := c.parse()
	if err != nil {
		return nil, nil, err
	}
	if err := check.Program(tree); err != nil {
		return nil, nil, err
	}
	var data map[string]any
	if c.Data != "" {
		data, err = stan.ReadData(c.Data)
		if err != nil {
			return nil, nil, err
		}
	}
	p, err := posterior.New(tree, data, posterior.Options{Seed: seed, Interpret: c.Interpret})
	return tree, p, err
}

// Parameters returns the names of the variables of the parameters block.
func (c Case) Parameters() ([]string, error) {
	tree, err := c.parse()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, d := range tree.Declarations(syntax.Parameters) {
		names = append(names, d.Variable.Name)
	}
	return names, nil
}

// solver matches a call of a function whose result is good only to a tolerance, which is 1e-6 for each step by default.
var solver = regexp.MustCompile(`\b(ode_(rk45|ckrk|adams|bdf|adjoint)|integrate_(ode|1d)|dae|algebra_solver|solve_(newton|powell))\w*\s*\(`)

func (c Case) tolerance(tree *syntax.Program) float64 {
	switch {
	case c.Tolerance > 0:
		return c.Tolerance
	case solver.MatchString(tree.Text):
		return 1e-4
	}
	return 1e-8
}

// Beside returns where a test program has its data, which is empty if it has none, and its answers.
func Beside(program string) (data, answers string) {
	name := strings.TrimSuffix(program, ".stan")
	if _, err := os.Stat(name + ".data.json"); err == nil {
		data = name + ".data.json"
	}
	return data, name + ".cmdstan.json"
}
