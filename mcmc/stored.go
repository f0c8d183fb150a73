package mcmc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/inference/identity"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// StoreOptions adjust a run whose draws go to disk.
type StoreOptions struct {
	// Attributes is any text to keep with a new store, such as a formula.
	Attributes map[string]string
	// About, such as a *formula.Fit, adds what it takes to build the model again to a new
	// store. That appears with the store, so no crash parts them.
	About interface{ AddTo(*store.Options) error } `json:"-"`
	// Overwrite lets a new store replace another.
	Overwrite bool
	// OmitData leaves the model's data out of a new store, and all of About but its attributes.
	OmitData bool
	// CheckpointEvery is about the most work that a crash loses. Zero means 2 s.
	CheckpointEvery time.Duration
	// MixKernels lets a chain go on with another kind of processor. Its draws are
	// as valid, but are not those of an uninterrupted run.
	MixKernels bool
}

// SampleTo is like [Sample], and gives the same draws, but streams them to a new
// store at path. Its memory does not grow with their number. It checkpoints the
// chains as they go, in warm-up too, for [Resume].
//
// If path is taken, the error matches [io/fs.ErrExist]. Once there is a store, it
// is returned with any error, holding what was committed.
func SampleTo(ctx context.Context, m *model.Model, path string, options Options) (*store.Store, error) {
	r, s, err := prepare(ctx, m, path, options)
	if err == nil {
		s, err = r.sampleAll(s)
	}
	return s, prefixed(err)
}

// Resume goes on with a run that was cancelled or killed, or extends a finished
// one to more Draws. The draws are those of a run that was never interrupted,
// except that a run which finished with under 1,000 draws was reviewed for retuning then.
// Zero Draws means as many as were last asked for. No draw of a finished run is ever dropped.
//
// Only the options that say when to stop, Workers, Progress and Store may differ
// from before. Other options, another model or other data give [ErrMismatch].
// Any earlier process that is still sampling stops with [store.ErrTakenOver].
func Resume(ctx context.Context, m *model.Model, path string, options Options) (*store.Store, error) {
	r, s, err := reopen(ctx, m, path, options)
	if err == nil {
		s, err = r.sampleAll(s)
	}
	return s, prefixed(err)
}

// Prepare makes the store of a run without sampling, for [Advance] or [Resume].
func Prepare(m *model.Model, path string, options Options) error {
	_, _, err := prepare(context.Background(), m, path, options)
	return prefixed(err)
}

// Advance is like [Resume] for one chain, so that the chains of a run can be in
// different processes that share its folder. The draws are the same.
//
// It never waits for another chain. On getting to where it needs them all, at the end
// of warm-up or to judge the draws, it returns false, even if it is the last. So advance
// every chain that is not done, and repeat until all are; then Resume checks the draws.
func Advance(ctx context.Context, m *model.Model, path string, chain int, options Options) (done bool, err error) {
	r, s, err := reopen(ctx, m, path, options)
	if err == nil {
		err = r.takeOver(s, []int{chain})
	}
	if err == nil {
		err = r.sample()
	}
	return err == nil && r.finished, prefixed(err)
}

func prepare(ctx context.Context, m *model.Model, path string, options Options) (r *run, s *store.Store, err error) {
	defer failure.Catch(&err)
	if r, err = newRun(ctx, m, options); err != nil {
		return nil, nil, err
	}
	contents, err := r.storeContents(m)
	if err != nil {
		return nil, nil, err
	}
	s, err = store.Create(path, r.layout, contents)
	if err == nil {
		_, err = r.warmupGroup(s)
	}
	return r, s, err
}

// storeContents returns what a new store of the run holds beside its draws.
func (r *run) storeContents(m *model.Model) (contents store.Options, err error) {
	id, err := identity.Of(m, &r.options)
	if err != nil {
		return contents, err
	}
	text, err := json.Marshal(id)
	if err != nil {
		return contents, fmt.Errorf("starting values must be finite: %w", err)
	}
	options := r.options.Store
	if options.About != nil {
		if err := options.About.AddTo(&contents); err != nil {
			return contents, err
		}
	}
	attributes := map[string]string{}
	maps.Copy(attributes, contents.Attributes)
	maps.Copy(attributes, options.Attributes)
	attributes[identity.Attribute] = string(text)
	contents.Attributes = attributes
	contents.Overwrite = options.Overwrite
	contents.BlockDraws = max(r.options.Draws, newSchedule(&r.options).ceiling/16) // so that a run that grows has few files
	if options.OmitData {
		contents.Groups, contents.Files = nil, nil
		return contents, nil
	}
	contents.Observed, contents.Constant, err = id.Data()
	return contents, err
}

func reopen(ctx context.Context, m *model.Model, path string, options Options) (*run, *store.Store, error) {
	s, err := store.Open(path)
	if err != nil {
		return nil, nil, err
	}
	if before, err := OptionsOf(s); err == nil && options.Draws == 0 {
		options.Draws = s.Wanted()
		if options.TargetESS > 0 {
			options.Draws = before.Draws
		}
	}
	r, err := newRun(ctx, m, options)
	if err == nil {
		err = r.checkSame(m, s)
	}
	if err != nil {
		return nil, nil, err
	}
	return r, s, nil
}

// takeOver makes this run the one writer of some chains.
func (r *run) takeOver(s *store.Store, chains []int) (err error) {
	if slices.Min(chains) < 0 || slices.Max(chains) >= s.NumChains() || s.NumChains() != r.options.Chains {
		return fmt.Errorf("no chain %d among %d, counted from 0", slices.Max(chains), s.NumChains())
	}
	if err := r.checkKernels(s, chains); err != nil {
		return err
	}
	r.disk = &disk{Store: s, abort: func() {}}
	for _, index := range chains { // A refusal must not stop a writer that is still going.
		if _, err := readCheckpoint(s, index); err != nil {
			return err
		}
	}
	warmup, err := r.warmupGroup(s)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			for _, c := range r.chains {
				c.stored.endTurn(c, false, true)
			}
			r.disk.close(r.chains)
		}
	}()
	for _, index := range chains {
		w, err := inner(&s.Group).Writer(index)
		if err != nil {
			return err
		}
		c := r.addChain(index)
		if err := c.takeOver(w, warmup); err != nil {
			return err
		}
		r.spentBefore += float64(c.Work.WarmupGradients + c.Work.SamplingGradients)
	}
	// Only now can these chains' earlier writers commit no more.
	latest, err := s.OpenGroup(store.Posterior)
	if err != nil {
		return err
	}
	r.raiseGoal(slices.Max(latest.Lengths()))
	if r.options.TargetESS > 0 {
		r.raiseGoal(latest.Wanted())
		r.wanted = r.goal
	}
	return nil
}

// warmupGroup returns the group for the draws of warm-up, or nil if they are not kept.
func (r *run) warmupGroup(s *store.Store) (*store.Group, error) {
	if !r.options.KeepWarmup {
		return nil, nil
	}
	g, err := s.OpenGroup(store.Warmup)
	if !errors.Is(err, fs.ErrNotExist) {
		return g, err
	}
	layout := r.layout
	layout.Draws = 0
	return s.AddGroup(store.Warmup, layout)
}

func (r *run) sampleAll(s *store.Store) (*store.Store, error) {
	chains := make([]int, r.options.Chains)
	for index := range chains {
		chains[index] = index
	}
	if err := r.takeOver(s, chains); err != nil {
		return s, err
	}
	failure := r.sample()
	s, err := store.Open(s.Path())
	if err = errors.Join(failure, err); err != nil {
		return s, err
	}
	return s, r.conclude(s)
}
