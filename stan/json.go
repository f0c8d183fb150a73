package stan

import (
	"encoding/json"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/stan/check"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
)

// programJSON keeps the files apart, since messages and the names of terms have their lines.
type programJSON struct {
	syntax.File
	Included map[string]syntax.File `json:"included,omitempty"`
}

// MarshalJSON writes the program and the files that it includes, but none of its options.
func (p *Program) MarshalJSON() ([]byte, error) {
	if p.tree == nil {
		return nil, errNoProgram
	}
	return json.Marshal(programJSON{p.main, p.tree.Included})
}

// UnmarshalJSON checks a program that [Program.MarshalJSON] wrote. It reads no file.
func (p *Program) UnmarshalJSON(text []byte) error {
	var files programJSON
	if err := json.Unmarshal(text, &files); err != nil {
		return failure.In("stan", err)
	}
	tree, err := syntax.ParseAgain(files.Path, files.Text, files.Included)
	if err == nil {
		err = check.Program(tree)
	}
	if err != nil {
		return failure.In("stan", err)
	}
	*p = Program{main: files.File, tree: tree}
	return nil
}

var errNoProgram = failure.Errorf("stan", "the program is empty; make one with Load or Parse")
