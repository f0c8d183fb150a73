package check

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
)

// advice suits any model.
var advice = map[Kind]string{
	Overdispersion:  "Use a likelihood that estimates its own spread, such as NegativeBinomial or BetaBinomial for counts, or add an effect for each row.",
	Underdispersion: "Look for a fixed scale that is too large, or for counts that have a limit, which Binomial allows for.",
	ExcessZeros:     "Wrap the likelihood in ZeroInflated.",
	MissingZeros:    "If zeros could not be recorded, use Truncated from 1; otherwise give them a probability of their own, with ZeroInflated around that.",
	UnevenZeros:     "Let the probability in ZeroInflated depend on that predictor.",
	Pileup:          "If that is a limit of the measurement, use Censored; for zeros of their own kind, ZeroInflated.",
	NegativeValues:  "If the responses cannot be negative, use a likelihood such as LogNormal or Gamma, or Truncated from 0.",
	Outliers:        "Look for a mistake in the data. If there is none, use a likelihood with heavier tails, such as StudentT.",
	HeavyTails:      "Use a likelihood with heavier tails, such as StudentT.",
	Skew:            "Use a likelihood of that shape, such as LogNormal, Gamma or SkewNormal.",
	Curvature:       "Let the mean bend, with a spline from package basis, an interaction or another link.",
	UnequalSpread:   "Let the scale of the likelihood depend on it.",
	Influence:       "Look for a mistake in the data, and fit again with that row's weight 0.",
}

// finding says what is wrong, where, what follows from it, and what to try.
func (s *subject) finding(f Fault, options Options) diagnostics.Finding {
	where, next := s.where, advice[f.Kind]
	if options.Where != nil {
		where = options.Where
	}
	if options.Advice != nil {
		next = options.Advice(f)
	}
	return diagnostics.Finding{Kind: diagnostics.PoorFit, Message: strings.TrimSpace(f.describe(s.label(), where) + " " + next)}
}

func (f Fault) describe(response string, where func(rows []int) string) string {
	seen := f.seen
	for _, symptom := range f.Symptoms {
		if topics := f.Kind.topic() + " " + symptom.Kind.topic(); topics == "dispersion zeros" || topics == "zeros dispersion" {
			seen += ", and " + symptom.seen
		}
	}
	rows := f.Rows
	if outliers, found := f.Symptom(Outliers); found && (f.Kind == HeavyTails || f.Kind == Skew || f.Kind == Overdispersion) {
		rows = outliers.Rows[:min(len(outliers.Rows), phrase.NamedSuspects)]
	}
	switch f.Kind {
	case Overdispersion:
		return fmt.Sprintf("Overdispersion in %s: %s. Intervals are about %s times too narrow. The fit is worst at %s.",
			response, seen, figure(math.Sqrt(f.Size)), where(rows))
	case Underdispersion:
		return fmt.Sprintf("Underdispersion in %s: %s. Intervals are about %s times too wide.", response, seen, figure(1/math.Sqrt(f.Size)))
	case ExcessZeros:
		return fmt.Sprintf("Excess zeros in %s: %s.", response, seen)
	case MissingZeros:
		return fmt.Sprintf("Too few zeros in %s: %s.", response, seen)
	case UnevenZeros:
		return fmt.Sprintf("Uneven zeros in %s: %s.", response, seen)
	case Pileup:
		return fmt.Sprintf("A pile-up in %s: %s, as at %s. A continuous family expects no ties.", response, seen, where(rows))
	case NegativeValues:
		return fmt.Sprintf("Negative predictions of %s: %s.", response, seen)
	case Outliers:
		if len(rows) == 1 {
			return fmt.Sprintf("An outlier in %s: %s %s.", response, where(rows), seen)
		}
		return fmt.Sprintf("%d outliers in %s: %s. The worst %s.", len(rows), response, where(rows), seen)
	case HeavyTails:
		return fmt.Sprintf("Heavy tails in %s: %s. The fit is worst at %s.", response, seen, where(rows))
	case Skew:
		return fmt.Sprintf("Skew in %s: %s. The fit is worst at %s.", response, seen, where(rows))
	case Curvature:
		return fmt.Sprintf("Curvature in %s: %s, as at %s.", response, seen, where(rows))
	case UnequalSpread:
		return fmt.Sprintf("Unequal spread in %s: %s. So intervals are too narrow in places, as at %s.", response, seen, where(rows))
	}
	if len(rows) > 1 {
		return fmt.Sprintf("Rows of great influence on %s: %s. With that leverage they decide the slope, against the others, as at %s.", response, seen, where(rows))
	}
	return fmt.Sprintf("A row of great influence on %s: %s %s. With that leverage it alone decides the slope, and no other row can test it.",
		response, where(rows), seen)
}

// figure shows two digits, or all those before the point.
func figure(v float64) string {
	if math.Abs(v) >= 1e6 {
		return fmt.Sprintf("%.2g", v)
	}
	return rounded(v, phrase.DecimalsFor(v, 2))
}

func percent(share float64) string {
	const least = 1e-5
	switch {
	case share > 0 && share < least:
		return "under 0.001%"
	case share < 0.01:
		return rounded(100*share, phrase.DecimalsFor(100*share, 1)) + "%"
	}
	return figure(100*share) + "%"
}

func rounded(v float64, decimals int) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'f', decimals, 64), 64)
	return strconv.FormatFloat(v+0, 'f', -1, 64)
}
