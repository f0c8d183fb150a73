package mcmc

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"runtime"
	"time"

	"github.com/kurumi-mcmc/kurumi/hmc"
	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A Sampler is a way to move from one draw to the next. All are exact.
type Sampler = transition.Sampler

const (
	// AutoSampler is NUTS, except where warm-up finds the posterior nearly
	// normal. There most draws come from a cheaper trajectory of fixed length.
	AutoSampler = transition.AutoSampler
	// NUTS makes every draw with the No-U-Turn sampler.
	NUTS = transition.NUTS
	// HMC is static Hamiltonian Monte Carlo, with a jittered number of steps.
	HMC = transition.HMC
	// TextbookNUTS is NUTS with Stan's warm-up on the model as written, and nothing
	// else. It is slow, and is for checking a result that seems suspect.
	TextbookNUTS = transition.TextbookNUTS
)

// A Metric is the form in which warm-up learns the posterior's shape.
type Metric = hmc.MetricKind

const (
	// AutoMetric lets warm-up choose the form that promises the least work.
	AutoMetric = hmc.AutoMetric
	// Diagonal learns a scale for each coordinate.
	Diagonal = hmc.Diagonal
	// LowRank also learns the strongest correlations.
	LowRank = hmc.LowRank
	// Dense learns every correlation.
	Dense = hmc.Dense
)

// Options adjust a run. The zero value is a good default.
type Options struct {
	// Draws is the number kept from each chain. Zero means 1000.
	Draws int
	// Chains is the number of independent chains. Zero means 4.
	Chains int
	// Seed fixes the draws. Zero is a seed like any other.
	Seed uint64
	// FirstChain numbers the chains from there. Runs that share a seed and have no
	// numbers in common are independent, and differ in their starts as one run's chains do.
	FirstChain int
	// Apart says that these chains cannot be compared with the others of a fit, as when each has a run of its own.
	// Each then tries twice the starts, or four times if they lead to different modes.
	Apart bool
	// Workers caps the cores in use. Zero means all. It never changes the draws.
	Workers int

	// TargetESS makes the run go on past Draws until every element has this bulk and
	// tail effective sample size. Where it stops is as reproducible as the draws.
	TargetESS float64
	// TimeBudget stops the run after so long, with no error for draws that it lacks.
	TimeBudget time.Duration
	// MaxDraws is the most that TargetESS or TimeBudget may take from each chain.
	// Zero means 100 times Draws with a TargetESS, and otherwise Draws.
	MaxDraws int
	// MemoryLimit is the most bytes of draws that [Sample] may hold. Zero means half
	// of the machine's memory, its container's or GOMEMLIMIT, whichever is least.
	MemoryLimit int64
	// Store is for [SampleTo] and [Resume].
	Store StoreOptions

	// Warmup is the number of iterations that tune each chain and are not kept.
	// Zero means as many as the posterior needs, and more if the draws are poor.
	Warmup int
	// MaxWarmup limits each warm-up whose length is left to the sampler. Zero means no limit.
	MaxWarmup int
	// TargetAccept is the least mean acceptance rate to aim for. Nearer 1 means
	// smaller steps. Zero means 0.8.
	TargetAccept float64
	// MaxDepth limits a trajectory to 2^MaxDepth - 1 steps. Zero means 10.
	MaxDepth int
	// Sampler and Metric are chosen by warm-up unless they are set.
	Sampler Sampler
	Metric  Metric
	// Steps is the mean number of steps of the HMC sampler. Zero leaves it to warm-up.
	Steps int
	// AsWritten turns automatic reparameterisation off.
	AsWritten bool
	// StepSize fixes the size of the leapfrog step. Zero leaves it to warm-up.
	StepSize float64
	// InverseMetric fixes the inverse mass matrix, and implies AsWritten. It is the
	// diagonal, or the whole matrix row by row, over the unconstrained coordinates.
	InverseMetric []float64

	// Thin keeps one iteration in so many. Draws still counts those kept. Zero means 1.
	Thin int
	// KeepWarmup keeps the draws of warm-up, apart from the others.
	KeepWarmup bool
	// Record names the parameters and derived values to keep. None means all.
	Record []string

	// Start gives starting values by parameter name, on the parameters' own
	// scale. Parameters left out start at random.
	Start map[string][]float64
	// ChainStarts, if given, has one entry for each chain, which overrides Start
	// name by name.
	ChainStarts []map[string][]float64
	// Earlier is a fit of much the same posterior, in memory or in a store. Chains take their
	// starts and tuning from it. If it does not suit, they warm up as usual.
	Earlier trace.Source `json:"-"`

	// Progress is called after every iteration of every chain, never
	// concurrently. The chains wait for it, so it should be quick.
	Progress func(Progress) `json:"-"`
}

// Progress says how far one chain has come.
type Progress struct {
	Chain       int
	Warming     bool // the chain has more warm-up to do
	Warmup      int  // warm-up iterations so far
	Draws       int  // draws kept so far
	Divergences int  // among those draws
	// Restarts counts the times that the chain went back to warm-up, and its draws
	// back to zero, because it was stranded or the draws were poor.
	Restarts int
}

// Resolved returns the options with their defaults filled in, or the error that
// sampling with them would give.
func (o Options) Resolved() (Options, error) {
	o, err := o.resolve()
	return o, prefixed(err)
}

