package formula

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Questions answers what a fitted regression says about its response: predictions, averages
// and effects. It is safe for concurrent use.
type Questions struct {
	design  *Design
	draws   trace.Draws
	fitted  func() (*Regression, error)
	columns []savedColumn

	mutex  sync.Mutex
	joined map[string]*predict.Fit // by the group terms that are left out
}

// Ask joins a fit to its draws: a trace, or the store that it came from.
func (f *Fit) Ask(draws trace.Draws) *Questions {
	q := &Questions{draws: draws, fitted: sync.OnceValues(f.Regression), joined: map[string]*predict.Fit{}}
	if f != nil {
		q.design, q.columns = f.Design, f.columns
	}
	return q
}

// Query adjusts a question. The zero value is a good default.
type Query struct {
	// Rows are those to predict or to average over. Nil means the fitted ones.
	Rows *table.Table
	// DropMissing leaves out rows with a missing value in a column that is used.
	DropMissing bool
	// At sets columns in every row, to values written as in a file. Several values give an answer for each.
	At map[string][]string
	// By gives an average for each combination of these columns' values.
	By []string
	// Weights names a column that weights the rows of an average, such as the counts of a census.
	Weights string
	// WithoutGroups takes all group effects as 0, so that their columns are not needed.
	WithoutGroups bool
	// AsWritten answers about the left of the formula, such as log(y), and not about y.
	AsWritten bool
	// Mass is the share of the draws in an interval. Zero means [diagnostics.HDIMass].
	Mass float64
	// KeepDraws keeps the draws of each estimate. Without it memory does not grow with rows × draws.
	KeepDraws bool
	predict.Options
}

// Answer holds the estimates that a question asked for.
type Answer struct {
	// Of is the quantity, such as "y", "log(y)" or "hits per trial".
	Of string
	// Untransformed is what Of would be without [Query.AsWritten].
	Untransformed string
	// NoMean says that the quantity has none, so that its median stands for the expected value.
	NoMean bool
	// Rows has those that were predicted, or the labels of [Query.By]. It is nil for one average.
	// Columns are the ones that the answer depends on.
	Rows    *table.Table
	Columns []*table.Column
	// RowsUsed counts the rows that were predicted, or averaged over.
	RowsUsed int
	// Held gives the value of each input that conditional effects do not vary, as in "z = 1.3".
	Held      []string
	Estimates []Estimate
	// Chains has the number of draws in use from each chain.
	Chains []int
	// Warnings are sentences for the user, as about a group that the fit has not seen.
	Warnings []string
}

// Estimate is the posterior of an expected value, or of a change in one. Intervals are highest-density.
type Estimate struct {
	// Row counts in [Answer.Rows].
	Row int
	// Predictor and Contrast name a marginal effect, as "season" and "winter vs summer", or "price" and "slope".
	Predictor, Contrast string
	// Category is the level whose probability this is, if the response is ordinal or categorical.
	Category string

	Mean, Median, SD, Low, High float64
	// Probability is that of a value above 0.
	Probability float64
	// NewSD, NewLow and NewHigh are those of a new observation. They are NaN for categories, averages and marginal effects.
	NewSD, NewLow, NewHigh float64
	// Draws and NewDraws go chain after chain. They are nil without [Query.KeepDraws].
	Draws, NewDraws []float64
}

// Predict answers for each row. A binomial response is predicted as a count.
func (q *Questions) Predict(ctx context.Context, query Query) (*Answer, error) {
	if len(query.By) > 0 || query.Weights != "" {
		return nil, errors.New("only an average is weighted or taken by a column")
	}
	in, err := q.inquire(query, reduction{dropsGroup: query.dropsGroup})
	if err != nil {
		return nil, err
	}
	return in.eachRow(ctx)
}

// Average gives the mean expected value of the rows. With [Query.Weights] on a table of a population's
// cells, that is poststratification. A binomial response is averaged per trial.
func (q *Questions) Average(ctx context.Context, query Query) (*Answer, error) {
	in, err := q.inquire(query, reduction{dropsGroup: query.dropsGroup, perTrial: true})
	if err != nil {
		return nil, err
	}
	averages, err := in.averages()
	if err != nil {
		return nil, err
	}
	in.answer.Estimates, err = in.estimate(ctx, in.rows, averages)
	if err != nil {
		return nil, err
	}
	in.answer.warnOfTails(in.mass())
	return in.answer, nil
}

func (a *Answer) warnOfTails(mass float64) {
	// For a normal the width is at least 2.5·mass·sd.
	isWild := func(e Estimate) bool { return e.High > e.Low && e.SD > 4*(e.High-e.Low)/mass }
	if slices.ContainsFunc(a.Estimates, isWild) {
		a.Warnings = append(a.Warnings, "A few extreme draws decide some of the means and sds, so read the medians and intervals.")
	}
}

// Responses returns the fitted responses on the scale of [Questions.Conditional], to plot beside it.
func (q *Questions) Responses(query Query) ([]float64, error) {
	in, err := q.inquire(Query{AsWritten: query.AsWritten, Options: predict.Options{Draws: 1}}, reduction{dropsGroup: everyGroup, perTrial: true})
	if err != nil {
		return nil, err
	}
	f, r, err := q.design.read(frame{Table: in.rows, memory: &q.design.stored.memory}, true, false)
	if err != nil {
		return nil, err
	}
	if in.scale.of != q.design.formula.response {
		r.responses, err = f.numbers(in.scale.of)
	}
	responses := make([]float64, len(r.responses))
	for row, y := range r.responses {
		responses[row] = y
		if r.trials != nil {
			responses[row] /= r.trials[row]
		}
	}
	return responses, err
}

func (query Query) dropsGroup(groupTerm) bool { return query.WithoutGroups }

func everyGroup(groupTerm) bool { return true }

func (query Query) mass() float64 { return cmp.Or(query.Mass, diagnostics.HDIMass) }

func (q *Questions) check(query Query) error {
	if q == nil || q.design.isEmpty() {
		return errNoFit
	}
	if query.Draws < 0 {
		return fmt.Errorf("%d draws are asked for; the number must not be negative", query.Draws)
	}
	if mass := query.mass(); !(mass > 0 && mass < 1) {
		return fmt.Errorf("an interval cannot hold %v of the draws; give a share between 0 and 1, such as 0.9", mass)
	}
	return nil
}
