package formula

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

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
	// spread is on the scale of the linear predictor, without the offset, and
	// noise is what least squares on the population's columns leaves of it.
	spread, noise float64
}

// linked returns the responses on the scale of the linear predictor, less the offset, and their centre.
func (d *Design) linked(r rows) (values []float64, centre float64) {
	values = make([]float64, r.count)
	total := 0.0
	for row, y := range r.responses {
		count := 1.0
		if r.trials != nil {
			count = r.trials[row]
		}
		values[row], total = d.onLinkScale(y, count), total+count
	}
	centre = d.onLinkScale(floats.Sum(r.responses), total)
	if d.family == lognormal {
		centre = stat.Mean(values, nil)
	}
	if r.offset != nil {
		floats.Sub(values, r.offset)
		centre -= stat.Mean(r.offset, nil)
	}
	return values, centre
}

// hidden returns how many times more the responses may vary than those on record do.
func (r rows) hidden() float64 {
	const byTruncation, mostByCensoring = 4, 20
	factor := 1.0
	if r.lower != nil || r.upper != nil {
		factor = byTruncation
	}
	if r.censoring != nil {
		seen := floats.Count(func(code float64) bool { return code == 0 || code == intervalCensored }, r.censoring)
		factor *= min(float64(r.count)/float64(seen), mostByCensoring)
	}
	return factor
}

// slots lists the parameters, with their default priors.
func (d *Design) slots(r rows, given []givenPrior) ([]slot, error) {
	linked, centre := d.linked(r)
	shift := 0.0
	if d.formula.fixed.hasIntercept() { // so that small noise on a large level is not taken for none
		shift = centre
		floats.AddConst(-shift, linked)
	}
	fixed := newSpan(r.count, valuesOf(r.fixed), nil, linked)
	if fixed.ones() == nil { // the coefficients must carry the responses all the way from 0
		centre = 0
	}
	floats.AddConst(shift-centre, linked)
	scale := responseScale{spread: max(d.leastScale(), r.hidden()*rootMeanSquare(linked), rootMeanSquare(r.se)), noise: fixed.residuals[1]}
	scale.mean, scale.variance = stat.MeanVariance(r.responses, nil)

	var population, own, varying []slot
	for _, l := range d.means(r) {
		population = append(population, l.populationSlots(r.count, fixed, centre, scale.spread)...)
		varying = slices.Concat(varying, l.smoothSlots(scale.spread), l.groupSlots(r.count, scale.spread))
	}
	if d.family == ordinal {
		sd := weak * scale.spread * fixed.spreads[0]
		population[0] = newSlot(anyNumber, normal(-centre, sd), cutpointName)
	}
	if err := d.checkNoise(r, fixed, population, given); err != nil {
		return nil, err
	}
	for _, l := range r.others {
		e := d.family.extras[slices.Index(d.family.extraNames(), l.parameter)]
		centre := e.centre(scale)
		if l.offset != nil {
			centre -= stat.Mean(l.offset, nil)
		}
		population = append(population, l.populationSlots(r.count, newSpan(r.count, valuesOf(l.fixed), nil), centre, e.spread)...)
		varying = slices.Concat(varying, l.smoothSlots(e.spread), l.groupSlots(r.count, e.spread))
	}
	for _, e := range d.family.extras {
		if d.isOneUnknown(e) {
			own = append(own, newSlot(e.role, e.prior(scale), e.names()...))
		}
	}
	return slices.Concat(population, own, varying), nil
}

func rootMeanSquare(values []float64) float64 {
	return floats.Norm(values, 2) / math.Sqrt(float64(max(len(values), 1)))
}

func normal(mean, sd float64) string {
	return "Normal(" + roundedLike(mean, sd) + ", " + rounded(sd) + ")"
}

// ones returns the coefficients that make a column of ones, or nil. That must be the first target.
func (s span) ones() []float64 { return s.recipes[len(s.spreads)] }

// slopesName is that of the set of all coefficients but the intercept, as in brms.
const slopesName = "b"

// populationSlots lets a linear predictor move by some times spread from its centre.
func (r linearRows) populationSlots(count int, fixed span, centre, spread float64) (slots []slot) {
	for j, c := range r.fixed {
		mean := 0.0
		if ones := fixed.ones(); ones != nil {
			mean = centre * ones[j]
		}
		role, class := slope, slopesName
		if c.values == nil {
			role, class = anyNumber, interceptName
		}
		s := newSlot(role, normal(mean, weak*spread*fixed.spreads[j]), r.names(c.name, c.term, r.prefix+class)...)
		s.redundancy = fixed.redundancy(count, r.fixed, j, c.name)
		slots = append(slots, s)
	}
	return slots
}

