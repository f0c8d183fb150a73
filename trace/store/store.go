package store

import (
	"github.com/kurumi-mcmc/kurumi/internal/storage/drawstore"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// The groups of draws that ArviZ knows by name. Every store has a Posterior.
const (
	Posterior           = drawstore.Posterior
	Warmup              = drawstore.Warmup
	PosteriorPredictive = drawstore.PosteriorPredictive
	Predictions         = drawstore.Predictions
	LogLikelihood       = drawstore.LogLikelihood
	Prior               = drawstore.Prior
	PriorPredictive     = drawstore.PriorPredictive
)

var (
	// ErrCorrupt marks a file of a store that is missing, cut short or altered.
	ErrCorrupt = drawstore.ErrCorrupt
	// ErrTakenOver is returned by a [Writer] whose chain has a newer writer.
	ErrTakenOver = drawstore.ErrTakenOver
	// ErrRewound is returned for draws that their run has discarded since the store was opened.
	ErrRewound = drawstore.ErrRewound
)

// Store is a trace on disk. Its [Group] is the posterior, as it was when the
// store was opened. It holds no file open, and is safe for concurrent use.
type Store struct{ Group }

func (s *Store) inner() *drawstore.Store {
	if s == nil {
		return nil
	}
	return &drawstore.Store{Group: drawstore.Group(s.Group)}
}

func opened(s *drawstore.Store, err error) (*Store, error) {
	if s == nil {
		return nil, err
	}
	return &Store{Group(s.Group)}, err
}

// Options say what else a new store holds, and what it may replace.
type Options struct {
	// Observed are the responses, and Constant the other data, of the model.
	Observed, Constant []trace.Data
	// Attributes is any text to keep with the trace, such as a formula.
	Attributes map[string]string
	// BlockDraws is the number of draws in a chunk, kept between 64 and 8 MiB's
	// worth. Zero means the layout's Draws.
	BlockDraws int
	// Overwrite lets the store replace another. It never replaces anything else.
	Overwrite bool
	// Groups are other groups of draws, such as [LogLikelihood], which appear with the store.
	Groups map[string]trace.Source
	// Files are kept for [Store.File], where Zarr readers ignore them. Each name needs an extension.
	Files map[string][]byte
	// PlainNames lets Zarr readers see names such as "a:b" and "sd(x|g)" as they are, where
	// the file system allows it. Such a store cannot be copied to Windows.
	PlainNames bool
}

// Open opens a store that Kurumi wrote. Its chains may still be running; open it
// again to see their later draws. If there is nothing at path, the error matches
// [fs.ErrNotExist].
func Open(path string) (*Store, error) { return opened(drawstore.Open(path)) }

// Create makes a store with no draws yet, and any folders above it. The store
// appears whole or not at all. If something other than an empty folder is in
// the way, the error matches [fs.ErrExist].
func Create(path string, layout trace.Layout, options Options) (*Store, error) {
	return opened(drawstore.Create(path, layout, drawstore.Options(options)))
}

// Save makes a store with all the draws of a trace, or of another store.
func Save(path string, source trace.Source, options Options) error {
	return drawstore.Save(path, source, drawstore.Options(options))
}

// Load reads the posterior of a store into memory. It also reads other programs' Zarr
// folders that are uncompressed or use zlib or gzip. For ArviZ's default, zstd, use package arviz.
func Load(path string) (*trace.Trace, error) { return drawstore.Load(path) }

// Path returns the store's folder.
func (s *Store) Path() string { return s.inner().Path() }

// Attributes returns the text that was stored with the trace.
func (s *Store) Attributes() map[string]string { return s.inner().Attributes() }

// Observed reads the responses that the model was fitted to.
func (s *Store) Observed() ([]trace.Data, error) { return s.inner().Observed() }

// Constant reads the model's other data.
func (s *Store) Constant() ([]trace.Data, error) { return s.inner().Constant() }

// File reads one of [Options.Files]. It has no checksum.
func (s *Store) File(name string) ([]byte, error) { return s.inner().File(name) }

// Groups returns the names of the store's groups of draws, in alphabetical order.
func (s *Store) Groups() ([]string, error) { return s.inner().Groups() }

// OpenGroup opens a group of draws as it is now. If the store has none of that
// name, the error matches [fs.ErrNotExist].
func (s *Store) OpenGroup(name string) (*Group, error) {
	group, err := s.inner().OpenGroup(name)
	return (*Group)(group), err
}

// AddGroup adds an empty group, such as [LogLikelihood], for [Group.Writer] to
// fill. If the store has one of that name, the error matches [fs.ErrExist].
func (s *Store) AddGroup(name string, layout trace.Layout) (*Group, error) {
	group, err := s.inner().AddGroup(name, layout)
	return (*Group)(group), err
}

// SaveGroup adds a group with all the draws of a source. The group appears whole
// or not at all.
func (s *Store) SaveGroup(name string, source trace.Source) error {
	return s.inner().SaveGroup(name, source)
}

// RemoveGroup deletes a group other than the posterior, if the store has it.
func (s *Store) RemoveGroup(name string) error { return s.inner().RemoveGroup(name) }
