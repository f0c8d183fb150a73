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
	// A link follows in brackets, as in "bernoulli(probit)".
	Family string
	// Priors replace defaults. Each is like "sigma=HalfNormal(1)", and names a
	// parameter, a term, "b" for all slopes, or "sd" or "cor" for those of all group terms.
	Priors []string
	// Subset is a condition such as `year >= 2020 & site != "pilot"`. Only rows that meet it are fitted.
	Subset string `json:",omitempty"`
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
	// Table holds the rows in use, and Dropped counts those left out for a missing value.
	Table   *table.Table
	Dropped int
	// Warnings are sentences for the user. From [Build] they name group slopes that
	// need centring, and otherwise groups that the design has not seen.
	Warnings []string

	// excluded counts the rows outside the subset.
	excluded int
}

// Build turns a formula such as "y ~ x + (1 | store)" into a model of a table. A
// mistake at one place in the formula or in a prior is an [*Error].
func Build(t *table.Table, formula string, options Options) (*Regression, error) {
	d := &Design{stored: storedDesign{Version: storedVersion, Formula: formula, Family: options.Family, memory: newMemory()}}
	d.stored.Subset = options.Subset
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
	for _, n := range d.formula.columns() {
		if _, err := n.column(t); err != nil {
			return nil, err
		}
	}
	f, r, err := d.read(frame{Table: t, memory: &d.stored.memory, learning: true}, true, options.DropMissing)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(given, func(p givenPrior) bool { return p.horseshoe != nil }) {
		d.stored.Rows = r.count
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
	return d.regression(f, r)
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
// levels, scales, subset and priors. On the first table it is the first model again.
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
	f, r, err := d.read(frame{Table: t, memory: &d.stored.memory}, observed, dropMissing)
	if err != nil {
		return nil, err
	}
	return d.regression(f, r)
}

// rows returns the numbers of a regression that has responses.
func (r *Regression) rows() (rows, error) {
	_, numbers, err := r.Design.read(frame{Table: r.Table, memory: &r.Design.stored.memory}, true, false)
	return numbers, err
}

// read evaluates the formula on the rows of a frame that are in use, which it also returns.
func (d *Design) read(f frame, observed, dropMissing bool) (_ frame, r rows, err error) {
	if observed && d.subset != nil {
		if f, err = f.subset(d.subset, dropMissing); err != nil {
			return f, r, err
		}
	}
	if f, err = f.complete(d.needed(f.Table, observed), dropMissing); err != nil {
		return f, r, err
	}
	if r, err = d.predictors(f, observed); err == nil && observed {
		err = d.readResponses(f, &r)
	}
	return f, r, err
}

// needed returns the columns in which every row must have a value.
func (d *Design) needed(t *table.Table, observed bool) []*node {
	f := d.formula
	var nodes []*node
	if observed {
		nodes = present(f.response, f.failures, f.weights, f.censoring)
	}
	nodes = slices.Concat(nodes, f.variables(), present(f.lower, f.upper))
	for _, l := range f.linears() {
		nodes = append(nodes, l.offsets...)
	}
	for _, s := range f.trialCounts() {
		nodes = append(nodes, s.node)
	}
	if f.se != nil && (observed || hasColumns(t, f.se)) {
		nodes = append(nodes, f.se)
	}
	return columnsIn(nodes...)
}

func (d *Design) regression(f frame, r rows) (*Regression, error) {
	m, data, err := d.model(r)
	if err != nil {
		return nil, err
	}
	warnings := d.unseenGroups(r)
	if f.learning {
		warnings = r.distantSlopes()
		for _, other := range r.others {
			warnings = append(warnings, other.distantSlopes()...)
		}
	}
	return &Regression{Design: d, Model: m, Data: data, Table: f.Table, Dropped: f.dropped, Warnings: warnings, excluded: f.excluded}, nil
}
