package cli

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFitOfTheFirstReleaseIsReportedWithItsData(t *testing.T) {
	path := filepath.Join(firstRelease(t, "groups"), "groups")
	page := succeed(t, "report", path, "--out", "-", "--interval", "0.8")
	for _, text := range []string{`id="data"`, `id="predictive"`, `id="residuals"`, `id="groups"`, "80% HDI", "LOO elpd", "the fit to the data ("} {
		assert.Contains(t, page, text)
	}
	assert.NotContains(t, page, "is left out")
	assert.Contains(t, kurumi(t, "report", path, "--interval", "80").stderr, "--interval is 80")
}
