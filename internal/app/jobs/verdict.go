package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/inference/identity"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// verdict is what becomes of the files that earlier runs left for one data set.
type verdict struct {
	// done is the outcome, if there is nothing to fit.
	done    Progress
	record  *record // to store
	discard []string
	// outdated says why finished work would be lost.
	outdated error
}

func (j *Job) judge(p place) (v verdict, err error) {
	result, failure := j.folder.file(p.Key, resultEnding), j.folder.file(p.Key, failureEnding)
	kept, checkpoints := j.folder.file(p.Key, storeEnding), j.folder.records().file(p.Key, storeEnding)
	absent := func(path string) bool { return !exists(path) }
	found := slices.DeleteFunc([]string{failure, result, kept, checkpoints}, absent)
	if len(found) == 0 || slices.Equal(found, []string{failure}) {
		return verdict{discard: found}, nil
	}
	f, err := j.load(p.Offset)
	if err != nil {
		return v, err
	}
	if mistake := f.build(); mistake != nil {
		return f.mistaken(mistake), nil
	}
	failedBefore := found[0] == failure
	if failedBefore {
		v.discard = []string{failure}
	}

	if slices.Contains(found, result) {
		var r record
		if r, v.outdated, err = f.earlierResult(result); err != nil {
			return v, err
		}
		if v.outdated == nil && r.DrawsKept && !slices.Contains(found, kept) {
			r.DrawsKept, v.record = false, &r
		}
		if v.outdated == nil && j.isAnsweredBy(r) {
			v.done, v.discard = r.count().Plus(Progress{Skipped: 1}), append(v.discard, checkpoints)
			return v, nil
		}
		// A summary that is all there is of a fit stays until a new one takes its place.
		if v.outdated != nil || r.DrawsKept {
			v.discard = append(v.discard, result)
		}
	}
	if mistake := f.compile(); mistake != nil { // A fit that is skipped has none, since it is the one that finished.
		return f.mistaken(mistake), nil
	}
	for _, path := range []string{kept, checkpoints} {
		if !slices.Contains(found, path) {
			continue
		}
		draws, err := f.continuesStore(path)
		if isSystems(err) && !errors.Is(err, mcmc.ErrMismatch) && !errors.Is(err, store.ErrCorrupt) {
			return v, err
		} else if err != nil {
			v.discard = append(v.discard, path)
			if draws != 0 || !failedBefore {
				v.outdated = cmp.Or(v.outdated, err)
			}
		}
	}
	return v, nil
}

// mistaken leaves what there is, for when the data set is mended.
func (f *fit) mistaken(mistake error) verdict {
	r := f.failure(mistake)
	return verdict{done: r.count(), record: &r}
}

// earlierResult reads the result in the fit's place, and says why if it is not this fit's.
func (f *fit) earlierResult(path string) (r record, outdated, err error) {
	switch r, err = readRecord(path); {
	case errors.Is(err, errNoRecord), err == nil && r.Identity == nil:
		return r, fmt.Errorf("%s is not its result", path), nil
	case errors.Is(err, store.ErrCorrupt):
		return r, err, nil
	case err != nil:
		return r, nil, err
	case r.Seed != f.options.Seed:
		return r, errors.New("the batch's seed has changed"), nil
	}
	return r, f.continues(*r.Identity, r.RowsSum), nil
}

// continuesStore returns nil if the fit can go on in a store, and how many draws that has, or -1.
func (f *fit) continuesStore(path string) (draws int, err error) {
	s, err := store.Open(path)
	if err != nil {
		return -1, err
	}
	earlier, err := identity.Stored(s)
	sum, unread := storedSum(s)
	err = cmp.Or(err, unread)
	if err == nil {
		err = f.continues(earlier, sum)
	}
	if err == nil { // Damage that showed only later would stop the whole batch, at every rerun.
		err = s.Verify()
	}
	return s.Len(), err
}

func (f *fit) continues(earlier identity.Identity, sum string) error {
	err := f.identity.Continues(earlier)
	switch {
	case err != nil || f.sum() == sum:
	case f.about != nil:
		return errors.New("its rows have changed")
	case f.program != nil:
		return errors.New("its program or its data have changed")
	}
	return err
}
