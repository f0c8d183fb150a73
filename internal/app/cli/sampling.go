package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// A small model with no more draws is over so soon that checkpoints would be most of its time.
const quickDraws = 10_000

var (
	errInterrupted = errors.New("interrupted")
	errNoDraws     = fmt.Errorf("%w: the time ran out before the first draw", mcmc.ErrUnreliable)
)

// sampling is one run of the sampler on a model.
type sampling struct {
	cmd     *cobra.Command
	model   *model.Model
	about   subject
	options mcmc.Options
	result  resultFlags
}

// into samples to a new store.
func (s sampling) into(out destination) error {
	s.options.Store.Overwrite = out.overwrite
	s.options.Store.About = s.about
	if _, err := store.Open(out.path); err == nil && !out.overwrite {
		return fmt.Errorf("%s holds a fit: %w", out.path, fs.ErrExist)
	}
	if err := mcmc.Prepare(s.model, out.path, s.options); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is not a stored fit, so it is never replaced; choose another --out", out.path)
	} else if err != nil {
		return err
	}
	stored, err := store.Open(out.path)
	if err != nil {
		return err
	}
	return s.resume(stored)
}

func (s sampling) resume(stored *store.Store) error {
	latest, err := watch(s, stored.Lengths(), func(ctx context.Context, options mcmc.Options) (*store.Store, error) {
		return mcmc.Resume(ctx, s.model, stored.Path(), options)
	})
	if errors.Is(err, errInterrupted) {
		return interrupted(cmp.Or(latest, stored), true)
	}
	return s.conclude(latest, err)()
}

// unsaved samples without --out. A long run still goes to a temporary store,
// which is kept only if the run is interrupted.
func (s sampling) unsaved() (err error) {
	if s.options.Store.Attributes, err = s.about.Attributes(); err != nil {
		return err
	}
	if s.about.isSmall(s.model) && s.options.Draws <= quickDraws/s.options.Chains && s.options.TargetESS == 0 {
		return s.inMemory()
	}
	path, err := temporaryStore()
	if err != nil {
		return s.inMemory()
	}
	s.options.Store.OmitData = true
	stored, err := watch(s, nil, func(ctx context.Context, options mcmc.Options) (*store.Store, error) {
		return mcmc.SampleTo(ctx, s.model, path, options)
	})
	if errors.Is(err, errInterrupted) && stored != nil {
		return cmp.Or(s.about.SaveData(stored), interrupted(stored, true))
	}
	finish := s.conclude(stored, err)
	_ = os.RemoveAll(filepath.Dir(path)) // before printing, since a closed pipe ends the process
	return finish()
}

func (s sampling) inMemory() error {
	tr, err := watch(s, nil, func(ctx context.Context, options mcmc.Options) (*trace.Trace, error) {
		return mcmc.Sample(ctx, s.model, options)
	})
	if !errors.Is(err, errInterrupted) || tr.Len() == 0 {
		return s.conclude(tr, err)()
	}
	var stored *store.Store
	path, err := temporaryStore()
	if err == nil {
		err = store.Save(path, tr, store.Options{Attributes: s.options.Store.Attributes})
	}
	if err == nil {
		stored, err = store.Open(path)
	}
	if err != nil {
		return s.conclude(tr, fmt.Errorf("%w, and the draws could not be kept: %w", errInterrupted, err))()
	}
	return interrupted(stored, false)
}

func temporaryStore() (string, error) {
	folder, err := os.MkdirTemp("", "kurumi-")
	return filepath.Join(folder, "fit.zarr"), err
}

// stopSignals ask a command to stop.
var stopSignals = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}

// untilSignal returns a context that the first of the signals ends. A second ends the
// process at once, as the first does at any other time.
func untilSignal(ctx context.Context, signals []os.Signal) (context.Context, func()) {
	ctx, stop := signal.NotifyContext(ctx, signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// watch samples with progress bars, until Ctrl-C.
func watch[D trace.Draws](s sampling, made []int, sample func(context.Context, mcmc.Options) (D, error)) (D, error) {
	ctx, stop := untilSignal(s.cmd.Context(), stopSignals)
	defer stop()
	if isTerminal(s.cmd.ErrOrStderr()) {
		var erase func()
		s.options.Progress, erase = showProgress(s.cmd.ErrOrStderr(), s.options, made)
		defer erase()
	}
	drawn, err := sample(ctx, s.options)
	if err != nil && ctx.Err() != nil {
		err = errInterrupted
	}
	return drawn, err
}

// conclude summarises the draws that there are, whatever ended the run. finish
// prints the summary, and no longer needs them.
func (s sampling) conclude(drawn trace.Draws, ended error) (finish func() error) {
	if draws.OrEmpty(drawn).Len() == 0 {
		return func() error { return cmp.Or(ended, errNoDraws) }
	}
	summary, err := summarize(s.cmd.Context(), drawn, s.about, s.result.mass)
	return func() error {
		if err == nil {
			err = s.result.print(s.cmd, s.about, summary)
		}
		return cmp.Or(err, ended)
	}
}

func interrupted(kept *store.Store, resumable bool) error {
	path := shellWord(kept.Path())
	next := "kurumi resume " + path
	if !resumable {
		next = "give the same command again"
	}
	if kept.Len() == 0 {
		return fmt.Errorf("%w during warm-up\nTo go on:  %s", errInterrupted, next)
	}
	return fmt.Errorf("%w; %d draws are kept\nTo see them:  kurumi summary %s\nTo go on:     %s", errInterrupted, kept.Len(), path, next)
}

var plainPath = regexp.MustCompile(`^[\pL\pN_./:+@-]+$`)

// shellWord writes a path so that it can be pasted into a shell.
func shellWord(path string) string {
	switch {
	case plainPath.MatchString(filepath.ToSlash(path)):
		return path
	case filepath.Separator == '\\':
		return `"` + path + `"`
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
