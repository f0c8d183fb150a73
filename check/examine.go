package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// level is the chance that one check, over all its predictors, flags a right model at one draw.
const level = 0.004

// An examination is the checks of one subject.
type examination struct {
	*subject
	arguments *arguments
	random    *rand.Rand
	// These are the posterior means of the arguments and of the expected responses, for all rows.
	centre, fitted []float64
	// rows are those that get residuals. The first so many are tested: a random sample, in
	// which a row's chance is in proportion to its weight. Of the others only outliers count.
	rows        []int
	tested      int
	totalWeight float64
	population  float64 // the number of rows, or their weight if that is more

	scorer         *scorer
	moments        formula // the mean, the sd and, for counts, the log probability of 0
	atZero         formula // the bracket of 0, if no response is under it
	centralPearson float64
	axes           []*axis
	// If the responses have no order, categories are the commonest, and logChances gives their probabilities.
	categories []float64
	logChances formula
	trials     []float64 // of the tested rows, if those differ

	discrete, binary, categorical, count bool
	fittedVaries                         bool
	base, curve                          projection
}

// examine fills o in, as far as it can.
func (s *subject) examine(ctx context.Context, p posterior, o *Observation) (err error) {
	e := &examination{
		subject: s, random: stream.New(0, 0).Rand,
		discrete: s.isDiscrete(), binary: s.isBinary(), categorical: s.isCategorical(), count: s.isCount(),
	}
	e.totalWeight = float64(len(s.responses))
	if s.weights != nil {
		e.totalWeight = vec.Sum(s.weights)
	}
	e.population = max(float64(len(s.responses)), e.totalWeight)
	if e.arguments, err = newArguments(s, p); err != nil {
		return err
	}
	if err := e.average(ctx, o); err != nil {
		return err
	}
	influential := e.influence()
	if err := e.prepare(influential); err != nil {
		return err
	}
	if e.tested >= fewestRows {
		faults, err := e.vote(ctx)
		if err != nil {
			return err
		}
		o.Faults = e.conclude(faults, influential)
		checked, skipped := e.coverage()
		o.Checked, o.Skipped = checked, append(skipped, o.Skipped...)
	}
	if o.Points, err = e.points(o.Faults); err != nil || e.tested >= fewestRows {
		return err
	}
	if s.weights != nil && len(e.rows) >= fewestRows {
		return fmt.Errorf("its weight lies on fewer than %d rows", fewestRows)
	}
	return fmt.Errorf("it has fewer than %d rows", fewestRows)
}

func (e *examination) prepare(influential []Fault) (err error) {
	e.sample()
	if err := e.addSuspects(); err != nil {
		return err
	}
	if len(e.rows) == 0 {
		return errors.New("all its weights are 0")
	}
	for _, f := range influential {
		e.include(f.Rows[0])
	}
	v := e.view(e.rows)
	if e.scorer, err = e.newScorer(v, e.rows); err != nil {
		return err
	}
	mean, sd := v.dist.Moments(v.responses)
	outputs := []autodiff.Expr{mean, sd}
	if e.count {
		outputs = append(outputs, v.dist.LogDensity(v.responses.Scale(0)))
	}
	for _, p := range e.predictors {
		p.Values = pick(p.Values, e.rows[:e.tested])
		if a := newAxis(p); a != nil {
			e.axes = append(e.axes, a)
		}
	}
	if bounds := e.largest(); e.discrete && len(bounds) > 1 {
		e.trials = pick(bounds, e.rows[:e.tested])
	}
	if e.isUnordered() {
		if err := e.prepareCategories(v); err != nil {
			return err
		}
	}
	if e.moments, err = v.compile(outputs...); err != nil {
		return err
	}
	e.prepareNegatives(v)
	moments := e.moments(e.centre)
	e.centralPearson = e.pearson(moments[0], moments[1])
	return nil
}

// sample chooses the rows. A fault that matters shows in a few thousand, so more would only cost time.
func (e *examination) sample() {
	const mostRows, leastRows, mostCells = 5000, 1000, 150_000
	wanted := min(max(mostCells/max(len(e.predictors), 1), leastRows), mostRows)
	if e.isUnordered() { // Each category is tested.
		wanted = max(wanted/2, leastRows)
	}
	total, heaviest := len(e.responses), 1.0
	if e.weights != nil {
		heaviest = max(slices.Max(e.weights), 1) // Light rows leave the posterior as wide as fewer rows would.
	}
	order := make([]int32, total)
	for i := range order {
		order[i] = int32(i)
	}
	var others []int
	for i := 0; i < total && len(e.rows) < wanted; i++ {
		j := i + e.random.IntN(total-i)
		order[i], order[j] = order[j], order[i]
		row := int(order[i])
		switch weight := e.weight(row); {
		case weight > heaviest*e.random.Float64():
			e.rows = append(e.rows, row)
		case weight > 0:
			others = append(others, row)
		}
	}
	e.tested = len(e.rows)
	e.rows = append(e.rows, others[:min(len(others), wanted-e.tested)]...)
}

