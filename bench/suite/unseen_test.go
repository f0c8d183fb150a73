package suite_test

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/bench/suite"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
)

// loadIfPresent also skips when the copy of posteriordb is a partial one.
func loadIfPresent(t *testing.T, c suite.Case) suite.Data {
	data, err := c.Load(os.Getenv("KURUMI_POSTERIORDB"))
	if errors.Is(err, suite.ErrNeedsPosteriorDB) || errors.Is(err, fs.ErrNotExist) {
		t.Skip("set KURUMI_POSTERIORDB to a whole clone of stan-dev/posteriordb to run this case")
	}
	require.NoError(t, err)
	return data
}

func TestUnseenCasesHaveTheirDimensionsAndAFiniteStart(t *testing.T) {
	// The unconstrained sizes of the parameters that posteriordb's programs declare.
	dimensions := map[string]int{
		"lotka_volterra": 4 + 2 + 2,
		"arma":           4,
		"hmm_drive":      1 + 1 + 2 + 2,
		"gp_regr":        3,
		"blr":            5 + 1,
		"earnings":       2 + 1,
		"kilpisjarvi":    3,
		"mesquite":       7 + 1,
		"nes":            9 + 1,
		"dogs":           3,
		"dugongs":        4,
		"ovarian":        2*1536 + 3,
		"surgical":       12 + 2,
		"seeds":          21 + 5,
		"rats":           2*30 + 5,
		"pilots":         5 + 8 + 5,
		"loss_curves":    10 + 5,
		"election88":     4 + 4 + 16 + 51 + 5 + 5 + 5,
		"lsat":           5 + 1000 + 1,
		"latent_reg_irt": 14 + 13 + 500 + 4,
		"hier_2pl":       600 + 2*32 + 2 + 2 + 1,
		"m0":             2,
		"mth":            1 + 5 + 1 + 387,
		"prophet":        25 + 34 + 3,
		"uk_drivers":     2*192 + 2 + 3,
		"accel_gp":       40 + 20 + 2*3,
		"accel_splines":  2 * (38 + 3),
		"bym2":           2*1921 + 3,
	}
	require.Len(t, suite.Unseen(), len(dimensions))
	for _, c := range suite.Unseen() {
		t.Run(c.Name, func(t *testing.T) {
			p, err := target.Of(c.Build(loadIfPresent(t, c)), target.Recentred)
			require.NoError(t, err)
			require.Equal(t, dimensions[c.Name], p.Dim())
			_, err = p.Start(rand.New(rand.NewPCG(1, 2)), p.NewEvaluator(), nil)
			require.NoError(t, err)
		})
	}
}

func TestUnseenCasesMatchTheirReferences(t *testing.T) {
	slow := []string{"ovarian", "bym2", "uk_drivers", "accel_splines", "accel_gp", "hier_2pl", "election88", "latent_reg_irt"}
	for _, c := range append(suite.Dynamics(), suite.Unseen()...) {
		if slices.Contains(slow, c.Name) {
			continue // go run ./bench checks these
		}
		t.Run(c.Name, func(t *testing.T) {
			tr, err := mcmc.Sample(t.Context(), c.Build(loadIfPresent(t, c)), mcmc.Options{})
			require.NoError(t, err)
			var family mctest.Family
			require.NoError(t, c.Compare(&family, diagnostics.Summarize(tr)))
			require.NoError(t, family.Err())
		})
	}
}
