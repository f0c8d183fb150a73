package jobs

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/kurumi-mcmc/kurumi/mcmc"
)

// Options adjust a batch. The zero value is a good default.
type Options struct {
	// Sampler is for every fit. Its Seed is the batch's, and its Workers caps the
	// cores of all fits together. It cannot have a TimeBudget or a Progress.
	Sampler mcmc.Options
	// SummariesOnly keeps no draws, which makes small fits much faster.
	SummariesOnly bool
	// Overwrite replaces the fits whose model, data or options have changed. Without
	// it, a batch that would replace one is refused with [mcmc.ErrMismatch].
	Overwrite bool
	// LongFit sets apart the fits that look like taking longer on one core. They have
	// checkpoints even with SummariesOnly, and their chains run side by side. It never
	// changes the draws. Zero means 5 s.
	LongFit time.Duration
	// Progress is called as results are stored, never concurrently.
	Progress func(Progress) `json:"-"`
}

// Progress counts a batch's fits.
type Progress struct {
	Total int
	// Done counts those that have a result. Of them, Skipped had it from an earlier
	// run, and Failed have one with an error.
	Done, Skipped, Failed int
}

// Plus returns the sum of two counts.
func (p Progress) Plus(q Progress) Progress {
	return Progress{p.Total + q.Total, p.Done + q.Done, p.Skipped + q.Skipped, p.Failed + q.Failed}
}

// String returns the counts in words.
func (p Progress) String() string {
	text := fmt.Sprintf("%d of %d fits done", p.Done, p.Total)
	if p.Skipped > 0 {
		text += fmt.Sprintf(", %d of them earlier", p.Skipped)
	}
	if p.Failed > 0 {
		text += fmt.Sprintf(", %d failed", p.Failed)
	}
	return text
}

func (o Options) resolve() (_ Options, err error) {
	switch {
	case o.Sampler.TimeBudget != 0:
		return o, errors.New("a batch takes no time budget; stop it when you like, and a rerun goes on from there")
	case o.Sampler.Progress != nil:
		return o, errors.New("a batch reports to Options.Progress, not to Sampler.Progress")
	case o.Sampler.Store.Overwrite:
		return o, errors.New("a batch replaces fits with Options.Overwrite, not with Sampler.Store.Overwrite")
	case o.Sampler.Store.About != nil:
		return o, errors.New("each fit of a batch has data of its own, so Sampler.Store.About cannot describe them")
	case o.LongFit < 0:
		return o, fmt.Errorf("LongFit is %v; give a positive time, or 0 for the default", o.LongFit)
	}
	o.LongFit = cmp.Or(o.LongFit, 5*time.Second)
	o.Sampler, err = o.Sampler.Resolved()
	return o, err
}

// seedOf is the first eight bytes of SHA-256(seed, key). Numbers are little-endian.
func seedOf(seed uint64, key string) uint64 {
	sum := sha256.Sum256(append(binary.LittleEndian.AppendUint64(nil, seed), key...))
	return binary.LittleEndian.Uint64(sum[:])
}
