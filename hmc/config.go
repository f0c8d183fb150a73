package hmc

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// maxDenseDim keeps a dense metric, and the work of fitting it, within a gigabyte or two.
const maxDenseDim = 4096

// Config holds a chain's settings. Its zero value is static HMC with an
// automatic warm-up.
type Config struct {
	// Kernel makes the transitions. One that keeps scratch space must not be
	// shared between chains. Nil means [Static].
	Kernel Kernel
	// QuarterTurns lets warm-up replace most of the kernel's transitions with
	// short ones of fixed length, if the posterior is close enough to normal.
	QuarterTurns bool
	// Textbook runs the kernel with plain leapfrog steps, after Stan's warm-up.
	Textbook bool
	// Metric restricts the form of the metric.
	Metric MetricKind
	// InverseMetric, if given, fixes the metric. It is the inverse mass matrix:
	// its diagonal, or the whole of it row by row.
	InverseMetric []float64
	// StepSize, if given, fixes the size of the leapfrog step.
	StepSize float64
	// Warmup is the number of warm-up iterations. Zero means as many as needed.
	Warmup int
	// MaxWarmup limits a warm-up whose length is not given. Zero means no limit.
	MaxWarmup int
	// TargetAccept is the least mean acceptance rate to aim for. Zero means 0.8.
	TargetAccept float64
	// MaxDepth limits trajectories to 2^MaxDepth - 1 steps. Zero means 10.
	MaxDepth int
	// Cost estimates one gradient's time in nanoseconds, to weigh it against
	// the metric's. It must not come from a clock if runs are to repeat. Zero
	// means unknown.
	Cost float64
	// OtherStarts are optimised from as well as the start. Warm-up begins in one
	// of the modes that they lead to, and in none that plainly holds no mass.
	OtherStarts [][]float64
	// MoreStarts, if given, is called for further starts: once, and twice more if they lead to
	// different heights. It is for a chain that will be compared with no other.
	MoreStarts func() [][]float64
	// Scales, if given, marks the coordinates that may be the log of a scale.
	Scales []bool
	// Earlier is set by package mcmc, for a chain that takes its tuning from an earlier fit.
	Earlier transition.Earlier
	// Interrupt, when set by any goroutine, stops the chain within one gradient.
	Interrupt *atomic.Bool
}

func (c *Config) check(dim int) error {
	switch {
	case c.Metric == Dense && dim > maxDenseDim:
		return fmt.Errorf("hmc: a dense metric is limited to %d coordinates, not %d; use low rank", maxDenseDim, dim)
	case slices.ContainsFunc(c.OtherStarts, func(start []float64) bool { return len(start) != dim }):
		return fmt.Errorf("hmc: each of OtherStarts must have %d coordinates", dim)
	case len(c.Scales) > 0 && len(c.Scales) != dim:
		return fmt.Errorf("hmc: Scales has %d coordinates, not %d", len(c.Scales), dim)
	case c.Metric < AutoMetric || c.Metric > Dense:
		return fmt.Errorf("hmc: unknown Metric %d", c.Metric)
	case c.Textbook && c.Metric == LowRank:
		return fmt.Errorf("hmc: the textbook metric is diagonal or dense, not %v", c.Metric)
	case c.Warmup < 0 || c.MaxDepth < 0:
		return fmt.Errorf("hmc: Warmup is %d and MaxDepth is %d; neither may be negative", c.Warmup, c.MaxDepth)
	case c.MaxWarmup < 0:
		return fmt.Errorf("hmc: MaxWarmup is %d; it must not be negative", c.MaxWarmup)
	case !(c.TargetAccept >= 0 && c.TargetAccept < 1):
		return fmt.Errorf("hmc: TargetAccept is %v; it must lie between 0 and 1", c.TargetAccept)
	case !(c.StepSize >= 0 && vec.Finite(c.StepSize)):
		return fmt.Errorf("hmc: StepSize is %v; it must be finite and not negative", c.StepSize)
	case !(c.Cost >= 0 && vec.Finite(c.Cost)):
		return fmt.Errorf("hmc: Cost is %v; it must be finite and not negative", c.Cost)
	}
	return nil
}

func (c *Config) fillDefaults(dim int) {
	c.TargetAccept = cmp.Or(c.TargetAccept, 0.8)
	c.MaxDepth = cmp.Or(c.MaxDepth, transition.DefaultDepth)
	c.Cost = cmp.Or(c.Cost, unknownCost+2*float64(dim))
	if c.Kernel == nil {
		c.Kernel = Static{}
	}
	if c.Textbook {
		c.Warmup = cmp.Or(c.Warmup, textbookWarmup)
	}
}
