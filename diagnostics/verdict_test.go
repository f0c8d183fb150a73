package diagnostics

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAVerdictSaysWhatWasChecked(t *testing.T) {
	var s Summary
	assert.Equal(t, "No problems found in the sampling. The fit to the data was not checked.", s.Verdict())
	s.Sensitivities = make([]Sensitivity, 1)
	skipped := s.WithFit(FitCheck{Skipped: []string{"y is one series."}}, nil)
	assert.Equal(t, "No problems found in the sampling or the priors. The fit to the data was not checked. y is one series.", skipped.Verdict())
	done := FitCheck{Checked: []string{"outliers", "curvature"}}
	assert.Equal(t, "No problems found in the sampling, the priors or the fit to the data (outliers, curvature).", s.WithFit(done, nil).Verdict())
	poor := s.WithFit(done, []Finding{{Kind: PoorFit, Message: "It bends."}})
	assert.Equal(t, "Findings:\n- It bends.\n\nChecked the sampling, the priors and the fit to the data (outliers, curvature).", poor.Conclusion())
}

func TestSeparationReplacesAdviceAboutItsPriors(t *testing.T) {
	s := Summary{Findings: []Finding{
		{Kind: Divergent}, {Kind: PriorConflict, Variables: []string{"z"}}, {Kind: InformativePrior, Variables: []string{"x"}},
	}}
	found := []Finding{{Kind: Separation, Variables: []string{"x"}}}
	with := s.WithFit(FitCheck{}, found)
	assert.Equal(t, []Finding{s.Findings[0], found[0], s.Findings[1]}, with.Findings)
	assert.Equal(t, with, with.WithFit(FitCheck{}, found))
}

func TestWhatIsToBeTypedStaysOnOneLine(t *testing.T) {
	var b strings.Builder
	writeBullet(&b, strings.Repeat("the model's ", 8)+"'y ~ a + b'.")
	assert.True(t, strings.HasSuffix(b.String(), "model's\n  'y ~ a + b'."), b.String())
}
