package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"math"
	"os"
	"path/filepath"

	"github.com/kurumi-mcmc/kurumi/internal/app/stanfit"
	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/internal/storage/plain"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// A Job is one run of a batch, as steps that any process with its folder can take:
// [Job.Plan] once, [Job.Fit] for all that is left, and for each long fit
// [Job.Advance] and [Job.Finish].
//
// Any step may be repeated, or taken by two processes at once, without harm. Its
// error is a failure of the system, and worth a retry, unless its doc says
// otherwise: a bad data set gives a result with an error instead.
//
// A folder has one job. Once there is a newer one, the steps of the older change no
// result, and return [store.ErrTakenOver].
type Job struct {
	path    string
	folder  folder
	model   Model
	options Options
}

// The files of a job.
const (
	jobFile    = "job.json"
	inputFile  = "data"
	placesFile = "places"
	planFile   = "plan"
)

type jobRecord struct {
	Options Options
	Formula *formulaModel
	Program *stanfit.Program `json:",omitempty"`
}

// Submit makes a job in a batch's folder, with a copy of the data sets. The model may
// be the zero one, for each process to give its own to [Open].
func Submit(ctx context.Context, m Model, sets iter.Seq2[string, Data], dir string, options Options) (*Job, error) {
	j, err := submit(ctx, m, sets, dir, options)
	return j, prefixed(err)
}

func submit(ctx context.Context, m Model, sets iter.Seq2[string, Data], dir string, options Options) (_ *Job, err error) {
	if ctx == nil || sets == nil {
		return nil, errors.New("the context or the data sets are nil")
	}
	j := &Job{model: m}
	if j.options, err = options.resolve(); err != nil {
		return nil, err
	}
	text, err := json.Marshal(jobRecord{j.options, m.formula, m.program})
	if err != nil {
		return nil, fmt.Errorf("starting values must be finite: %w", err)
	}
	if j.folder, err = claim(dir); err != nil {
		return nil, err
	}
	// Every process stages its files within the job, so removing that fences them all.
	stage, err := durable.TakeOver(string(j.folder.records()), "job-")
	if errors.Is(err, store.ErrTakenOver) {
		return nil, j.overtaken()
	} else if err != nil {
		return nil, err
	}
	j.path = filepath.Dir(stage.Scratch())
	defer func() {
		if err != nil && !exists(j.path) && IsFolder(string(j.folder)) {
			err = j.overtaken()
		} else if err != nil {
			err = errors.Join(err, stage.Close())
		}
	}()
	places, err := writeInput(ctx, j.file(inputFile), sets)
	if err != nil {
		return nil, err
	}
	index, err := plain.Marshal(&places)
	if err = cmp.Or(err, checkKeys(places, stage.FoldsCase())); err != nil {
		return nil, err
	}
	return j, stage.Publish(durable.File{Path: j.file(placesFile), Content: index}, durable.File{Path: j.file(jobFile), Content: text})
}

// Open opens the job that has this [Job.Path]. The model serves if the job came without a [Formula] or a [Stan] program.
func Open(path string, m Model) (*Job, error) {
	j := &Job{path: path, folder: folder(filepath.Dir(filepath.Dir(path))), model: m}
	var r jobRecord
	text, err := durable.Read(j.file(jobFile), math.MaxInt32)
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if err != nil {
		return nil, j.explain(err)
	}
	j.options = r.Options
	if r.Formula != nil || r.Program != nil {
		j.model = Model{formula: r.Formula, program: r.Program}
	}
	return j, nil
}

// Path returns where the job lies, within the batch's folder.
func (j *Job) Path() string { return j.path }

// Chains returns the number of chains in each fit.
func (j *Job) Chains() int { return j.options.Sampler.Chains }

// Results returns a result for each of the job's data sets, in the order of their keys.
// Its error matches [ErrUnfinished] if one of them does, or else [ErrFailed] if one has an error.
func (j *Job) Results() ([]Result, error) {
	places, err := j.places()
	if err != nil {
		return nil, j.explain(err)
	}
	planned := exists(j.file(planFile)) // Until then, the folder's results may be of other data.
	results, err := collect(len(places), func(i int) (Result, error) {
		key := places[i].Key
		if planned {
			if r, err := j.outcome(key); !errors.Is(err, errNoRecord) {
				return j.folder.result(r), err
			}
		}
		return Result{Key: key, Seed: seedOf(j.options.Sampler.Seed, key), Err: ErrUnfinished}, nil
	})
	if err = cmp.Or(err, j.checkCurrent()); err != nil {
		return nil, j.explain(err)
	}
	unfinished := 0
	for _, r := range results {
		if errors.Is(r.Err, ErrUnfinished) {
			unfinished++
		}
	}
	if unfinished > 0 {
		return results, prefixed(fmt.Errorf("%d of %d fits are not finished%.0w", unfinished, len(results), ErrUnfinished))
	}
	return results, prefixed(failures(results))
}

// outcome reads a fit's record, once the job is planned. A summary that the job is
// still to replace counts as none.
func (j *Job) outcome(key string) (record, error) {
	r, err := j.folder.outcome(fileName(key))
	if err == nil && r.Summary != nil && !j.isAnsweredBy(r) {
		return record{}, errNoRecord
	}
	return r, err
}

func (j *Job) isAnsweredBy(r record) bool {
	return r.Length == lengthOf(j.options.Sampler) && (r.DrawsKept || j.options.SummariesOnly)
}

// Close deletes the job's copy of the data sets. After that, only Results works.
func (j *Job) Close() error { return prefixed(os.RemoveAll(j.file(inputFile))) }

func (j *Job) file(name string) string { return filepath.Join(j.path, name) }

func (j *Job) places() (places []place, err error) {
	data, err := durable.Read(j.file(placesFile), math.MaxInt32)
	if err == nil {
		err = plain.Unmarshal(data, &places)
	}
	return places, err
}

func (j *Job) checkCurrent() error {
	_, err := os.Lstat(j.file(jobFile))
	return err
}

// newStage returns a place to prepare files, from which they can be moved only
// while the job is the folder's latest.
func (j *Job) newStage() (*durable.Stage, error) {
	stage, err := durable.NewStage(j.path, "stage-")
	if err != nil {
		return nil, err
	}
	return stage, j.checkCurrent()
}

// explain gives the cause of a step's failure, if that is that the job has gone.
func (j *Job) explain(err error) error {
	switch {
	case err == nil:
	case !IsFolder(string(j.folder)):
		err = fmt.Errorf("there is no batch in %s; every process must have the folder at that path: %w", j.folder, fs.ErrNotExist)
	case errors.Is(j.checkCurrent(), fs.ErrNotExist):
		err = j.overtaken()
	}
	return prefixed(err)
}

func (j *Job) overtaken() error {
	return fmt.Errorf("a newer run of the batch in %s has begun: %w", j.folder, store.ErrTakenOver)
}
