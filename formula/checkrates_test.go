package formula

import (
	flags "flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/check"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/table"
)

var (
	checkFits = flags.Int("check.fits", 0, "run the long form of the checks' tests, with this many fits of each small table")
	checkRows = flags.Int("check.rows", 100_000, "the most rows in the long form")
)

// quickCheck takes one short chain, and accepts draws that are too few for a summary.
func quickCheck(t testing.TB, data *table.Table, formula, family string) *check.Result {
	t.Helper()
	r := build(t, data, formula, family)
	draws, err := mcmc.Sample(t.Context(), r.Model, mcmc.Options{Seed: 1, Chains: 1, Draws: 100, Warmup: 100})
	require.NotNil(t, draws, "%s: %v", formula, err)
	result, err := r.Describe("").Check(t.Context(), draws)
	require.NoError(t, err, formula)
	return result
}

func poorFit(result *check.Result) string {
	if at := slices.IndexFunc(result.Findings, func(f diagnostics.Finding) bool { return f.Kind == diagnostics.PoorFit }); at >= 0 {
		return result.Findings[at].Message
	}
	return ""
}

// assertAtMost fails if so many events would be a one in a thousand chance at the given rate.
func assertAtMost(t *testing.T, rate float64, events, trials int, what string) {
	t.Helper()
	chance := distuv.Binomial{N: float64(trials), P: rate}.Survival(float64(events - 1))
	assert.Greater(t, chance, 0.001, "%s: %d of %d", what, events, trials)
}

func TestRightModelsAreSeldomFlagged(t *testing.T) {
	sizes := map[int]int{30: 2}
	if n := *checkFits; n > 0 {
		sizes = map[int]int{20: n, 100: n, 1000: (n + 4) / 5, 10_000: (n + 49) / 50, 100_000: (n + 199) / 200}
	}
	for _, rows := range []int{20, 30, 100, 1000, 10_000, 100_000} {
		if sizes[rows] == 0 || rows > *checkRows {
			continue
		}
		alarms, fits := 0, 0
		for k, s := range rightModels {
			t.Run(fmt.Sprint(rows, "/", s.name), func(t *testing.T) {
				flagged := 0
				for seed := range sizes[rows] {
					result := quickCheck(t, s.simulate(t, rows, uint64(k<<32+seed)), s.formula, s.family)
					if message := poorFit(result); message != "" {
						t.Log(message)
						flagged++
					}
					assert.True(t, len(result.Observations[0].Checked) > 0 || strings.Contains(s.formula, "weights"), result.Observations[0].Skipped)
				}
				assertAtMost(t, 0.02, flagged, sizes[rows], s.name)
				alarms += flagged
				fits += sizes[rows]
			})
		}
		t.Logf("%d rows: %d of %d fits are flagged", rows, alarms, fits)
		if fits > 0 {
			assertAtMost(t, 0.02, alarms, fits, fmt.Sprint(rows, " rows"))
		}
	}
}

func TestSlightFaultsAreLeftAlone(t *testing.T) {
	rows, fits := 10_000, 1
	if *checkFits > 0 {
		rows, fits = *checkRows, (*checkFits+19)/20
	}
	for _, s := range slightFaults {
		for seed := range fits {
			assert.Empty(t, poorFit(quickCheck(t, s.simulate(t, rows, uint64(seed)), s.formula, s.family)), s.name)
		}
	}
}

var (
	advisedFormula = regexp.MustCompile(`[Tt]ry '([^']*~[^']*)'`)
	advisedFamily  = regexp.MustCompile(`(?:[Tt]ry|with) the family '?([\w()]+)`)
)

// follow takes the first advice of each finding, and returns the last finding that it could follow no further.
func follow(t *testing.T, data *table.Table, s scenario, message string) string {
	for range 3 {
		formula, family := advisedFormula.FindStringSubmatch(message), advisedFamily.FindStringSubmatch(message)
		if formula == nil && family == nil {
			break
		}
		if formula != nil {
			s.formula = formula[1]
		}
		if family != nil {
			s.family = family[1]
		}
		message = poorFit(quickCheck(t, data, s.formula, s.family))
	}
	return message
}

func TestRealFaultsAreFoundAndMended(t *testing.T) {
	missed, all := 0, 0
	for _, s := range realFaults {
		t.Run(s.name, func(t *testing.T) {
			fits, named, mended := max(1, *checkFits/5), 0, 0
			for seed := range fits {
				data := s.simulate(t, s.rows, uint64(seed))
				result := quickCheck(t, data, s.formula, s.family)
				message := poorFit(result)
				if faults := result.Observations[0].Faults; len(faults) > 0 && (s.fault == "" || faults[0].Kind == s.fault) && strings.Contains(message, s.advice) {
					named++
				} else {
					t.Logf("found instead: %q", message)
				}
				if left := follow(t, data, s, message); !advisedFormula.MatchString(left) && !advisedFamily.MatchString(left) {
					mended++
				} else {
					t.Logf("left: %q", left)
				}
			}
			t.Logf("of %d fits, %d name the fault and %d are mended", fits, named, mended)
			assertAtMost(t, 0.2, fits-named, fits, "missed")
			assertAtMost(t, 0.05, fits-mended, fits, "not mended")
			missed += 2*fits - named - mended
			all += fits
		})
	}
	assertAtMost(t, 0.1, missed, max(all, 1), "missed or not mended")
}
