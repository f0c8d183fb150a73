package jobs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"syscall"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/inference/identity"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// A fit is one data set of a job.
type fit struct {
	job     *Job
	packed  packedData
	key     string
	options mcmc.Options
	// These are set by build.
	built
	identity identity.Identity
}

// numbered loads one of the fits that the plan left.
func (j *Job) numbered(number int) (*fit, error) {
	if number < 0 {
		return nil, errors.New("fits are counted from 0")
	}
	offset, err := j.readPlan(planHeader+number, 1)
	if err != nil {
		return nil, err
	}
	return j.load(offset[0])
}

func (j *Job) load(offset int64) (*fit, error) {
	if j.model.isZero() {
		return nil, errNoModel
	}
	packed, err := readInput(j.file(inputFile), offset)
	f := &fit{job: j, packed: packed, key: packed.Key, options: j.options.Sampler}
	f.options.Seed, f.options.Workers = seedOf(f.options.Seed, f.key), 1
	f.options.Store.OmitData = f.options.Store.OmitData || j.options.SummariesOnly
	return f, err
}

var errNoModel = errors.New("there is no model; make one with batch.Rebind, batch.Func, batch.Formula or batch.Stan")

// build makes the fit's model and its identity. Its error is the data set's.
func (f *fit) build() (err error) {
	if err = f.makeModel(); err == nil {
		f.identity, err = identity.Of(f.model, &f.options)
	}
	return err
}

// compile finds the mistakes that only compiling shows.
func (f *fit) compile() (err error) {
	defer failure.Catch(&err) // Compiling may call a user's function on constants.
	_, err = target.Of(f.model, target.Recentred)
	return err
}

func (f *fit) makeModel() error {
	if f.packed.Mistake != "" {
		return errors.New(f.packed.Mistake)
	}
	data, err := f.packed.unpack()
	if f.packed = (packedData{}); err != nil {
		return err
	}
	f.built, err = f.job.model.on(f.key, data, f.options.Seed)
	f.describe(&f.options.Store)
	return err
}

// stored returns the count of the fit's result, or nothing if it has none yet.
func (f *fit) stored() (Progress, error) {
	r, err := f.job.outcome(f.key)
	if errors.Is(err, errNoRecord) {
		return Progress{}, nil
	} else if err != nil {
		return Progress{}, err
	}
	return r.count(), nil
}

func (f *fit) failure(err error) record {
	r := record{Version: recordVersion, Key: f.key, Seed: f.options.Seed}
	r.setError(err)
	return r
}

// success is the record of a run that has all its draws, however good they are.
func (f *fit) success(summary diagnostics.Summary, verdict error) record {
	r := f.failure(verdict)
	r.Summary, r.DrawsKept, r.Identity, r.Length = &summary, !f.job.options.SummariesOnly, &f.identity, lengthOf(f.options)
	r.RowsSum = f.sum()
	if f.about != nil {
		r.Design, r.RowsUsed = f.about.Design, f.about.RowsUsed
		summary.Findings = append(summary.Findings, f.about.Findings...)
	}
	return r
}

// review checks a formula's fit against its data, and then makes its record.
func (f *fit) review(ctx context.Context, draws trace.Source, summary diagnostics.Summary, verdict error) (_ record, err error) {
	if f.about != nil {
		summary, err = f.about.Review(ctx, draws, summary)
	}
	return f.success(summary, verdict), err
}

func isWhole(err error) bool {
	return err == nil || errors.Is(err, mcmc.ErrUnreliable) || errors.Is(err, mcmc.ErrLowESS)
}

// isSystems reports whether an error of a stored run is no fault of its data set.
func isSystems(err error) bool {
	if _, panicked := errors.AsType[*mcmc.PanicError](err); panicked {
		return false
	}
	_, fromSystem := errors.AsType[syscall.Errno](err)
	return fromSystem || errors.Is(err, fs.ErrNotExist) ||
		errors.Is(err, store.ErrTakenOver) || errors.Is(err, store.ErrCorrupt) || errors.Is(err, mcmc.ErrMismatch)
}

// onDisk takes the run in the fit's store to its end.
func (f *fit) onDisk(ctx context.Context, options mcmc.Options) (record, error) {
	if err := f.prepare(); isSystems(err) {
		return record{}, err
	} else if err != nil {
		return f.failure(err), nil
	}
	s, verdict := mcmc.Resume(ctx, f.model, f.storePath(), options)
	switch {
	case isSystems(verdict):
		return record{}, verdict
	case isWhole(verdict):
		summary, err := diagnostics.SummarizeStore(s)
		if err != nil {
			return record{}, err
		}
		return f.review(ctx, s, summary, verdict)
	case ctx.Err() != nil:
		return record{}, context.Cause(ctx)
	}
	return f.failure(verdict), nil
}

func (f *fit) storePath() string {
	if f.job.options.SummariesOnly {
		return f.job.folder.records().file(f.key, storeEnding)
	}
	return f.job.folder.file(f.key, storeEnding)
}

// prepare makes the fit's store, unless it has one.
func (f *fit) prepare() error {
	return f.makeStore(func(path string) error { return mcmc.Prepare(f.model, path, f.options) })
}

// makeStore has write make a store at a path, unless the fit has one. It appears whole, and replaces nothing.
func (f *fit) makeStore(write func(path string) error) (err error) {
	if exists(f.storePath()) {
		return f.job.checkCurrent() // or else it may be a newer job's
	}
	stage, err := f.job.newStage()
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, stage.Close()) }()
	path := stage.Scratch()
	if err := write(path); err != nil {
		return err
	}
	// Making a store makes the folders above it, even those of a job that has gone.
	if err := f.job.checkCurrent(); err != nil {
		return err
	}
	if err = stage.Move(path, f.storePath(), false); err != nil && exists(f.storePath()) {
		return f.job.checkCurrent()
	}
	return err
}
