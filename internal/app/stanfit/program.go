package stanfit

import (
	"encoding/json"
	"sync"

	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/stan"
)

// A Program is plain text, so that it can go to a store or to another process. It is parsed
// only when a model is wanted, so a fit can be read whatever its program. It is safe for concurrent use.
type Program struct {
	Name string `json:"name"`
	// Files is the JSON of a [stan.Program].
	Files json.RawMessage `json:"files"`

	once      sync.Once
	parsed    stan.Program
	dataNames []string
	err       error
}

// ProgramOf returns the text of a program, without its options. It returns nil if that is nil or empty.
func ProgramOf(p *stan.Program) *Program {
	files, err := json.Marshal(p)
	if p == nil || err != nil {
		return nil
	}
	return &Program{Name: p.Name(), Files: files}
}

func (p *Program) parse() error {
	p.once.Do(func() {
		if p.err = p.parsed.UnmarshalJSON(p.Files); p.err != nil {
			return
		}
		tree, err := syntax.Parse(p.Name, p.parsed.Source(), nil)
		if err != nil {
			p.err = err
			return
		}
		for _, d := range tree.Declarations(syntax.Data) {
			p.dataNames = append(p.dataNames, d.Variable.Name)
		}
	})
	return p.err
}

func (p *Program) model(data map[string]any, options ...stan.Option) (*model.Model, error) {
	if err := p.parse(); err != nil {
		return nil, err
	}
	return p.parsed.Model(data, options...)
}

// declared returns the variables that the program reads.
func (p *Program) declared(data map[string]any) (map[string]any, error) {
	err := p.parse()
	kept := map[string]any{}
	for _, name := range p.dataNames {
		if given := data[name]; given != nil {
			kept[name] = given
		}
	}
	return kept, err
}