// names returns those by which a prior can name a parameter. Without their prefix, they serve
// every category of a categorical response.
func (r linearRows) names(own ...string) []string {
	if r.parameter != "" || r.prefix == "" {
		return own
	}
	names := slices.Clone(own)
	for _, name := range own {
		names = append(names, strings.ReplaceAll(name, r.prefix, ""))
	}
	return names
}

// checkNoise refuses data that say nothing of a family's noise.
func (d *Design) checkNoise(r rows, fixed span, population []slot, given []givenPrior) error {
	isGiven := func(s slot) bool {
		return slices.ContainsFunc(given, func(p givenPrior) bool {
			matches, _ := match([]slot{s}, p.name)
			return matches != nil
		})
	}
	// With no rows to spare any responses are given exactly, and only priors can tell the noise.
	isShrunk := r.count <= len(r.fixed) && slices.ContainsFunc(population, func(s slot) bool {
		return s.redundancy != nil || isGiven(s) && s.names[0] != interceptName
	})
	fitsExactly := fixed.recipes[len(r.fixed)+1] != nil
	label := labelOf(d.formula.response)
	switch {
	case r.se != nil:
		return nil
	case !d.family.isDiscrete() && r.offset == nil && vec.AllEqual(r.responses):
		return fmt.Errorf("%s is %v in every row, so there is no variation to explain", label, r.responses[0])
	case !slices.Contains(d.family.reserved(), sigma.name), isGiven(slot{names: []string{sigma.name, sigma.name + "_" + interceptName}}):
		return nil
	case fitsExactly && !isShrunk:
		return fmt.Errorf("the predictors give %s exactly, so there is no noise to estimate", label)
	}
	// With nu near 1, the likelihood grows without bound as sigma shrinks onto a majority of equal rows.
	if d.family == student && d.formula.censoring == nil && r.offset == nil && !isGiven(slot{names: []string{"nu"}}) {
		if value, count := middleValue(r.responses); 2*count > r.count {
			return fmt.Errorf("%s is %v in %d of %d rows, so the student family would shrink sigma to 0 and take the others for outliers; "+
				"if that value is a limit, mark those rows with cens(), and for counts use negbinomial", label, value, count, r.count)
		}
	}
	for _, g := range r.groups {
		if (d.family == gaussian || d.family == lognormal) && len(g.levels) == r.count && g.hasIntercept() {
			return g.at.errorf("each row has its own %v, so variation by it cannot be told from sigma; "+
				"if each row has a known standard error, write %v | se(column)", g.by, d.formula.response)
		}
	}
	return nil
}

// middleValue returns a median, which any value of most rows is, and the number of rows that have it.
func middleValue(values []float64) (value float64, count int) {
	value = slices.Sorted(slices.Values(values))[len(values)/2]
	for _, v := range values {
		if v == value {
			count++
		}
	}
	return value, count
}

// groupSlots scales all the columns of a grouping together, however they are split among terms.
func (r linearRows) groupSlots(count int, spread float64) (slots []slot) {
	columns, spans, done := map[string][]column{}, map[string]span{}, map[string]int{}
	for _, g := range r.groups {
		columns[g.by.String()] = append(columns[g.by.String()], g.columns...)
	}
	for by, all := range columns {
		spans[by] = newSpan(count, valuesOf(all))
	}
	for _, g := range r.groups {
		by := g.by.String()
		for _, c := range g.columns {
			s := newSlot(positive, "HalfNormal("+rounded(weak*spread*spans[by].spreads[done[by]])+")", r.names(g.sdName(c), r.prefix+"sd")...)
			s.redundancy = spans[by].redundancy(count, columns[by], done[by], s.names[0])
			slots, done[by] = append(slots, s), done[by]+1
		}
		if g.hasCorrelations() {
			slots = append(slots, newSlot(correlations, "LKJ(2)", g.corName(g.columns...), r.prefix+"cor", "cor"))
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
func (s span) redundancy(count int, columns []column, j int, parameter string) error {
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
	case columns[j].emptyCell != "":
		return fmt.Errorf("no row has %s, so the data cannot tell every effect of %s; remove a term, or give %[2]s a proper prior",
			columns[j].emptyCell, columns[j].term)
	case len(columns) > count:
		cause = fmt.Sprintf("is one of %d coefficients for only %d rows", len(columns), count)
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
