package main

import (
	"context"
	"runtime"
	"sync"

	"github.com/kurumi-mcmc/kurumi/bench/torture"
)

// A plan says which seeds each target gets.
type plan struct {
	first              uint64
	seeds, costlySeeds uint
}

func (p plan) seedsOf(t torture.Target) []uint64 {
	n := p.seeds
	if t.Costly {
		n = min(n, p.costlySeeds)
	}
	seeds := make([]uint64, n)
	for i := range seeds {
		seeds[i] = p.first + uint64(i)
	}
	return seeds
}

// fit runs each target's seeds side by side, and hands over the results in order.
func (p plan) fit(ctx context.Context, targets []torture.Target, take func(torture.Result) error) error {
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	for _, t := range targets {
		seeds := p.seedsOf(t)
		fits, errs := make([]torture.Result, len(seeds)), make([]error, len(seeds))
		var running sync.WaitGroup
		for i, seed := range seeds {
			cores <- struct{}{}
			running.Go(func() {
				fits[i], errs[i] = t.Fit(ctx, seed)
				<-cores
			})
		}
		running.Wait()
		for i, r := range fits {
			if errs[i] != nil {
				return errs[i]
			}
			if err := take(r); err != nil {
				return err
			}
		}
	}
	return nil
}
