package store

import (
	"github.com/kurumi-mcmc/kurumi/internal/zarr"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// statRow is a trace.Stats as numbers, in the order of statNames.
type statRow [9]float64

const divergingStat = 7

var (
	// statNames are ArviZ's, but for the second, which it does not have.
	statNames = [len(statRow{})]string{
		"lp", "total_log_likelihood", "energy", "acceptance_rate", "step_size",
		"n_steps", "tree_depth", "diverging", "reached_max_treedepth",
	}
	statKinds = [len(statRow{})]zarr.Type{
		zarr.Float, zarr.Float, zarr.Float, zarr.Float, zarr.Float,
		zarr.Int, zarr.Int, zarr.Bool, zarr.Bool,
	}
)

func statVariables() []variableRecord {
	variables := make([]variableRecord, len(statNames))
	for k, name := range statNames {
		variables[k].Name = name
	}
	return variables
}

func statRowOf(s *trace.Stats) statRow {
	return statRow{
		s.LogDensity, s.LogLikelihood, s.Energy, s.AcceptRate, s.StepSize,
		float64(s.Steps), float64(s.TreeDepth), number(s.Divergent), number(s.MaxDepthHit),
	}
}

func (r *statRow) stats() trace.Stats {
	return trace.Stats{
		LogDensity: r[0], LogLikelihood: r[1], Energy: r[2], AcceptRate: r[3], StepSize: r[4],
		Steps: int(r[5]), TreeDepth: int(r[6]), Divergent: r[7] != 0, MaxDepthHit: r[8] != 0,
	}
}

func number(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
