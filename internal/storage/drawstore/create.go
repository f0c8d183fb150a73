package drawstore

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/internal/storage/zarr"
	"github.com/kurumi-mcmc/kurumi/trace"
)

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
	// Groups are other groups of draws, by name.
	Groups map[string]trace.Source
	// Files are kept where Zarr readers ignore them. Each name needs an extension.
	Files map[string][]byte
	// PlainNames keeps the characters of names that Windows refuses, if the file system takes them.
	PlainNames bool
}

var errNoSource = failure.Errorf("store", "the trace is nil")

// Create makes a store with no draws yet, and any folders above it.
func Create(path string, layout trace.Layout, options Options) (*Store, error) {
	return create(path, contents{layout: layout}, options, nil)
}

// Save makes a store with all the draws of a trace, or of another store.
func Save(path string, source trace.Source, options Options) error {
	if source == nil {
		return errNoSource
	}
	_, err := create(path, contentsOf(source), options, nil)
	return err
}

// Draft is like [Save], but leaves the store in a stage, for the caller to publish at path.
func Draft(stage *durable.Stage, path string, source trace.Source, options Options) (*durable.Tree, error) {
	tree, _, err := draft(stage, path, contentsOf(source), options)
	return tree, err
}

// create calls lastCheck, unless it is nil, just before the store appears.
func create(path string, posterior contents, options Options, lastCheck func() error) (s *Store, err error) {
	if path == "" {
		return nil, failure.Errorf("store", "the path is empty")
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, prefixed(err)
	}
	if _, err := os.Readlink(path); err == nil { // A link often leads to a larger disk, so the store goes there.
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return nil, prefixed(err)
		}
	}
	replace, err := makeWay(path, options.Overwrite)
	if err != nil {
		return nil, prefixed(err)
	}
	stage, err := durable.NewStage(filepath.Dir(path), stagePrefix)
	if err != nil {
		return nil, prefixed(err)
	}
	defer func() { err = errors.Join(err, prefixed(stage.Close())) }()

	// It is built aside, so that a failure leaves an old store as it was.
	tree, g, err := draft(stage, path, posterior, options)
	if err != nil {
		return nil, err
	}
	err = tree.Sync()
	if err == nil && lastCheck != nil {
		err = lastCheck()
	}
	if err == nil {
		err = stage.Move(tree.Root(), path, replace)
	}
	if err != nil {
		return nil, prefixed(err)
	}
	return &Store{*g}, nil
}

const stagePrefix = ".kurumi-new-"

// makeWay reports whether something at path must be replaced.
func makeWay(path string, overwrite bool) (replace bool, err error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, durable.MakeFolders(filepath.Dir(path))
	case err != nil:
		return false, err
	case isStore(path) && overwrite:
		return true, nil
	case isStore(path):
		return false, fmt.Errorf("%s holds a trace; resume it, choose another path, or ask to overwrite it: %w", path, fs.ErrExist)
	case info.IsDir() && os.Remove(path) == nil: // It was empty.
		return false, nil
	}
	return false, fmt.Errorf("%s is not a Kurumi store, so it is never replaced: %w", path, fs.ErrExist)
}

// draft writes a whole store in a stage, and returns it with its posterior.
func draft(stage *durable.Stage, path string, posterior contents, options Options) (*durable.Tree, *Group, error) {
	how := naming{FoldCase: stage.FoldsCase(), PlainNames: options.PlainNames && stage.Accepts(zarr.Unportable)}
	r := &root{path: path, header: header{Attributes: maps.Clone(options.Attributes), naming: how}}
	tree := stage.NewTree(path)
	posterior.blockDraws = options.BlockDraws
	g, err := r.write(tree, posterior, options)
	if err != nil {
		return nil, nil, failure.Errorf("store", "cannot create %s: %w", path, err)
	}
	return tree, g, nil
}

func (r *root) write(tree *durable.Tree, posterior contents, options Options) (*Group, error) {
	if err := needUTF8(slices.AppendSeq(slices.Collect(maps.Keys(r.Attributes)), maps.Values(r.Attributes))...); err != nil {
		return nil, err
	}
	observed, errObserved := r.addData(observedGroup, &r.Observed, options.Observed)
	constant, errConstant := r.addData(constantGroup, &r.Constant, options.Constant)
	attached, errAttached := attachmentFiles(options.Files)
	if err := errors.Join(errObserved, errConstant, errAttached); err != nil {
		return nil, err
	}
	all := r.metadata()
	header := durable.File{Path: recordsFolder + "/" + headerFile, Content: seal(headerFile, r.header)}
	if err := tree.Write(slices.Concat(observed, constant, attached, all.files(), []durable.File{header})...); err != nil {
		return nil, err
	}
	g, err := r.writeGroup(tree, Posterior, posterior, all)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(options.Groups)) {
		if name == Posterior || options.Groups[name] == nil {
			return nil, fmt.Errorf("%q is not another group of draws", name)
		}
		if err := checkGroupName(name); err != nil {
			return nil, err
		}
		if _, err := r.writeGroup(tree, name, contentsOf(options.Groups[name]), all); err != nil {
			return nil, fmt.Errorf("the group %q: %w", name, err)
		}
	}
	return g, tree.Write(durable.File{Path: zarr.ConsolidatedFile, Content: all.consolidated()})
}
