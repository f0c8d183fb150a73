package jobs

import (
	"errors"
	"maps"
	"slices"

	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/model"
)

// A Model says how a data set becomes a model to fit.
type Model struct {
	build   func(Data) (*model.Model, error)
	formula *formulaModel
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

// built is a model on one data set. about is set for a formula.
type built struct {
	model *model.Model
	about *formula.Fit
}

func (m Model) isZero() bool { return m.build == nil && m.formula == nil }

func (m Model) on(key string, data Data) (b built, err error) {
	defer failure.Catch(&err)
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
	return built{r.Model, about}, nil
}
