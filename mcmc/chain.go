package mcmc

import (
	"errors"
	"fmt"

	"github.com/kurumi-mcmc/kurumi/hmc"
	"github.com/kurumi-mcmc/kurumi/internal/stream"
	"github.com/kurumi-mcmc/kurumi/internal/vec"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// runChain starts, warms up and samples one chain. Being cancelled is no error.
func (r *run) runChain(index int) (err error) {
	defer catch(&err)
	if r.ctx.Err() != nil {
		return nil
	}
	evaluator := r.posterior.NewEvaluator()
	if cores := r.options.Workers / r.options.Chains; cores > 1 {
		defer evaluator.SetWorkers(cores)()
	}

	chain, err := r.startChain(index, evaluator)
	if err == nil {
		err = r.iterate(index, chain, evaluator)
	}
	if improper, ok := errors.AsType[*hmc.ImproperError](err); ok {
		return fmt.Errorf("%w: its density does not fall away as %s moves off; give that a proper prior",
			ErrImproper, r.posterior.CoordinateName(improper.Coordinate))
	}
	if errors.Is(err, hmc.ErrInterrupted) {
		return nil
	}
	return err
}

func (r *run) startChain(index int, evaluator *model.Evaluator) (*hmc.Chain, error) {
	// Starts take the negative streams, and the chains themselves the rest.
	random := stream.New(r.options.Seed, -1-index)
	given := r.options.start(index)
	start, err := r.posterior.Start(random.Rand, evaluator, given)
	if err != nil {
		return nil, err
	}
	config := r.options.config()
	config.Cost, config.Interrupt = evaluator.Cost(), r.interrupt
	if len(given) == 0 {
		// Failing to find a second start is no reason to give up the first.
		config.SecondStart, _ = r.posterior.Start(random.Rand, evaluator, nil)
	}
	return hmc.NewChain(evaluator, start, r.options.Seed, index, config)
}

func (r *run) iterate(index int, chain *hmc.Chain, evaluator *model.Evaluator) error {
	recorder := r.recorder.Chain(index)
	row := vec.Aligned(r.width + r.priors)
	values, logPriors := row[:r.width], row[r.width:]

	progress := Progress{Chain: index, Warming: true}
	warmupGradients := 0
	defer func() {
		if progress.Warming {
			warmupGradients = chain.Gradients()
		}
		recorder.SetWork(trace.Work{
			WarmupIterations:  progress.Warmup,
			WarmupGradients:   warmupGradients,
			SamplingGradients: chain.Gradients() - warmupGradients,
		})
	}()

	for progress.Draws < r.options.Draws && r.ctx.Err() == nil {
		info, err := chain.Next()
		if err != nil {
			return err
		}
		if progress.Warming {
			progress.Warmup++
			progress.Warming, warmupGradients = chain.Warming(), chain.Gradients()
		} else {
			rest := evaluator.Record(chain.Position(), values, logPriors)
			if err := recorder.Append(values, logPriors, stats(&info, rest)); err != nil {
				return err
			}
			progress.Draws++
			if info.Divergent {
				progress.Divergences++
			}
		}
		if r.options.Progress != nil {
			r.report(progress)
		}
	}
	return nil
}

// stats describes a draw, given the part of its log density that is not likelihood.
func stats(info *hmc.Info, rest float64) trace.Stats {
	return trace.Stats{
		LogDensity:    info.LogDensity,
		LogLikelihood: info.LogDensity - rest,
		Energy:        info.Energy,
		AcceptRate:    info.AcceptRate,
		StepSize:      info.StepSize,
		Steps:         info.Steps,
		TreeDepth:     info.TreeDepth,
		Divergent:     info.Divergent,
		MaxDepthHit:   info.MaxDepthHit,
	}
}
