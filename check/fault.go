package check

import (
	"cmp"
	"slices"
)

// Kind is a way in which a model can miss its data.
type Kind string

// The kinds of fault, each with the meaning of its [Fault.Size].
const (
	Overdispersion  Kind = "overdispersion"  // the variance of the data over the model's
	Underdispersion Kind = "underdispersion" // the same
	ExcessZeros     Kind = "excess zeros"    // the share of zeros, less the model's
	MissingZeros    Kind = "missing zeros"   // the same
	UnevenZeros     Kind = "uneven zeros"    // how far a predictor would move their chances, in root mean square
	Pileup          Kind = "pile-up"         // the share of continuous responses that are tied at the least or the greatest
	NegativeValues  Kind = "negative values" // the share that the model expects, though the data have none
	Outliers        Kind = "outliers"        // the distance of the worst, in sds of the other residuals
	HeavyTails      Kind = "heavy tails"     // the excess kurtosis of the residuals
	Skew            Kind = "skew"            // their skewness
	Curvature       Kind = "curvature"       // the share of their variance that a curve explains
	UnequalSpread   Kind = "unequal spread"  // their largest sd over their smallest
	Influence       Kind = "influence"       // the share of a predictor's variance in one row, or in a few with one value
)

// topic names the check that finds the fault.
func (k Kind) topic() string {
	switch k {
	case Overdispersion, Underdispersion:
		return "dispersion"
	case ExcessZeros, MissingZeros, UnevenZeros:
		return "zeros"
	case HeavyTails, Skew, Pileup, NegativeValues:
		return "tails"
	case UnequalSpread:
		return "spread"
	}
	return string(k)
}

// Fault is one way in which the model misses the data.
type Fault struct {
	Kind Kind
	// Predictor is what the fault runs along. For curvature and spread, empty means the fitted values.
	Predictor string
	Size      float64
	// Simple says that one more coefficient would mend it: the curve is a parabola, or the
	// log of the spread is linear in the predictor.
	Simple bool
	// Rows are where it shows most, worst first.
	Rows []int
	// Symptoms are the other faults that were seen, which this one may well cause.
	Symptoms []Fault

	seen string // a clause with the figures
	// evidence is twice the log likelihood that mending it would gain, or the like.
	evidence float64
	// explained and left are the sums of squared residuals that it accounts for, and that
	// remain on so many degrees of freedom.
	explained, left, freedom float64
}

// Symptom returns the first symptom of a kind.
func (f Fault) Symptom(kind Kind) (Fault, bool) { return find(f.Symptoms, kind) }

func find(faults []Fault, kinds ...Kind) (Fault, bool) {
	at := slices.IndexFunc(faults, func(f Fault) bool { return slices.Contains(kinds, f.Kind) })
	if at < 0 {
		return Fault{}, false
	}
	return faults[at], true
}

func (f Fault) isSame(g Fault) bool { return f.Kind == g.Kind && f.Predictor == g.Predictor }

// majority returns the faults that were found at most of the draws, strongest first.
// Each is as it was at the draw where its size is the median.
func majority(found []Fault, draws int) (agreed []Fault) {
	for len(found) > 0 {
		first := found[0]
		alike := slices.DeleteFunc(slices.Clone(found), func(f Fault) bool { return !f.isSame(first) })
		found = slices.DeleteFunc(found, first.isSame)
		if 2*len(alike) > draws {
			slices.SortStableFunc(alike, func(a, b Fault) int { return cmp.Compare(a.Size, b.Size) })
			median := alike[len(alike)/2]
			if median.Kind == Outliers {
				median.Rows = usualRows(median, alike)
			}
			agreed = append(agreed, median)
		}
	}
	slices.SortStableFunc(agreed, func(a, b Fault) int { return cmp.Compare(b.standing(), a.standing()) })
	return agreed
}

// usualRows returns the worst row of the median fault, and the others that most of those like it name.
func usualRows(median Fault, alike []Fault) []int {
	rows, counts := []int{median.Rows[0]}, map[int]int{}
	for _, f := range alike {
		for _, row := range f.Rows {
			counts[row]++
		}
	}
	for _, f := range append([]Fault{median}, alike...) {
		for _, row := range f.Rows {
			if 2*counts[row] > len(alike) && !slices.Contains(rows, row) {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// standing lets a predictor take the blame from the fitted values, which echo it.
func (f Fault) standing() float64 {
	if f.Predictor != "" {
		return 2 * f.evidence
	}
	return f.evidence
}

// rootCause returns the fault that would cause the others, with those as its symptoms.
// A wrong mean distorts all else, a wrong variance the shape, and a wrong shape makes outliers.
func rootCause(faults []Fault, discrete, censored bool) Fault {
	outliers, hasOutliers := find(faults, Outliers)
	curve, isCurved := find(faults, Curvature)
	zeros, hasZeros := find(faults, ExcessZeros, MissingZeros)
	dispersion, isDispersed := find(faults, Overdispersion, Underdispersion)
	_, isMisshapen := find(faults, Skew, HeavyTails)
	overdispersed := dispersion.Kind == Overdispersion
	// Outliers may be the tail of a wrong shape, or the end of a curve. But a gross one
	// causes both, wherever its pull is more than linear in the predictors.
	const gross, few = 4, 5
	isTail := isMisshapen && outliers.explained < gross*outliers.left || (isMisshapen || overdispersed) && len(outliers.Rows) > few
	isEnd := isCurved && curve.Predictor != "" && !discrete
	var root Fault
	pile, isPiled := find(faults, Pileup)
	uneven, isUneven := find(faults, UnevenZeros)
	switch {
	case isPiled:
		root = pile
	case hasOutliers && outliers.dominates(overdispersed || discrete) && !isTail && !isEnd:
		root = outliers
	case censored && outliers.Size > grossDistance && len(outliers.Rows) <= few:
		root = outliers // It widens the scale, which then sets the censored rows' residuals apart from the others.
	case isUneven && uneven.evidence > max(curve.evidence, dispersion.evidence):
		root = uneven
	case isCurved && (!overdispersed || curvesTogether(faults, curve).dominates(true)):
		root = curve
	case zeros.Kind == MissingZeros && !isDispersed && hasOutliers && len(outliers.Rows) <= few:
		root = outliers // It widens the fitted dispersion, and the model then expects more zeros.
	case hasZeros && zeros.evidence > dispersion.evidence:
		root = zeros
	case isDispersed:
		root = dispersion
	default:
		for _, kind := range []Kind{NegativeValues, Outliers, HeavyTails, Skew, UnequalSpread} {
			if f, found := find(faults, kind); found {
				root = f
			}
		}
	}
	root.Symptoms = slices.DeleteFunc(slices.Clone(faults), root.isSame)
	return root
}

// dominates reports whether the fault explains most of the residuals' variance or, if the
// model fixes that, most of its excess.
func (f Fault) dominates(fixedVariance bool) bool {
	if fixedVariance {
		return f.explained > f.left-f.freedom
	}
	return f.explained > f.left
}

// curvesTogether credits the strongest curve with what those in other predictors explain.
func curvesTogether(faults []Fault, strongest Fault) Fault {
	for _, f := range faults {
		if f.Kind == Curvature && f.Predictor != "" && strongest.Predictor != "" && !f.isSame(strongest) {
			strongest.explained += f.explained
			strongest.left -= f.explained
		}
	}
	return strongest
}