// addSuspects adds the least probable rows, where a sample would miss an outlier.
func (e *examination) addSuspects() error {
	const suspects = 20
	// Among so many rows, one unlikely category changes nothing.
	if len(e.rows) == len(e.responses) || e.binary || e.categorical {
		return nil
	}
	v := e.view(nil)
	logDensity, err := v.compile(v.dist.LogDensity(v.responses))
	if err != nil {
		return err
	}
	densities := logDensity(e.centre)[0]
	key := func(row int) float64 {
		if e.weight(row) == 0 {
			return math.Inf(1)
		}
		return densities[row]
	}
	for _, row := range lowest(suspects, len(densities), key) {
		e.include(row)
	}
	return nil
}

func (e *examination) include(row int) {
	if !slices.Contains(e.rows, row) {
		e.rows = append(e.rows, row)
	}
}

// vote returns the faults that most draws show. The more rows, the less the draws differ.
func (e *examination) vote(ctx context.Context) ([]Fault, error) {
	const work, costOfARow, fewestDraws, mostDraws = 200_000, 20, 3, 15
	draws := min(max(work/(len(e.rows)*(costOfARow+len(e.axes))), fewestDraws), mostDraws) | 1
	var found []Fault
	clean := 0
	for k := 0; k < draws && 2*clean < draws; k++ {
		faults, err := e.test(e.arguments.at(k, draws))
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if len(faults) == 0 {
			clean++
		}
		found = append(found, faults...)
	}
	return majority(found, draws), nil
}

// test makes every test at one draw.
func (e *examination) test(arguments []float64) ([]Fault, error) {
	all, err := e.scorer.score(arguments)
	if err != nil {
		return nil, err
	}
	r := residuals{all.intervals[:e.tested], all.z[:e.tested]}
	moments := e.moments(arguments)
	mean := moments[0][:e.tested]
	e.detrend(r.z)
	faults := e.outliers(all)
	if e.categories != nil {
		return append(faults, e.categoryCurvature(arguments)...), nil
	}
	axes := e.axesWith(mean)
	faults = append(faults, e.curvature(r.intervals, axes, level)...)
	if e.binary {
		return faults, nil
	}
	faults = append(faults, e.spread(axes)...)
	if e.categorical {
		return faults, nil
	}
	faults = append(faults, e.dispersion(r, mean, moments[1])...)
	if e.count {
		faults = append(faults, e.zeros(r, moments[2])...)
		faults = append(faults, e.unevenZeros(moments[2])...)
	}
	if !e.discrete && !e.scorer.simulated {
		faults = slices.Concat(faults, e.pileup(r), e.negatives(arguments, r))
	}
	return append(faults, e.shape()...), nil
}

// axesWith adds the fitted values to the predictors. It takes successes as a share of their trials.
func (e *examination) axesWith(fitted []float64) []*axis {
	values := slices.Clone(fitted)
	for i, trials := range e.trials {
		values[i] /= math.Max(trials, 1)
	}
	a := newAxis(Predictor{Values: values})
	if a == nil {
		return e.axes
	}
	e.fittedVaries = true
	return append(slices.Clip(e.axes), a)
}

// conclude keeps one root cause. A row of great influence bends the whole fit, so it comes first.
func (e *examination) conclude(faults, influential []Fault) []Fault {
	influential = e.confirmInfluence(influential)
	if len(influential) > 0 {
		influential[0].Symptoms = faults
		return influential[:1]
	}
	if len(faults) == 0 {
		return nil
	}
	root := rootCause(faults, e.discrete, families.IsMarked(e.dist))
	if stray, found := e.strayValue(root); found {
		stray.Symptoms = faults
		root = stray
	}
	return []Fault{root}
}

func (e *examination) coverage() (checked []Kind, skipped []string) {
	varied := !e.binary && !e.categorical
	numeric := slices.ContainsFunc(e.axes, func(a *axis) bool { return a.Levels == nil })
	add := func(applies bool, kinds ...Kind) {
		if applies {
			checked = append(checked, kinds...)
		}
	}
	add(varied, Overdispersion, Underdispersion)
	add(e.count, ExcessZeros, MissingZeros)
	add(e.count && e.dist.Name() == zeroInflatedName && len(e.axes) > 0, UnevenZeros)
	add(!e.scorer.simulated, Outliers)
	add(varied, HeavyTails, Skew)
	add(!e.discrete && !e.scorer.simulated, Pileup, NegativeValues)
	add(numeric || e.fittedVaries, Curvature)
	add(!e.binary && e.categories == nil && (len(e.axes) > 0 || e.fittedVaries), UnequalSpread)
	add(numeric, Influence)
	if e.scorer.simulated {
		skipped = append(skipped, fmt.Sprintf("Could not look for outliers in %s: %s has no distribution function.", e.label(), e.dist.Name()))
	}
	return checked, skipped
}

func (e *examination) points(faults []Fault) ([]Point, error) {
	r, err := e.scorer.score(e.centre)
	if err != nil {
		return nil, err
	}
	var flagged []int
	for _, root := range faults {
		for _, f := range append([]Fault{root}, root.Symptoms...) {
			if f.Kind == Outliers || f.Kind == Influence {
				flagged = append(flagged, f.Rows...)
			}
		}
	}
	fitted := e.moments(e.centre)[0]
	if e.fitted != nil {
		fitted = pick(e.fitted, e.rows)
	}
	points := make([]Point, len(e.rows))
	for i, row := range e.rows {
		points[i] = Point{row, e.responses[row], fitted[i], r.z[i], slices.Contains(flagged, row), i < e.tested}
	}
	slices.SortFunc(points, func(a, b Point) int { return a.Row - b.Row })
	return points, nil
}
