package suite

import (
	"embed"
	"encoding/json"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
)

//go:embed reference/*.json
var references embed.FS

func (c Case) referencePath() string {
	return "reference/" + strings.TrimSuffix(strings.TrimSuffix(c.Name, centredSuffix), adaptiveSuffix) + ".json"
}

// HasReference reports whether there is a posterior for [Case.Compare] to use.
func (c Case) HasReference() bool {
	_, err := fs.Stat(references, c.referencePath())
	return err == nil
}

// Compare adds the mean and sd of each parameter in the case's reference
// posterior to a family of comparisons.
func (c Case) Compare(family *mctest.Family, summary diagnostics.Summary) error {
	text, err := references.ReadFile(c.referencePath())
	if err != nil {
		return err
	}
	var reference struct {
		Parameters map[string]struct {
			Mean, SD float64
			MCSEMean float64 `json:"mcse_mean"`
			MCSESD   float64 `json:"mcse_sd"`
		}
	}
	if err := json.Unmarshal(text, &reference); err != nil {
		return err
	}
	countsFromOne := !slices.ContainsFunc(summary.Rows, func(row diagnostics.Row) bool { return strings.Contains(row.Name, "[0") })
	for _, name := range slices.Sorted(maps.Keys(reference.Parameters)) {
		own := name
		if !countsFromOne {
			own = fromZero(name)
		}
		row, err := summary.Row(own)
		if err != nil {
			return err
		}
		family.Row(row, mctest.Reference(reference.Parameters[name]))
	}
	return nil
}

// fromZero turns Stan's "beta[1]" into "beta[0]", and "L[2,1]" into "L[1,0]".
func fromZero(name string) string {
	variable, rest, indexed := strings.Cut(name, "[")
	if !indexed {
		return name
	}
	indices := strings.Split(strings.TrimSuffix(rest, "]"), ",")
	for i, text := range indices {
		index, err := strconv.Atoi(text)
		if err != nil {
			return name
		}
		indices[i] = strconv.Itoa(index - 1)
	}
	return variable + "[" + strings.Join(indices, ",") + "]"
}