func (o Options) resolve() (Options, error) {
	if err := vec.CheckPath(); err != nil {
		return o, err
	}
	for _, count := range []struct {
		name  string
		value int64
	}{
		{"Draws", int64(o.Draws)}, {"Chains", int64(o.Chains)}, {"Workers", int64(o.Workers)}, {"Warmup", int64(o.Warmup)},
		{"MaxDepth", int64(o.MaxDepth)}, {"Steps", int64(o.Steps)}, {"MaxDraws", int64(o.MaxDraws)}, {"MemoryLimit", o.MemoryLimit},
		{"FirstChain", int64(o.FirstChain)}, {"MaxWarmup", int64(o.MaxWarmup)},
		{"Thin", int64(o.Thin)}, {"TimeBudget", int64(o.TimeBudget)}, {"CheckpointEvery", int64(o.Store.CheckpointEvery)},
	} {
		if count.value < 0 {
			return o, &OptionError{count.name, count.value, "give a positive number, or 0 for the default"}
		}
	}
	o.Draws, o.Chains = cmp.Or(o.Draws, 1000), cmp.Or(o.Chains, 4)
	if v := reflect.ValueOf(o.Earlier); v.Kind() == reflect.Pointer && v.IsNil() { // as before a service's first fit
		o.Earlier = nil
	}
	o.Thin = cmp.Or(o.Thin, 1)
	o.MaxDepth = cmp.Or(o.MaxDepth, transition.DefaultDepth)
	o.Store.CheckpointEvery = cmp.Or(o.Store.CheckpointEvery, 2*time.Second)
	if cores := runtime.GOMAXPROCS(0); o.Workers == 0 || o.Workers > cores {
		o.Workers = cores
	}

	var err error
	switch {
	case !(o.TargetAccept >= 0 && o.TargetAccept < 1):
		err = &OptionError{"TargetAccept", o.TargetAccept, "it must lie between 0 and 1"}
	case !(o.TargetESS >= 0) || math.IsInf(o.TargetESS, 0):
		err = &OptionError{"TargetESS", o.TargetESS, "give a positive number, or 0 for none"}
	case !(o.StepSize >= 0) || math.IsInf(o.StepSize, 0):
		err = &OptionError{"StepSize", o.StepSize, "give a positive number, or 0 to have it tuned"}
	case len(o.InverseMetric) > 0 && o.Metric != AutoMetric:
		err = fmt.Errorf("an InverseMetric leaves no %v metric to fit; give one or the other", o.Metric)
	case o.Sampler == TextbookNUTS && o.Metric == LowRank:
		err = errors.New("TextbookNUTS has a Diagonal or a Dense metric")
	case o.MaxDraws > 0 && o.TargetESS == 0 && o.TimeBudget == 0:
		err = fmt.Errorf("a MaxDraws of %d needs a TargetESS or a TimeBudget; without them, set Draws", o.MaxDraws)
	case o.MaxDraws > 0 && o.MaxDraws < o.Draws:
		err = fmt.Errorf("MaxDraws is %d, which is under the %d of Draws", o.MaxDraws, o.Draws)
	case o.MaxWarmup > 0 && (o.Warmup > 0 || o.Sampler == TextbookNUTS):
		err = fmt.Errorf("a MaxWarmup of %d is for a warm-up whose length is left to the sampler", o.MaxWarmup)
	case o.FirstChain >= streamsPerRestart/2:
		err = &OptionError{"FirstChain", o.FirstChain, fmt.Sprint("it must be under ", streamsPerRestart/2)}
	case o.MaxDepth > transition.MostDepth:
		err = &OptionError{"MaxDepth", o.MaxDepth, fmt.Sprint("the limit is ", transition.MostDepth)}
	case o.Sampler < AutoSampler || o.Sampler > TextbookNUTS:
		err = fmt.Errorf("there is no Sampler %d; use AutoSampler, NUTS, HMC or TextbookNUTS", o.Sampler)
	case o.Metric < AutoMetric || o.Metric > Dense:
		err = fmt.Errorf("there is no Metric %d; use AutoMetric, Diagonal, LowRank or Dense", o.Metric)
	case o.Steps > 0 && o.Sampler != HMC:
		err = fmt.Errorf("a Steps of %d needs Sampler: HMC, since NUTS finds its own", o.Steps)
	case o.Steps >= 1<<o.MaxDepth:
		err = fmt.Errorf("a Steps of %d needs a MaxDepth above %d", o.Steps, o.MaxDepth)
	case o.Earlier != nil && o.Sampler == TextbookNUTS:
		err = errors.New("TextbookNUTS takes no tuning from an Earlier fit")
	case len(o.ChainStarts) > 0 && len(o.ChainStarts) != o.Chains:
		err = fmt.Errorf("ChainStarts has %d entries for %d chains", len(o.ChainStarts), o.Chains)
	}
	return o, err
}

// start returns the values given for one chain.
func (o *Options) start(chain int) map[string][]float64 {
	if len(o.ChainStarts) == 0 {
		return o.Start
	}
	values := map[string][]float64{}
	maps.Copy(values, o.Start)
	maps.Copy(values, o.ChainStarts[chain])
	return values
}

// reparameterises reports whether the sampler may choose its own coordinates.
func (o *Options) reparameterises() bool {
	return !o.AsWritten && len(o.InverseMetric) == 0 && o.Sampler != TextbookNUTS
}

// retunes reports whether the user has left the tuning to the sampler.
func (o *Options) retunes() bool {
	return o.Warmup == 0 && o.StepSize == 0 && o.Sampler != TextbookNUTS
}
