package cmdstan

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/kurumi-mcmc/kurumi/mcmc"
)

// progress prints CmdStan's lines, and times the chains.
type progress struct {
	*sampling
	refresh int
	chains  []chainProgress
	// inTurns says that one chain runs at a time, so each has taken the time since the latest note of any.
	inTurns bool
	latest  time.Time
}

type chainProgress struct {
	warmup, sampling time.Duration
	latest           time.Time
	// shown is the furthest iteration that has been considered for printing.
	shown, restarts int
}

func newProgress(s *sampling) *progress {
	p := &progress{
		sampling: s, refresh: s.arguments.at("output", "refresh").int(), chains: make([]chainProgress, len(s.outputs)),
		inTurns: s.threads() == 1, latest: s.began,
	}
	for chain := range p.chains {
		p.chains[chain].latest = s.began
	}
	return p
}

// note follows each iteration of warm-up, and each draw. The time of discarded draws counts as warm-up.
func (p *progress) note(chain int, at mcmc.Progress) {
	c, now := &p.chains[chain], time.Now()
	if p.inTurns {
		c.latest = p.latest
	}
	if at.Restarts > c.restarts && c.sampling > 0 && p.refresh > 0 {
		p.say("%sThe draws were poor, so Kurumi tunes the chain again and takes new ones.", p.prefix(chain))
	}
	iteration := min(at.Warmup, p.warmup)
	if at.Draws == 0 {
		c.warmup += c.sampling + now.Sub(c.latest)
		c.sampling = 0
	} else {
		c.sampling += now.Sub(c.latest)
		iteration = p.warmup + min(at.Draws*p.thin, p.draws)
	}
	c.latest, p.latest, c.restarts = now, now, at.Restarts
	if p.refresh == 0 || iteration <= c.shown {
		return
	}
	begins := c.shown == 0 || c.shown <= p.warmup && iteration > p.warmup
	if (begins || iteration/p.refresh > c.shown/p.refresh) && iteration < p.warmup+p.draws {
		p.show(chain, iteration)
	}
	c.shown = iteration
}

func (p *progress) prefix(chain int) string {
	if len(p.chains) == 1 {
		return ""
	}
	return fmt.Sprintf("Chain [%d] ", p.id+chain)
}

func (p *progress) show(chain, iteration int) {
	total, phase := p.warmup+p.draws, "Sampling"
	if iteration <= p.warmup {
		phase = "Warmup"
	}
	p.say("%sIteration: %*d / %d [%3d%%]  (%s)", p.prefix(chain), len(strconv.Itoa(total)), iteration, total, 100*iteration/max(1, total), phase)
}

func (p *progress) timing(chain int) []string {
	return timingLines(span{"Warm-up", p.chains[chain].warmup}, span{"Sampling", p.chains[chain].sampling})
}

func (p *progress) finish() {
	for chain := range p.chains {
		if p.refresh > 0 {
			p.show(chain, p.warmup+p.draws)
		}
		p.say("%s", strings.Join(p.timing(chain), "\n"))
	}
}
