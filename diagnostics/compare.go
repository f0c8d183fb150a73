package diagnostics

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Comparison ranks models by how well they predict. It prints as a table
// followed by its findings, and marshals to JSON.
type Comparison struct {
	Method   string     `json:"method"`
	Models   []Compared `json:"models"` // best first
	Findings []Finding  `json:"findings"`
}

// Compared is one model's place in a [Comparison].
type Compared struct {
	Name string `json:"name"`
	ELPD
	// Difference is how far the estimate falls short of the best model's. Its
	// standard error comes from the differences point by point.
	Difference   float64 `json:"elpd_diff"`
	DifferenceSE float64 `json:"diff_se"`
	// Weight is the model's share in the mixture that predicts best: stacking, as
	// in Yao, Vehtari, Simpson and Gelman (2018).
	Weight float64 `json:"weight"`
}

// Compare ranks two or more named models. Their estimates must be by one method
// and for the same responses, in the same order and on the same scale.
func Compare(models map[string]ELPD) (Comparison, error) {
	if len(models) < 2 {
		return Comparison{}, failure.Errorf("diagnostics", "a comparison needs at least two models")
	}
	var c Comparison
	for _, name := range slices.Sorted(maps.Keys(models)) {
		c.Models = append(c.Models, Compared{Name: name, ELPD: models[name]})
	}
	slices.SortStableFunc(c.Models, func(a, b Compared) int { return cmp.Compare(b.Estimate, a.Estimate) })
	best := c.Models[0]
	points, gaps := make([][]float64, len(models)), make([]float64, len(best.Points))
	for k := range c.Models {
		m := &c.Models[k]
		if err := m.comparableWith(best); err != nil {
			return Comparison{}, failure.In("diagnostics", err)
		}
		vec.Sub(gaps, best.Points, m.Points)
		m.Difference, m.DifferenceSE = sumWithError(gaps)
		points[k] = m.Points
	}
	for k, weight := range stack(points) {
		c.Models[k].Weight = weight
	}
	c.Method, c.Findings = best.Method, c.findings()
	return c, nil
}

func (m Compared) comparableWith(best Compared) error {
	switch {
	case len(m.Points) == 0 || !vec.AllFinite(m.Points):
		return fmt.Errorf("%q has no finite pointwise estimates; use the result of LOO or WAIC", m.Name)
	case m.Method != best.Method:
		return fmt.Errorf("%q was scored by %s, but %q by %s", m.Name, m.Method, best.Name, best.Method)
	case len(m.Points) != len(best.Points):
		return fmt.Errorf("%q has %d points, but %q has %d; fit them to the same rows", m.Name, len(m.Points), best.Name, len(best.Points))
	case len(m.labels) == len(best.labels) && !slices.Equal(m.labels, best.labels):
		return fmt.Errorf("%q and %q label their points differently; fit them to the same rows, in the same order", m.Name, best.Name)
	}
	return nil
}

// A difference is clear if it passes both limits. With few points its standard
// error is too small (Sivula, Magnusson, Matamoros and Vehtari 2020).
const clearDifference, clearErrors, enoughPoints = 4, 2, 100

func (c Comparison) findings() (findings []Finding) {
	best := c.Models[0]
	var near, behind phrase.Suspects
	for _, m := range c.Models {
		for _, f := range m.Findings {
			f.Message = "In " + phrase.Printable(m.Name) + ": " + f.Message
			findings = append(findings, f)
		}
		group := &near
		if m.Difference > max(clearDifference, clearErrors*m.DifferenceSE) {
			group = &behind
		}
		if m.Name != best.Name {
			group.AddWithDetail(m.Name, -m.Difference, fmt.Sprintf("%.1f behind, se %.1f", m.Difference, m.DifferenceSE))
		}
	}
	message := "The best at predicting is " + phrase.Printable(best.Name) + "."
	if len(behind) > 0 {
		message += " It is clearly better than " + behind.List() + "."
	}
	if len(near) > 0 {
		message += " The data cannot tell it from " + near.List() +
			", so choose among those on other grounds, or mix their predictions by the weights."
	}
	if len(behind) > 0 && len(best.Points) < enoughPoints {
		message += fmt.Sprintf(" With only %s, the standard errors may be too small.", phrase.Counted(len(best.Points), "point"))
	}
	return append(findings, Finding{Kind: Ranking, Message: message})
}

// String returns the table and the findings.
func (c Comparison) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s compared by %s, best first\n", phrase.Counted(len(c.Models), "model"), c.Method)
	rows := [][]string{{"", "elpd", "se", "parameters", "elpd_diff", "diff_se", "weight"}}
	for _, m := range c.Models {
		row := []string{phrase.Printable(m.Name)}
		for _, figure := range []float64{m.Estimate, m.SE, m.Parameters, m.Difference, m.DifferenceSE, m.Weight} {
			row = append(row, formatFixed(figure, 2))
		}
		rows = append(rows, row)
	}
	writeGrid(&b, rows)
	writeFindings(&b, c.Findings, "")
	return b.String()
}
