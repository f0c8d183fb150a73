package drawstore

import (
	"cmp"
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
}

var errNoSource = failure.Errorf("store", "the trace is nil")

// Create makes a store with no draws yet, and any folders above it.
func Create(path string, layout trace.Layout, options Options) (*Store, error) {
	return create(path, layout, options, nil)
}

// Save makes a store with all the draws of a trace, or of another store.
func Save(path string, source trace.Source, options Options) error {
	if source == nil {
		return errNoSource
	}
	_, err := create(path, layoutOf(source), options, source)
	return err
}

func create(path string, layout trace.Layout, options Options, source trace.Source) (s *Store, err error) {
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
	r := &root{path: path, header: header{Attributes: maps.Clone(options.Attributes), FoldCase: stage.FoldsCase()}}
	g, err := r.build(stage, layout, options)
	if err != nil {
		return nil, failure.Errorf("store", "cannot create %s: %w", path, err)
	}
	if source != nil {
		if err := g.fill(source); err != nil {
			return nil, err
		}
	}
	if err := stage.Move(r.path, path, replace); err != nil {
		return nil, prefixed(err)
	}
	r.path = path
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

// build makes the store within the stage, and points the root there.
func (r *root) build(stage *durable.Stage, layout trace.Layout, options Options) (*Group, error) {
	if err := needUTF8(slices.AppendSeq(slices.Collect(maps.Keys(r.Attributes)), maps.Values(r.Attributes))...); err != nil {
		return nil, err
	}
	g, err := r.newGroup(Posterior, layout, options.BlockDraws)
	if err != nil {
		return nil, err
	}
	observed, errObserved := r.addData(observedGroup, &r.Observed, options.Observed)
	constant, errConstant := r.addData(constantGroup, &r.Constant, options.Constant)
	if err := errors.Join(errObserved, errConstant); err != nil {
		return nil, err
	}
	own := r.metadata()
	files := slices.Concat(g.files(), observed, constant, own.files())
	maps.Copy(own, g.metadata(0))
	files = append(files, durable.File{Path: zarr.ConsolidatedFile, Content: own.consolidated()}, r.headerFile())
	r.path, err = stage.PrepareTree(r.path, files)
	return g, err
}

func (r *root) headerFile() durable.File {
	return durable.File{Path: recordsFolder + "/" + headerFile, Content: seal(headerFile, r.header)}
}

func (r *root) newGroup(name string, layout trace.Layout, blockDraws int) (*Group, error) {
	if _, err := layout.Width(); err != nil {
		return nil, err
	}
	s, err := newSchema(name, layoutRecordOf(layout, cmp.Or(blockDraws, layout.Draws)), r.FoldCase)
	if err != nil {
		return nil, err
	}
	return &Group{root: r, name: name, schema: s, shown: s.values, chains: slices.Repeat([]manifest{{Wanted: layout.Draws}}, layout.Chains)}, nil
}

// files returns all the files of a group that has no draws yet.
func (g *Group) files() []durable.File {
	records := recordsFolder + "/" + g.name + "/"
	files := append(g.metadata(0).files(), durable.File{Path: records + layoutFile, Content: seal(layoutFile, g.schema.layoutRecord)})
	for c, m := range g.chains {
		files = append(files, durable.File{Path: records + manifestFile(c), Content: seal(manifestFile(c), m)})
	}
	for _, d := range g.schema.datasets {
		files = append(append(files, d.labelFiles()...),
			countingFile(d.name+"/chain", 0, len(g.chains)), countingFile(d.name+"/draw", 0, g.schema.countingChunk()))
	}
	return files
}

func layoutOf(source trace.Source) trace.Layout {
	lengths := source.Lengths()
	return trace.Layout{
		Variables: source.Variables(), Priors: source.Priors(), HasStats: source.HasStats(),
		Chains: len(lengths), Draws: slices.Max(append(lengths, 0)),
	}
}

// wantedOf returns a number of draws that the source's chains all have if, and
// only if, it is complete.
func wantedOf(source trace.Source) int {
	if source.Incomplete() {
		return slices.Min(source.Lengths()) + 1
	}
	return slices.Min(source.Lengths())
}

func (g *Group) fill(source trace.Source) error {
	wanted := wantedOf(source)
	for c, work := range source.Work() {
		w, err := g.Writer(c)
		if err != nil {
			return err
		}
		err = source.EachDraw(c, func(d trace.Draw) error { return w.Append(d.Values, d.LogPriors, d.Stats) })
		if err == nil {
			err = w.Commit(Checkpoint{Wanted: wanted, Work: work, Final: true})
		}
		if err := cmp.Or(err, w.close(c == len(g.chains)-1)); err != nil {
			return err
		}
	}
	return nil
}
