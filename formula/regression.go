package formula

import (
	"errors"
	"slices"

	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/table"
)

// Options adjust a regression. The zero value is a good default.
type Options struct {
	// Family is one of [Families]. Empty means gaussian, or binomial if the formula has trials.
	Family string
	// Priors replace defaults. Each is like "sigma=HalfNormal(1)", and names a
	// parameter, a term, or "sd" or "cor" for those of all group terms.
	Priors []string
	// DropMissing leaves out rows with a missing value in a column that the formula
	// uses. Without it such a row is an error that matches [table.ErrMissing].
	DropMissing bool
}

// Regression is a design on the rows of one table.
type Regression struct {
	Design *Design
	// Model is ready to fit. Its one observation is named by [Design.Response].
	Model *model.Model
	// Data is nil, except from [Design.ForPrediction].
	Data []model.Binding
	// Table holds the rows in use, and Dropped counts those left out.
	Table   *table.Table
	Dropped int
	// Warnings are sentences for the user. From [Build] they name group slopes that
	// need centring, and otherwise groups that the design has not seen.
	Warnings []string
}

// Build turns a formula such as "y ~ x + (1 | store)" into a model of a table. A
// mistake at one place in the formula or in a prior is an [*Error].
func Build(t *table.Table, formula string, options Options) (*Regression, error) {
	d := &Design{stored: storedDesign{Version: storedVersion, Formula: formula, Family: options.Family, memory: newMemory()}}
	err := d.interpret(func(left, right *node) []string {
		d.stored.Dot = otherColumns(t, left, right)
		return d.stored.Dot
	})
	if err != nil {
		return nil, err
	}
	given := make([]givenPrior, len(options.Priors))
	for i, text := range options.Priors {
		if given[i], err = parsePrior(text); err != nil {
			return nil, err
		}
	}
	for _, n := range columnsIn(d.formula.tree) { // even those that are only subtracted
		if _, err := n.column(t); err != nil {
			return nil, err
		}
	}
	f, r, err := d.read(frame{t, &d.stored.memory, true}, true, options.DropMissing)
	if err != nil {
		return nil, err
	}
	slots, err := d.slots(r, given)
	if err != nil {
		return nil, err
	}
	if len(slots) == 0 {
		return nil, errors.New("the formula leaves nothing to estimate")
	}
	if d.stored.Priors, err = assign(slots, given); err != nil {
		return nil, err
	}
	return d.regression(t, f, r)
}

// otherColumns returns the columns that left does not use, spelled as right does if it names them.
func otherColumns(t *table.Table, left, right *node) []string {
	spelling := map[*table.Column]string{}
	for _, c := range t.Columns() {
		spelling[c] = c.Name()
	}
	for _, side := range []*node{right, left} {
		for _, n := range columnsIn(side) {
			if c, err := t.Column(n.text); err == nil && side == left {
				spelling[c] = ""
			} else if err == nil {
				spelling[c] = n.text
			}
		}
	}
	var names []string
	for _, c := range t.Columns() {
		names = append(names, spelling[c])
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// Rebuild returns the model of a table that has responses, with the design's
// levels, scales and priors. On the first table it is the first model again.
func (d *Design) Rebuild(t *table.Table, dropMissing bool) (*Regression, error) {
	return d.apply(t, true, dropMissing)
}

// ForPrediction is like [Design.Rebuild] for a table that needs no response
// column. Its rows are in Data, for predict.Fit.Predict. The model has the fitted
// parameters on a stand-in row, for predict.NewFitWithoutData. A group that the
// design has not seen is a new one, but an unseen level of a factor is an error.
func (d *Design) ForPrediction(t *table.Table, dropMissing bool) (*Regression, error) {
	return d.apply(t, false, dropMissing)
}

func (d *Design) apply(t *table.Table, observed, dropMissing bool) (*Regression, error) {
	if d.isEmpty() {
		return nil, errNoDesign
	}
	f, r, err := d.read(frame{t, &d.stored.memory, false}, observed, dropMissing)
	if err != nil {
		return nil, err
	}
	return d.regression(t, f, r)
}

// read evaluates the formula on the complete rows of a frame, which it also returns.
func (d *Design) read(f frame, observed, dropMissing bool) (_ frame, r rows, err error) {
	needed := slices.Concat(d.formula.variables(), d.formula.offsets, d.formula.trialCounts())
	if observed {
		needed = slices.Insert(needed, 0, d.formula.response)
	}
	if f.Table, err = completeRows(f.Table, columnsIn(needed...), dropMissing); err != nil {
		return f, r, err
	}
	if r, err = d.predictors(f); err != nil {
		return f, r, err
	}
	if observed {
		r.responses, err = d.responses(f, r.trials)
	}
	return f, r, err
}

func (d *Design) regression(whole *table.Table, f frame, r rows) (*Regression, error) {
	m, data, err := d.model(r)
	if err != nil {
		return nil, err
	}
	warnings := d.unseenGroups(r)
	if f.learning {
		warnings = r.distantSlopes()
	}
	return &Regression{Design: d, Model: m, Data: data, Table: f.Table, Dropped: whole.Len() - f.Len(), Warnings: warnings}, nil
}
