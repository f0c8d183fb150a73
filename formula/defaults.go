package formula

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// weak is how many times wider a default prior is than the most that the data
// could ask for. A least-squares coefficient is never further from its prior's
// mean than responseScale.spread times its span.spreads.
const weak = 2.5

// responseScale sums up the responses, for the default priors.
type responseScale struct {
	mean, variance float64
	// spread is on the scale of the linear predictor, without the offset.
	spread float64
}

// linked returns the responses on the scale of the linear predictor, less the offset, and their centre.
func (r rows) linked(fam *family) (values []float64, centre float64) {
	values = make([]float64, r.count)
	total := 0.0
	for row, y := range r.responses {
		count := 1.0
		if r.trials != nil {
			count = r.trials[row]
		}
		values[row], total = fam.link(y, count), total+count
	}
	centre = fam.link(floats.Sum(r.responses), total)
	if r.offset != nil {
		floats.Sub(values, r.offset)
		centre -= stat.Mean(r.offset, nil)
	}
	return values, centre
}

// slots lists the parameters, with their default priors.
func (d *Design) slots(r rows, given []givenPrior) ([]slot, error) {
	linked, centre := r.linked(d.family)
	shift := 0.0
	if d.formula.fixed.hasIntercept() { // so that small noise on a large level is not taken for none
		shift = centre
		floats.AddConst(-shift, linked)
	}
	fixed := newSpan(r.count, valuesOf(r.fixed), nil, linked)
	ones, exact := fixed.recipes[len(r.fixed)], fixed.recipes[len(r.fixed)+1]
	if ones == nil { // the coefficients must carry the responses all the way from 0
		ones, centre = make([]float64, len(r.fixed)), 0
	}
	if err := d.checkNoise(r, exact != nil, given); err != nil {
		return nil, err
	}
	floats.AddConst(shift-centre, linked)
	scale := responseScale{spread: max(d.family.leastScale, floats.Norm(linked, 2)/math.Sqrt(float64(r.count)))}
	scale.mean, scale.variance = stat.MeanVariance(r.responses, nil)

	var slots []slot
	for j, c := range r.fixed {
		mean, sd := centre*ones[j], weak*scale.spread*fixed.spreads[j]
		names := []string{c.name, c.term}
		if d.family == ordinal && j == 0 {
			mean, names = -mean, []string{cutpointName}
		}
		s := newSlot(anyNumber, "Normal("+roundedLike(mean, sd)+", "+rounded(sd)+")", names...)
		s.redundancy = fixed.redundancy(r, r.fixed, j, s.names[0])
		slots = append(slots, s)
	}
	for _, e := range d.family.extras {
		slots = append(slots, newSlot(positive, e.prior(scale), e.name))
	}
	return append(slots, r.groupSlots(scale.spread)...), nil
}

// checkNoise refuses data that say nothing of a family's noise.
func (d *Design) checkNoise(r rows, fitsExactly bool, given []givenPrior) error {
	label := labelOf(d.formula.response)
	switch {
	case d.family.extras != nil && d.family != negbinomial && r.offset == nil && vec.AllEqual(r.responses):
		return fmt.Errorf("%s is %v in every row, so there is no variation to explain", label, r.responses[0])
	case !slices.Contains(d.family.reserved(), sigma.name),
		slices.ContainsFunc(given, func(p givenPrior) bool { return p.name == sigma.name }):
		return nil
	case fitsExactly && r.count > len(r.fixed):
		return fmt.Errorf("the predictors give %s exactly, so there is no noise to estimate", label)
	}
	for _, g := range r.groups {
		if d.family == gaussian && len(g.levels) == r.count && g.hasIntercept() {
			return g.at.errorf("each row has its own %v, so variation by it cannot be told from sigma", g.by)
		}
	}
	return nil
}

// groupSlots scales all the columns of a grouping together, however they are split among terms.
func (r rows) groupSlots(spread float64) (slots []slot) {
	columns, spans, done := map[string][]column{}, map[string]span{}, map[string]int{}
	for _, g := range r.groups {
		columns[g.by.String()] = append(columns[g.by.String()], g.columns...)
	}
	for by, all := range columns {
		spans[by] = newSpan(r.count, valuesOf(all))
	}
	for _, g := range r.groups {
		by := g.by.String()
		for _, c := range g.columns {
			s := newSlot(positive, "HalfNormal("+rounded(weak*spread*spans[by].spreads[done[by]])+")", g.sdName(c), "sd")
			s.redundancy = spans[by].redundancy(r, columns[by], done[by], s.names[0])
			slots, done[by] = append(slots, s), done[by]+1
		}
		if g.hasCorrelations() {
			slots = append(slots, newSlot(correlations, "LKJ(2)", g.corName(g.columns...), "cor"))
		}
	}
	return slots
}

func valuesOf(columns []column) [][]float64 {
	values := make([][]float64, len(columns))
	for j, c := range columns {
		values[j] = c.values
	}
	return values
}

// redundancy explains why column j adds nothing to those before it, or returns nil.
func (s span) redundancy(r rows, columns []column, j int, parameter string) error {
	if s.recipes[j] == nil {
		return nil
	}
	var parts []string
	for i, share := range s.recipes[j] {
		if math.Abs(share)*s.units[i] > math.Sqrt(negligible)*s.units[j] {
			parts = append(parts, columns[i].name)
		}
	}
	cause := "is collinear with " + listed(parts)
	switch {
	case len(columns) > r.count:
		cause = fmt.Sprintf("is one of %d coefficients for only %d rows", len(columns), r.count)
	case columns[j].values != nil && vec.AllEqual(columns[j].values):
		cause = fmt.Sprintf("is %v in every row", columns[j].values[0])
	}
	return fmt.Errorf("%s %s, so the data cannot tell its effect; remove a term, or give %s a proper prior", columns[j].name, cause, parameter)
}

// rounded keeps two digits, so that a printed prior is the very one in use.
func rounded(x float64) string { return roundedLike(x, x) }

// roundedLike rounds x at the second digit of scale.
func roundedLike(x, scale float64) string {
	if unit := math.Pow(10, math.Floor(math.Log10(scale))-1); unit > 0 {
		x = math.Round(x/unit) * unit
	}
	if x == 0 {
		return "0" // whatever its sign
	}
	return strconv.FormatFloat(x, 'g', 14, 64)
}
