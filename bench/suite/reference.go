package suite

import (
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
)

//go:embed reference/*.json
var references embed.FS

// Compare adds the mean and sd of each of the case's parameters to a family of
// comparisons with the reference posterior.
func (c Case) Compare(family *mctest.Family, summary diagnostics.Summary) error {
	text, err := references.ReadFile("reference/" + strings.TrimSuffix(c.Name, centredSuffix) + ".json")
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
	for _, name := range slices.Sorted(maps.Keys(reference.Parameters)) {
		row, err := summary.Row(fromZero(name))
		if err != nil {
			return err
		}
		family.Row(row, mctest.Reference(reference.Parameters[name]))
	}
	return nil
}

// fromZero turns Stan's "beta[1]" into "beta[0]".
func fromZero(name string) string {
	variable, rest, _ := strings.Cut(name, "[")
	var index int
	if _, err := fmt.Sscanf(rest, "%d]", &index); err != nil {
		return name
	}
	return fmt.Sprintf("%s[%d]", variable, index-1)
}
