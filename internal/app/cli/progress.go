package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/mcmc"
)

const (
	barDelay = 200 * time.Millisecond // a quicker fit shows no bars
	barWidth = 30
	mostBars = 16
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// chainBar is what one chain last reported. The chain only notes it, and the bar
// reads it when it is drawn, so drawing never slows a chain.
type chainBar struct {
	mu     sync.Mutex
	wanted int
	latest mcmc.Progress
	// first is the chain's first report after warm-up, made at start.
	first mcmc.Progress
	start time.Time
}

func (c *chainBar) note(p mcmc.Progress) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.latest = p; p.Warming {
		c.start = time.Time{}
	} else if c.start.IsZero() {
		c.first, c.start = p, time.Now()
	}
}

func (c *chainBar) status(decor.Statistics) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.latest
	switch {
	case p.Warming:
		return fmt.Sprintf("warming up, %d iterations", p.Warmup)
	case p.Draws == 0:
		return "waiting"
	}
	text := fmt.Sprintf("%d/%d draws", p.Draws, max(p.Draws, c.wanted))
	if p.Divergences > 0 {
		text += fmt.Sprintf(", %d divergent", p.Divergences)
	}
	if made := p.Draws - c.first.Draws; !c.start.IsZero() && made > 0 && p.Draws < c.wanted {
		left := time.Since(c.start) / time.Duration(made) * time.Duration(c.wanted-p.Draws)
		text += fmt.Sprintf(", %v left", left.Truncate(time.Second)+time.Second)
	}
	return text
}

func (c *chainBar) fill(plain mpb.BarFiller) mpb.BarFiller {
	return mpb.BarFillerFunc(func(w io.Writer, s decor.Statistics) error {
		c.mu.Lock()
		s.Current = min(int64(c.latest.Draws), s.Total)
		c.mu.Unlock()
		return plain.Fill(w, s)
	})
}

// showProgress draws a bar for each chain, from the draws it has made, until erase is called.
func showProgress(terminal io.Writer, options mcmc.Options, made []int) (report func(mcmc.Progress), erase func()) {
	screen, eraseBars := newScreen(terminal)
	states := make([]chainBar, min(options.Chains, mostBars))
	var bars []*mpb.Bar
	for chain := range states {
		state := &states[chain]
		if state.wanted = options.Draws; chain < len(made) {
			state.latest.Draws = made[chain]
		}
		bars = append(bars, screen.New(int64(options.Draws), mpb.BarStyle().Padding(" "), mpb.BarWidth(barWidth), mpb.BarFillerMiddleware(state.fill),
			mpb.PrependDecorators(decor.Name(fmt.Sprint("chain ", chain), decor.WCSyncWidthR)),
			mpb.AppendDecorators(decor.Any(state.status))))
	}
	report = func(p mcmc.Progress) {
		if p.Chain < len(states) {
			states[p.Chain].note(p)
		}
	}
	return report, func() { eraseBars(bars...) }
}

// showBatchProgress draws one bar for all the fits of a batch, until erase is called.
func showBatchProgress(terminal io.Writer) (report func(batch.Progress), erase func()) {
	screen, eraseBars := newScreen(terminal)
	var latest atomic.Pointer[batch.Progress]
	latest.Store(new(batch.Progress))
	bar := screen.New(0, mpb.BarStyle().Padding(" "), mpb.BarWidth(barWidth),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return latest.Load().String() })))
	return func(p batch.Progress) {
		latest.Store(&p)
		bar.SetTotal(int64(p.Total), false)
		bar.SetCurrent(int64(p.Done))
	}, func() { eraseBars(bar) }
}

func newScreen(terminal io.Writer) (screen *mpb.Progress, erase func(...*mpb.Bar)) {
	due := make(chan any)
	timer := time.AfterFunc(barDelay, func() { close(due) })
	screen = mpb.New(mpb.WithOutput(terminal), mpb.WithAutoRefresh(), mpb.WithRenderDelay(due))
	return screen, func(bars ...*mpb.Bar) {
		if timer.Stop() {
			screen.Shutdown()
			return
		}
		for _, bar := range bars {
			bar.Abort(true)
		}
		screen.Wait()
	}
}
