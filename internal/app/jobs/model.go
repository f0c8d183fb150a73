package jobs

import (
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/internal/app/stanfit"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/stan"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// A Model says how a data set becomes a model to fit.
type Model struct {
	build   func(Data) (*model.Model, error)
	formula *formulaModel
	program *stanfit.Program
}

// formulaModel is plain text, so that it can go with a job to any process.
type formulaModel struct {
	Text    string
	Options formula.Options
}

// Rebind is documented as [github.com/kurumi-mcmc/kurumi/batch.Rebind].
func Rebind(m *model.Model) Model {
	return Func(func(data Data) (*model.Model, error) {
		if len(data.Values) == 0 {
			return nil, errors.New("the data set has no Values; to fit a Table, use batch.Formula or batch.Func")
		}
		var bindings []model.Binding
		for _, name := range slices.Sorted(maps.Keys(data.Values)) {
			bindings = append(bindings, model.Set(name, data.Values[name]))
		}
		return m.With(bindings...), nil
	})
}

// Func is documented as [github.com/kurumi-mcmc/kurumi/batch.Func].
func Func(build func(Data) (*model.Model, error)) Model { return Model{build: build} }

// Formula is documented as [github.com/kurumi-mcmc/kurumi/batch.Formula].
func Formula(text string, options formula.Options) Model {
	return Model{formula: &formulaModel{text, options}}
}

// Stan is documented as [github.com/kurumi-mcmc/kurumi/batch.Stan].
func Stan(program *stan.Program) Model {
	return Model{program: stanfit.ProgramOf(program)}
}

// built is a model on one data set. about is set for a formula, and program for a Stan program.
type built struct {
	model   *model.Model
	about   *formula.Fit
	program *stanfit.Fit
}

// describe has a new store keep what the command needs to build the model again.
func (b built) describe(options *mcmc.StoreOptions) {
	switch {
	case b.about != nil:
		options.About = b.about
	case b.program != nil:
		options.About = b.program
	}
}

// sum is a checksum of what the store keeps, which may change while the model does not.
func (b built) sum() string {
	if b.program != nil {
		return b.program.Sum
	}
	return b.about.SumRows()
}

// storedSum returns the sum of the fit that a store keeps, which is empty for a model from Go.
func storedSum(s *store.Store) (string, error) {
	if program, err := stanfit.Of(s); err == nil {
		return program.Sum, nil
	}
	about, err := formula.FitOf(s)
	if errors.Is(err, formula.ErrNoFormula) {
		return "", nil
	}
	return about.SumRows(), err
}

func (m Model) isZero() bool { return m.build == nil && m.formula == nil && m.program == nil }

func (m Model) on(key string, data Data, seed uint64) (b built, err error) {
	defer failure.Catch(&err)
	if m.program != nil {
		return m.stanOn(key, data, seed)
	}
	if m.formula == nil {
		if b.model, err = m.build(data); err != nil {
			return b, err
		}
		return b, b.model.Err()
	}
	if data.Table == nil {
		return b, errors.New("the data set has no Table for the formula")
	}
	r, err := formula.Build(data.Table, m.formula.Text, m.formula.Options)
	if err != nil {
		return b, err
	}
	about := r.Describe(key)
	about.SumRows() // for the store to keep
	return built{model: r.Model, about: about}, nil
}

func (m Model) stanOn(key string, data Data, seed uint64) (b built, err error) {
	if data.Table != nil && len(data.Values) == 0 {
		return b, errors.New("the data set has no Values for the Stan program; to fit a Table, use batch.Func")
	}
	b.program, err = stanfit.New(m.program, key, data.Values, seed)
	if err == nil {
		b.model, err = b.program.Model(io.Discard)
	}
	return b, err
}
