package jobs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/inference/identity"
	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

const recordVersion = 1

// record is a result as its file has it. One with no summary is a failure.
type record struct {
	Version int    `json:"kurumi_batch"`
	Key     string `json:"key"`
	Seed    uint64 `json:"seed,string"`
	Error   string `json:"error,omitempty"`
	// Causes are the names of the errors that it matches.
	Causes    []string             `json:"causes,omitempty"`
	Summary   *diagnostics.Summary `json:"summary,omitempty"`
	DrawsKept bool                 `json:"draws_kept"`
	Design    *formula.Design      `json:"design,omitempty"`
	RowsUsed  int                  `json:"rows_used,omitempty"`

	Length   length             `json:"length,omitzero"`
	Identity *identity.Identity `json:"identity,omitempty"`
	RowsSum  string             `json:"rows_sum,omitempty"`
}

// length is the options that say when a run stops.
type length struct {
	Draws, MaxDraws int
	TargetESS       float64
}

func lengthOf(o mcmc.Options) length { return length{o.Draws, o.MaxDraws, o.TargetESS} }

// causes are the errors that can still be told apart once they have been stored.
var causes = map[string]error{
	"unreliable": mcmc.ErrUnreliable, "low_ess": mcmc.ErrLowESS, "improper": mcmc.ErrImproper, "max_draws": failure.RaiseMaxDraws,
	"missing": table.ErrMissing, "not_number": table.ErrNotNumber, "decimal_mark": table.ErrDecimalMark, "no_column": table.ErrNoColumn,
}

func (r *record) setError(err error) {
	if err == nil {
		return
	}
	r.Error = failure.Message(err, nil)
	for _, name := range slices.Sorted(maps.Keys(causes)) {
		if errors.Is(err, causes[name]) {
			r.Causes = append(r.Causes, name)
		}
	}
}

func (r *record) ending() string {
	if r.Summary == nil {
		return failureEnding
	}
	return resultEnding
}

func (r *record) count() Progress {
	if r.Error != "" || r.Summary == nil {
		return Progress{Done: 1, Failed: 1}
	}
	return Progress{Done: 1}
}

func (f folder) result(r record) Result {
	result := Result{Key: r.Key, Seed: r.Seed, Design: r.Design, RowsUsed: r.RowsUsed}
	if r.Summary != nil {
		result.Summary = *r.Summary
	}
	if r.DrawsKept {
		result.Store = f.file(r.Key, storeEnding)
	}
	if r.count().Failed > 0 {
		err := &wordedError{message: r.Error}
		for _, name := range r.Causes {
			if cause, known := causes[name]; known {
				err.causes = append(err.causes, cause)
			}
		}
		result.Err = err
	}
	return result
}

var errNoRecord = errors.New("it is no result of a batch")

// outcome reads a fit's latest record. A failure has a file of its own, so that a
// bad data set never costs an earlier result. It is the later of the two.
func (f folder) outcome(name string) (record, error) {
	r, err := readRecord(filepath.Join(string(f), name+failureEnding))
	if errors.Is(err, errNoRecord) {
		return readRecord(filepath.Join(string(f), name+resultEnding))
	}
	return r, err
}

func readRecord(path string) (r record, err error) {
	text, err := durable.Read(path, math.MaxInt32)
	if errors.Is(err, fs.ErrNotExist) {
		return r, errNoRecord
	} else if err != nil {
		return r, err
	}
	switch err := json.Unmarshal(text, &r); {
	case r.Version > recordVersion:
		return r, fmt.Errorf("%s has version %d, but this program reads version %d", path, r.Version, recordVersion)
	case r.Version == 0 && json.Valid(text):
		return record{}, errNoRecord
	case err != nil:
		return r, fmt.Errorf("%w: %s: %w", store.ErrCorrupt, path, err)
	case fileName(r.Key)+r.ending() != filepath.Base(path): // a copy
		return record{}, errNoRecord
	}
	return r, nil
}
