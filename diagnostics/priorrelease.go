package diagnostics

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// The first release stored only a prior's sds. Its fits are judged as it judged them.

func looksNonCentred(p trace.Prior) bool {
	const fewestGroups = 3
	return len(p.SD) >= fewestGroups && !slices.ContainsFunc(p.SD, func(sd float64) bool { return sd != 1 })
}

// looksNormalAboutZero reports whether the mean log prior is that of independent
// normals with mean 0 and the prior's sds.
func (p *auditedPrior) looksNormalAboutZero(rows []Row, draws int) bool {
	n, squares := float64(len(p.SD)), 0.0
	for i, sd := range p.SD {
		row := rows[p.first+i]
		squares += (row.Mean*row.Mean + row.SD*row.SD*(1-1/float64(draws))) / (sd * sd)
	}
	return math.Abs(p.mean+n/2*math.Log(2*math.Pi)+vec.SumLog(p.SD)+squares/2) <= 1e-5*(n+squares)
}
