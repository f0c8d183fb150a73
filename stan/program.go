package stan

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/stan/check"
	"github.com/kurumi-mcmc/kurumi/internal/stan/posterior"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/model"
)

// Program is a checked Stan program. It is safe for concurrent use.
type Program struct {
	main     syntax.File
	tree     *syntax.Program
	settings settings
}

// Error is a mistake in a program or its data, with the place in the source that it concerns.
type Error = syntax.Error

// An Option is for [Load] and [Parse], whose program keeps it, or for [Program.Model].
type Option func(*settings)

type settings struct {
	folders []string
	posterior.Options
}

func (s settings) with(options []Option) settings {
	for _, option := range options {
		if option != nil {
			option(&s)
		}
	}
	return s
}

// Include lets #include read from folders, in this order. It reads from nowhere else.
func Include(folders ...string) Option {
	return func(s *settings) { s.folders = slices.Concat(s.folders, folders) }
}

// Seed sets the seed of the random draws in transformed data, which is otherwise 0.
// Those of generated quantities follow from the sampler's seed.
func Seed(seed uint64) Option { return func(s *settings) { s.Seed = seed } }

// Print sends the lines of print statements to w, one at a time. Without it they do nothing.
func Print(w io.Writer) Option {
	if w != nil {
		w = &lockedWriter{to: w}
	}
	return func(s *settings) { s.Print = w }
}

type lockedWriter struct {
	lock sync.Mutex
	to   io.Writer
}

func (w *lockedWriter) Write(line []byte) (int, error) {
	w.lock.Lock()
	defer w.lock.Unlock()
	return w.to.Write(line)
}

// Load reads and checks a program. An #include looks first in the program's own folder.
func Load(path string, options ...Option) (*Program, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, failure.In("stan", err)
	}
	return Parse(path, string(source), append([]Option{Include(filepath.Dir(path))}, options...)...)
}

// Parse checks a program. The name is for messages.
func Parse(name, source string, options ...Option) (*Program, error) {
	p := &Program{main: syntax.File{Path: name, Text: source}, settings: settings{}.with(options)}
	var err error
	if p.tree, err = syntax.Parse(name, source, p.settings.folders); err == nil {
		err = check.Program(p.tree)
	}
	if err != nil {
		return nil, failure.In("stan", err)
	}
	return p, nil
}

// Name returns the name or path that the program was read under.
func (p *Program) Name() string { return p.main.Path }

// Source returns the program's text, with each #include replaced by its file.
func (p *Program) Source() string { return p.tree.Text }

// Model checks and copies the data, runs the transformed data block, and returns the posterior.
//
// The data are by name, as [ReadData] gives them: numbers, slices of those to any depth, and
// gonum's vectors and matrices. Names that the program does not declare are ignored.
func (p *Program) Model(data map[string]any, options ...Option) (*model.Model, error) {
	if p == nil || p.tree == nil {
		return nil, errNoProgram
	}
	built, err := posterior.New(p.tree, data, p.settings.with(options).Options)
	if err != nil {
		return nil, failure.In("stan", err)
	}
	return built.Model, nil
}
