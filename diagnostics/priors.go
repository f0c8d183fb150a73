package diagnostics

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// priorSource is the part of a trace that the prior checks read.
type priorSource interface {
	Len() int
	NumChains() int
	HasStats() bool
	Stats(chain int) ([]trace.Stats, error)
	Priors() []trace.Prior
	LogPrior(name string) ([][]float64, error)
}

// priorAudit gathers the evidence on priors as a summary visits each element. A
// nil audit, for draws that came without priors, gathers nothing.
type priorAudit struct {
	source            priorSource
	index             draws.Columns
	priors            []*auditedPrior // by variable; nil without a top-level prior
	total, likelihood component
	sensitivities     []Sensitivity // by column
	evidence          []priorEvidence
}

type auditedPrior struct {
	trace.Prior
	first          int     // the variable's first column
	mean, variance float64 // of the log prior over the draws
}

// priorEvidence is an element's response to its own prior and to the likelihood.
type priorEvidence struct{ own, likelihood response }

// newPriorAudit holds one log prior at a time, however many there are.
func newPriorAudit(source priorSource, index draws.Columns) (*priorAudit, error) {
	priors := source.Priors()
	if len(priors) == 0 || !source.HasStats() || source.Len() < mixing.MinChainDraws || len(index.Ends) == 0 {
		return nil, nil
	}
	likelihood := make([]float64, 0, source.Len())
	for c := range source.NumChains() {
		stats, err := source.Stats(c)
		if err != nil {
			return nil, err
		}
		for _, s := range stats {
			likelihood = append(likelihood, s.LogLikelihood)
		}
	}
	width := index.Width()
	a := &priorAudit{
		source: source, index: index, priors: make([]*auditedPrior, len(index.Variables)), likelihood: newComponent(likelihood),
		sensitivities: make([]Sensitivity, width), evidence: make([]priorEvidence, width),
	}
	owners := make(map[string]int, len(index.Variables))
	for k, v := range index.Variables {
		owners[v.Name] = k
	}
	total := make([]float64, source.Len())
	for _, prior := range priors {
		c, err := a.logPrior(prior.Name)
		if err != nil {
			return nil, err
		}
		p := &auditedPrior{Prior: prior, mean: c.mean, variance: c.variance}
		if p.Family == "" {
			p.NonCentred = looksNonCentred(prior)
		}
		if k, ok := owners[prior.Name]; ok && len(prior.SD) == index.Variables[k].Size() {
			p.first, a.priors[k] = index.Ends[k]-len(prior.SD), p
		}
		// Scaling the prior of a non-centred effect would only restate the group scale,
		// so it counts as structure, like the centred prior that it stands for.
		if !p.NonCentred || p.inTail() {
			vec.Add(total, total, c.deviations)
		}
	}
	a.total = newComponent(total)
	return a, nil
}

func (a *priorAudit) logPrior(name string) (component, error) {
	chains, err := a.source.LogPrior(name)
	return newComponent(slices.Concat(chains...)), err
}

// inTail reports whether the posterior lies where the prior has almost no mass.
// A prior's own draws have a mean log density of at least that of normals with
// the same sds. For n normals the shortfall is (chi-squared - n)/2, which passes
// this limit about twice in 1,000 times. It is false if an sd is not finite.
func (p *auditedPrior) inTail() bool {
	n := float64(len(p.SD))
	typical := -n/2*math.Log(2*math.Pi*math.E) - vec.SumLog(p.SD)
	return typical-p.mean > 3*math.Sqrt(n/2)+2
}

// offset returns how far element i lies above the prior's location.
func (p *auditedPrior) offset(rows []Row, i int) float64 {
	if len(p.Location) != len(p.SD) {
		return rows[p.first+i].Mean
	}
	return rows[p.first+i].Mean - p.Location[i]
}

// outlier returns the column of the element that lies furthest in the tail of a
// normal prior while that pulls on it, or -1. The other elements of an array would
// hide it from inTail, whose rate of false alarms this shares.
func (p *auditedPrior) outlier(rows []Row, draws int) int {
	normal := p.Family == "Normal" || p.Family == "" && p.looksNormalAboutZero(rows, draws)
	if !normal {
		return -1
	}
	found, furthest := -1, math.Sqrt2*math.Erfcinv(0.002/float64(len(p.SD)))
	for i, sd := range p.SD {
		row := rows[p.first+i]
		z := math.Abs(p.offset(rows, i)) / sd
		if settled(row) && z > furthest && z*row.SD/sd >= notableLogPriorSD {
			found, furthest = p.first+i, z
		}
	}
	return found
}

// newObserver returns a function for one goroutine to call with each element's
// row and sorted draws.
func (a *priorAudit) newObserver() func(column int, row Row, sorted []mixing.Entry) error {
	if a == nil {
		return func(int, Row, []mixing.Entry) error { return nil }
	}
	scaler := newPowerScaler(a.source.Len())
	var loaded *auditedPrior
	own := a.total
	return func(column int, row Row, sorted []mixing.Entry) (err error) {
		s := &a.sensitivities[column]
		*s = Sensitivity{Name: row.Name, Prior: math.NaN(), OwnPrior: math.NaN(), Likelihood: math.NaN(), Contraction: math.NaN()}
		if row.Undefined != nil {
			return nil
		}
		prior := a.priors[a.index.Owner(column)]
		if prior != nil && prior != loaded {
			c, err := a.logPrior(prior.Name)
			if err != nil {
				return err
			}
			own, loaded = c, prior
		}
		r := scaler.respond(sorted, [3]component{a.total, a.likelihood, own})
		s.Prior, s.Likelihood = r[0].sensitivity, r[1].sensitivity
		if prior != nil {
			s.OwnPrior = r[2].sensitivity
			ratio := row.SD / prior.SD[column-prior.first]
			s.Contraction, a.evidence[column] = 1-ratio*ratio, priorEvidence{own: r[2], likelihood: r[1]}
		}
		return nil
	}
}

// repeat gives a column with no prior of its own the figures of another with the same draws.
func (a *priorAudit) repeat(column, original int) {
	if a != nil {
		a.sensitivities[column] = a.sensitivities[original]
		a.sensitivities[column].Name = a.index.Name(column)
	}
}
