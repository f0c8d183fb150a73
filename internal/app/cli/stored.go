package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/app/jobs"
	"github.com/kurumi-mcmc/kurumi/internal/storage/signature"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/arviz"
	"github.com/kurumi-mcmc/kurumi/trace/stancsv"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

const drawsArguments = "a stored fit, or one CmdStan CSV file for each chain"

// fit is a set of draws, and what is known of their model.
type fit struct {
	draws trace.Draws
	store *store.Store // nil for the draws of another program
	about subject      // nil unless the command made them
}

// openDraws opens a store, a Zarr folder from ArviZ, or CmdStan's files.
func openDraws(paths []string) (f fit, err error) {
	info, err := os.Stat(paths[0])
	switch {
	case err != nil:
		return f, err
	case !info.IsDir():
		if err := refuseBinary(paths[0], info); err != nil {
			return f, err
		}
		f.draws, err = stancsv.ReadFiles(paths...)
		return f, err
	case jobs.IsFolder(paths[0]):
		return f, fmt.Errorf("%s has a fit for each group; name one of the .zarr folders in it, or use summary or export --to summary", paths[0])
	case len(paths) > 1:
		return f, fmt.Errorf("give one stored fit at a time, not %q", paths)
	}
	if f.store, err = store.Open(paths[0]); err != nil {
		f.draws, err = arviz.Load(paths[0])
		return f, err
	}
	f.draws = f.store
	f.about, err = subjectOf(f.store)
	return f, err
}

// refuseBinary names a file of draws in another format, such as the netCDF that PyMC's users save.
func refuseBinary(path string, info os.FileInfo) error {
	if !info.Mode().IsRegular() {
		return nil // A pipe can be read only once.
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, signature.Size))
	if name := signature.Name(string(head)); name != "" {
		return fmt.Errorf("%s is %s; give CmdStan's CSV files, or a Zarr folder, which ArviZ 1.x saves with to_zarr", path, name)
	}
	return err
}

// openOwn opens a store that the command made.
func openOwn(path string) (fit, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return fit{}, fmt.Errorf("%s is a file; a stored fit is the folder that --out makes", path)
	}
	f, err := openDraws([]string{path})
	if err == nil && f.about == nil {
		err = fmt.Errorf("%s has no formula or program, so neither kurumi fit nor sample made it; summary, report and export can still read it", path)
	}
	return f, err
}

// check returns an error that matches [mcmc.ErrUnreliable] if the draws are unfit for use.
func (f fit) check() error {
	verdict, err := diagnostics.CheckStore(f.draws)
	if verdict != nil {
		verdict = fmt.Errorf("%w: %w", mcmc.ErrUnreliable, verdict)
	}
	return errors.Join(err, verdict)
}
