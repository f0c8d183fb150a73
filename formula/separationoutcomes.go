package formula

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
)

// outcomes are discrete responses as separation sees them.
type outcomes struct {
	// classes count into labels, which complete "the rows have". A row that does not count has −1.
	classes            []int
	labels             []string
	preferences        []preference // in the order of their rows
	linears, cutpoints int
}

func (in *inspection) canSeparate() bool {
	return in.Design.family.isDiscrete() && in.rows.censoring == nil && in.rows.lower == nil && in.rows.upper == nil
}

func (in *inspection) outcomes() *outcomes {
	d, r := in.Design, in.rows
	response := phrase.Printable(labelOf(d.formula.response))
	o := &outcomes{classes: make([]int, r.count), preferences: make([]preference, 0, 2*r.count), linears: 1}
	for row, y := range r.responses {
		switch {
		case r.weights != nil && r.weights[row] == 0, r.trials != nil && r.trials[row] == 0:
			o.classes[row] = -1
		case d.family == bernoulli, d.family.hasCategories():
			o.classes[row] = int(y)
		case y > 0 && r.trials != nil && y == r.trials[row]:
			o.classes[row] = allSuccesses
		case y > 0:
			o.classes[row] = someSuccesses
		}
	}
	levels := d.ResponseLevels()
	if levels == nil {
		levels = []string{"0", "1"}
	}
	for _, level := range levels {
		o.labels = append(o.labels, response+" = "+phrase.Printable(level))
	}
	switch d.family {
	case bernoulli, categorical:
		o.preferCategories()
	case ordinal:
		o.preferRanks()
	case binomial:
		o.labels = []string{"no successes", "some successes", "no failures"}
		o.preferCounts()
	default:
		o.labels[someSuccesses] = response + " above 0"
		o.preferCounts()
	}
	return o
}

// The classes of a count but 0.
const (
	someSuccesses = 1
	allSuccesses  = 2
)

func (o *outcomes) prefer(row, plus, minus int) {
	o.preferences = append(o.preferences, preference{int32(row), int16(plus), int16(minus)})
}

// preferCounts lets the mean of a 0 fall and that of a full count rise. Any other must stay.
func (o *outcomes) preferCounts() {
	for row, class := range o.classes {
		if class == 0 || class == someSuccesses {
			o.prefer(row, fixedScore, 0)
		}
		if class >= someSuccesses {
			o.prefer(row, 0, fixedScore)
		}
	}
}

// ranks numbers the classes that occur. One that does not would be separated whatever the predictors.
func (o *outcomes) ranks() (ranks []int, count int) {
	ranks = make([]int, len(o.labels))
	for class := range ranks {
		ranks[class] = count
		if slices.Contains(o.classes, class) {
			count++
		}
	}
	if count < 2 {
		for class := range ranks {
			ranks[class] = class
		}
		return ranks, len(ranks)
	}
	return ranks, count
}

// preferCategories lets a row's own category gain on each other. The first has the fixed score.
func (o *outcomes) preferCategories() {
	ranks, count := o.ranks()
	o.linears = count - 1
	for row, class := range o.classes {
		for other := range count {
			if class >= 0 && other != ranks[class] {
				o.prefer(row, ranks[class]-1, other-1)
			}
		}
	}
}

// preferRanks lets the cutpoints on either side move away from a row.
func (o *outcomes) preferRanks() {
	ranks, count := o.ranks()
	o.cutpoints = count - 1
	for row, class := range o.classes {
		if class >= 0 && ranks[class] > 0 {
			o.prefer(row, 0, ranks[class])
		}
		if class >= 0 && ranks[class] < o.cutpoints {
			o.prefer(row, ranks[class]+1, 0)
		}
	}
}

// seenIn returns the classes of some rows, in order.
func (o *outcomes) seenIn(rows []int) (classes []int) {
	for _, row := range rows {
		if class := o.classes[row]; !slices.Contains(classes, class) {
			classes = append(classes, class)
		}
	}
	slices.Sort(classes)
	return classes
}

// counted returns the rows that count.
func (o *outcomes) counted() (rows []int) {
	for row, class := range o.classes {
		if class >= 0 {
			rows = append(rows, row)
		}
	}
	return rows
}
