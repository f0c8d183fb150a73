package drawstore

import (
	"github.com/kurumi-mcmc/kurumi/internal/storage/zarr"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// statRow is a trace.Stats as numbers, in the order of statNames.
type statRow [9]float64

const divergingStat, maxDepthStat = 7, 8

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

// putStats is written out, since a loop over statKinds adds 2% to a run of cheap draws.
func (s *schema) putStats(block []byte, i int, stats *trace.Stats) {
	a := s.stats[:len(statKinds)]
	putFloat(block, a[0].offset+8*i, stats.LogDensity)
	putFloat(block, a[1].offset+8*i, stats.LogLikelihood)
	putFloat(block, a[2].offset+8*i, stats.Energy)
	putFloat(block, a[3].offset+8*i, stats.AcceptRate)
	putFloat(block, a[4].offset+8*i, stats.StepSize)
	putBits(block, a[5].offset+8*i, uint64(stats.Steps))
	putBits(block, a[6].offset+8*i, uint64(stats.TreeDepth))
	block[a[7].offset+i] = byteOf(stats.Divergent)
	block[a[8].offset+i] = byteOf(stats.MaxDepthHit)
}

func (r *statRow) stats() trace.Stats {
	return trace.Stats{
		LogDensity: r[0], LogLikelihood: r[1], Energy: r[2], AcceptRate: r[3], StepSize: r[4],
		Steps: int(r[5]), TreeDepth: int(r[6]), Divergent: r[7] != 0, MaxDepthHit: r[8] != 0,
	}
}

func byteOf(b bool) byte {
	if b {
		return 1
	}
	return 0
}
