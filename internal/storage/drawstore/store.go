package drawstore

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/internal/storage/zarr"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// The groups of draws that ArviZ knows by name. Every store has a Posterior.
const (
	Posterior           = "posterior"
	Warmup              = "warmup_posterior"
	PosteriorPredictive = "posterior_predictive"
	Predictions         = "predictions"
	LogLikelihood       = "log_likelihood"
	Prior               = "prior"
	PriorPredictive     = "prior_predictive"
)

const (
	statsGroup    = "sample_stats"
	logPriorGroup = "log_prior"
	observedGroup = "observed_data"
	constantGroup = "constant_data"
	derivedPrefix = "derived_"
)

// Store is a trace on disk. Its [Group] is the posterior, as it was when the
// store was opened. It holds no file open, and is safe for concurrent use.
type Store struct{ Group }

// root is what a store's groups share.
type root struct {
	path string
	header
}

func (r *root) file(name string) string { return filepath.Join(r.path, filepath.FromSlash(name)) }

func (r *root) record(names ...string) string {
	return filepath.Join(r.path, recordsFolder, filepath.Join(names...))
}

// Open opens a store that Kurumi wrote.
func Open(path string) (*Store, error) {
	s, err := open(path)
	return s, prefixed(err)
}

func open(path string) (*Store, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	if !isStore(path) {
		if _, err := openForeign(path, Posterior); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("%s was not written by Kurumi and has no checksums; only store.Load reads it", path)
	}
	r := &root{path: path}
	if err := readRecord(r.record(headerFile), &r.header, nil); err != nil {
		return nil, err
	}
	if err := r.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", r.record(headerFile), err)
	}
	g, err := r.openGroup(Posterior)
	if err != nil {
		return nil, err
	}
	return &Store{*g}, nil
}

// isStore goes by either of two records, so that a store which has lost one is
// still known. A folder's name alone is too little to delete it by.
func isStore(path string) bool {
	r := root{path: path}
	return exists(r.record(headerFile)) || exists(r.record(Posterior, layoutFile))
}

// isForeign reports whether the store has a file or folder of this name that
// Kurumi did not write, such as a group that ArviZ added.
func (r *root) isForeign(name string) bool {
	return exists(r.file(name)) && !holds(r.file(name+"/"+zarr.AttributesFile), marshal(datasetAttributes()))
}

// Path returns the store's folder.
func (s *Store) Path() string {
	if s == nil || s.root == nil {
		return ""
	}
	return s.root.path
}

// Attributes returns the text that was stored with the trace.
func (s *Store) Attributes() map[string]string {
	if s == nil || s.root == nil {
		return nil
	}
	return maps.Clone(s.root.Attributes)
}

// Groups returns the names of the store's groups of draws, in alphabetical order.
func (s *Store) Groups() ([]string, error) {
	if s == nil || s.root == nil {
		return nil, errNotOpen
	}
	names, err := s.root.groups()
	return names, prefixed(err)
}

func (r *root) groups() ([]string, error) {
	entries, err := os.ReadDir(r.record())
	var names []string
	for _, entry := range entries {
		if entry.IsDir() && checkGroupName(entry.Name()) == nil {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

var groupName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)

func checkGroupName(name string) error {
	switch {
	case !groupName.MatchString(name) || zarr.Escape(name) != name:
		return fmt.Errorf("%q cannot name a group; use lower-case letters, digits and underscores", name)
	case name == derivedPrefix+PosteriorPredictive, name == observedGroup, name == constantGroup,
		strings.HasPrefix(name, statsGroup), strings.HasPrefix(name, logPriorGroup):
		return fmt.Errorf("%q is not a group of draws of its own", name)
	}
	return nil
}

// OpenGroup opens a group of draws as it is now.
func (s *Store) OpenGroup(name string) (*Group, error) {
	if s == nil || s.root == nil {
		return nil, errNotOpen
	}
	if err := checkGroupName(name); err != nil {
		return nil, prefixed(err)
	}
	if _, err := os.Stat(s.root.record(name)); errors.Is(err, fs.ErrNotExist) {
		return nil, failure.Errorf("store", "%s has no group %q: %w", s.root.path, name, fs.ErrNotExist)
	}
	g, err := s.root.openGroup(name)
	return g, prefixed(err)
}

// AddGroup adds an empty group, such as [LogLikelihood], for [Group.Writer] to fill.
func (s *Store) AddGroup(name string, layout trace.Layout) (*Group, error) {
	if err := s.change(name, func(stage *durable.Stage) error { return s.root.addGroup(stage, name, contents{layout: layout}) }); err != nil {
		return nil, err
	}
	return s.OpenGroup(name)
}

// SaveGroup adds a group with all the draws of a source.
func (s *Store) SaveGroup(name string, source trace.Source) error {
	if source == nil {
		return errNoSource
	}
	return s.change(name, func(stage *durable.Stage) error { return s.root.addGroup(stage, name, contentsOf(source)) })
}

// addGroup builds a group within the stage, and then moves it in.
func (r *root) addGroup(stage *durable.Stage, name string, c contents) error {
	if exists(r.record(name)) {
		return fmt.Errorf("%s has a group %q; remove it first: %w", r.path, name, fs.ErrExist)
	}
	if err := r.checkFree(name); err != nil {
		return err
	}
	tree := stage.NewTree(r.path)
	g, err := r.writeGroup(tree, name, c, metadata{})
	if err == nil {
		err = tree.Sync()
	}
	if err != nil {
		return fmt.Errorf("cannot save the group %q: %w", name, err)
	}
	for _, d := range g.schema.datasets { // Writing may have taken long.
		if err := r.checkFree(d.name); err != nil {
			return err
		}
	}
	aside := &root{path: tree.Root()}
	for _, d := range g.schema.datasets {
		if err := stage.Move(aside.file(d.name), r.file(d.name), true); err != nil {
			return err
		}
	}
	// The records come last: until then the group does not exist.
	return stage.Move(aside.record(name), r.record(name), false)
}

func (r *root) checkFree(folder string) error {
	if r.isForeign(folder) {
		return fmt.Errorf("%s was not written by Kurumi, so it is never replaced: %w", r.file(folder), fs.ErrExist)
	}
	return nil
}

// RemoveGroup deletes a group other than the posterior, if the store has it.
func (s *Store) RemoveGroup(name string) error {
	return s.change(name, func(stage *durable.Stage) error {
		if name == Posterior {
			return errors.New("the posterior cannot be removed")
		}
		var own []string
		if g, err := s.root.openGroup(name); err == nil {
			for _, d := range g.schema.datasets {
				own = append(own, d.name)
			}
		}
		err := stage.Discard(s.root.record(name))
		if err == nil {
			err = s.root.publish(stage, nil, false)
		}
		for _, folder := range datasetNames(name) {
			if err == nil && (slices.Contains(own, folder) || !s.root.isForeign(folder)) {
				err = stage.Discard(s.root.file(folder))
			}
		}
		return err
	})
}

// change adds or removes a group, and shows Zarr readers the result.
func (s *Store) change(group string, do func(*durable.Stage) error) error {
	if s == nil || s.root == nil {
		return errNotOpen
	}
	if err := checkGroupName(group); err != nil {
		return prefixed(err)
	}
	stage, err := durable.TakeOver(s.root.record(), ".changing-"+group+"-")
	if err != nil {
		return prefixed(err)
	}
	if err = do(stage); err == nil {
		err = s.root.publish(stage, nil, false)
	}
	return prefixed(errors.Join(err, stage.Close()))
}
