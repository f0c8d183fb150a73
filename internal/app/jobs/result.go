package jobs

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
)

var (
	// ErrFailed marks a batch that is over, in which some results have an error.
	ErrFailed = errors.New("some fits failed")
	// ErrUnfinished is the error of a fit that the batch did not get to the end of.
	ErrUnfinished = errors.New("the fit is not finished")
)

// Result is the outcome of one data set's fit.
type Result struct {
	Key string
	// Seed is the fit's own. With it, [mcmc.Sample] gives the same draws.
	Seed uint64
	// Err says why there is no summary, or why not to trust it. It matches
	// [mcmc.ErrUnreliable], [mcmc.ErrLowESS] and [mcmc.ErrImproper] as that of Sample does.
	Err     error
	Summary diagnostics.Summary
	// Store is the path of the draws, for [store.Open]. It is empty if they were not kept.
	Store string
	// Design and RowsUsed are set for a [Formula].
	Design   *formula.Design
	RowsUsed int
}

// Read is documented as [github.com/kurumi-mcmc/kurumi/batch.Read].
func Read(dir string) ([]Result, error) {
	if !IsFolder(dir) {
		_, err := os.Stat(dir)
		return nil, prefixed(cmp.Or(err, fmt.Errorf("%s is not the folder of a batch", dir)))
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, prefixed(err)
	}
	var names []string
	for _, entry := range entries {
		hidden := strings.HasPrefix(entry.Name(), ".") // as no result is, but as macOS's notes on one are
		if ending := filepath.Ext(entry.Name()); !hidden && (ending == resultEnding || ending == failureEnding) {
			names = append(names, strings.TrimSuffix(entry.Name(), ending))
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	results, err := collect(len(names), func(i int) (Result, error) {
		r, err := folder(dir).outcome(names[i])
		if errors.Is(err, errNoRecord) { // a user's own file, or one that a run has just removed
			return Result{}, nil
		}
		return folder(dir).result(r), err
	})
	if err != nil {
		return nil, prefixed(err)
	}
	return results, prefixed(failures(results))
}

// collect reads results on every core, and sorts those that have a key.
func collect(n int, read func(i int) (Result, error)) ([]Result, error) {
	results := make([]Result, n)
	err := inParallel(n, allCores(), func(i int) (err error) {
		results[i], err = read(i)
		return err
	})
	results = slices.DeleteFunc(results, func(r Result) bool { return r.Key == "" })
	slices.SortFunc(results, func(a, b Result) int { return compareKeys(a.Key, b.Key) })
	return results, err
}

// compareKeys puts numbers first, by value, and then words alphabetically.
func compareKeys(a, b string) int {
	value := func(key string) float64 {
		if strings.ContainsRune("+-.0123456789", rune(key[0])) {
			if v, err := strconv.ParseFloat(key, 64); err == nil {
				return v
			}
		}
		return math.Inf(1)
	}
	return cmp.Or(cmp.Compare(value(a), value(b)), cmp.Compare(strings.ToLower(a), strings.ToLower(b)), cmp.Compare(a, b))
}

// failures returns an error that lists the first results that have one.
func failures(results []Result) error {
	failed := slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return r.Err == nil })
	if len(failed) == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d fits failed:%.0w%w", len(failed), len(results), ErrFailed, listed(failed))
}

// listed gives the first few distinct errors, each on a line with its keys. It matches them all.
func listed(failed []Result) error {
	const mostReasons, mostKeys = 10, 3
	var reasons []string
	var causes []error
	keys := map[string][]string{}
	for _, r := range failed {
		reason := r.Err.Error()
		if keys[reason] == nil {
			reasons, causes = append(reasons, reason), append(causes, r.Err)
		}
		keys[reason] = append(keys[reason], r.Key)
	}
	var text strings.Builder
	unlisted := len(failed)
	for _, reason := range reasons[:min(len(reasons), mostReasons)] {
		all := keys[reason]
		who := strings.Join(all[:min(len(all), mostKeys)], ", ")
		if unlisted -= len(all); len(all) > mostKeys {
			who += fmt.Sprintf(" and %d more", len(all)-mostKeys)
		}
		fmt.Fprintf(&text, "\n  %s: %s", who, strings.ReplaceAll(reason, "\n", "\n    "))
	}
	if unlisted > 0 {
		fmt.Fprintf(&text, "\n  and %d more", unlisted)
	}
	return &wordedError{text.String(), causes}
}

// wordedError has a message of its own, and matches its causes.
type wordedError struct {
	message string
	causes  []error
}

func (e *wordedError) Error() string   { return e.message }
func (e *wordedError) Unwrap() []error { return e.causes }

func prefixed(err error) error { return failure.In("batch", err) }

// MarshalJSON writes the error as its message, and the seed as a string. It leaves out what the fit lacks.
func (r Result) MarshalJSON() ([]byte, error) {
	fields := map[string]any{"key": r.Key, "seed": strconv.FormatUint(r.Seed, 10)}
	if r.Err != nil {
		fields["error"] = r.Err.Error()
	}
	if len(r.Summary.Rows) > 0 {
		fields["summary"] = r.Summary
	}
	if r.Store != "" {
		fields["store"] = r.Store
	}
	if r.Design != nil {
		fields["design"], fields["rows_used"] = r.Design, r.RowsUsed
	}
	return json.Marshal(fields)
}
