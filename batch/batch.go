package batch

import (
	"context"
	"iter"

	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/internal/app/jobs"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/stan"
	"github.com/kurumi-mcmc/kurumi/table"
)

// Run fits a model to each data set, and keeps the results in a folder. It goes through
// the data sets once, before the first fit, and memory holds only those being fitted.
//
// The results are in the order of their keys. A bad data set fails only its own fit;
// the error then matches [ErrFailed], as it does if any fit's draws are unreliable.
// After a cancel or a failure of the system, some results match [ErrUnfinished].
//
// The same call again skips the fits that are finished, goes on with the rest, and
// tries again those that have no summary.
func Run(ctx context.Context, m Model, sets iter.Seq2[string, Data], dir string, options Options) ([]Result, error) {
	return jobs.Run(ctx, m, sets, dir, options)
}

// Read returns all the results that a batch's folder has so far, from any run, in the
// order of their keys. Its error matches [ErrFailed] if one of them has an error.
func Read(dir string) ([]Result, error) { return jobs.Read(dir) }

// A Model says how a data set becomes a model to fit.
type Model = jobs.Model

// Rebind gives each data set's Values to m, as [model.Model.With] does. What a
// data set does not name keeps the values that it has in m.
func Rebind(m *model.Model) Model { return jobs.Rebind(m) }

// Func builds each data set's model with a function. It is called from several
// goroutines at once, and must give the same model whenever it gets the same data.
func Func(build func(Data) (*model.Model, error)) Model { return jobs.Func(build) }

// Formula fits a formula to each data set's Table. Each fit takes its levels and
// default priors from its own rows, and its store serves the kurumi command.
func Formula(text string, options formula.Options) Model { return jobs.Formula(text, options) }

// Stan fits a Stan program to each data set's Values. Each fit's seed also fixes the draws of
// its transformed data, print statements are silent, and its store serves the kurumi command.
func Stan(program *stan.Program) Model { return jobs.Stan(program) }

// Data is one data set: Values by name, of the types that [model.Set] takes or
// that [stan.ReadData] gives, or else a Table.
type Data = jobs.Data

// Files reads a data set from each file of CmdStan's JSON. A key is the file's name without .json
// or .data.json, or its path if two have one name. A file that cannot be read fails only its own fit.
func Files(paths ...string) iter.Seq2[string, Data] { return jobs.Files(paths...) }

// By splits a table into a data set for each label of a column, or each
// combination of labels of several. A key is the labels, joined by commas. The
// data sets have the other columns, and their rows keep their line numbers.
func By(t *table.Table, columns ...string) (iter.Seq2[string, Data], error) {
	return jobs.By(t, columns...)
}

// Options adjust a batch. The zero value is a good default.
//
//   - Sampler has the mcmc.Options of every fit, and the batch's seed.
//   - SummariesOnly keeps no draws, which makes small fits much faster.
//   - Overwrite replaces the fits whose model, data or options have changed.
//   - LongFit is the time past which a fit has checkpoints, and its chains run side by side.
//   - Progress is called with a [Progress] as results are stored.
type Options = jobs.Options

// Progress counts a batch's fits: the Total, those Done, and of those the Skipped and the Failed.
type Progress = jobs.Progress

// Result is the outcome of one data set's fit: its Key, Seed, Summary and Err, the path of
// its Store if draws were kept, and for a [Formula] its Design and RowsUsed.
type Result = jobs.Result

var (
	// ErrFailed marks a batch that is over, in which some results have an error.
	ErrFailed = jobs.ErrFailed
	// ErrUnfinished is the error of a fit that the batch did not get to the end of.
	ErrUnfinished = jobs.ErrUnfinished
)
