package spatial_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/evidence"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/spatial"
)

// archipelago has a mainland of five regions, a pair, and region 3 alone.
var (
	archipelago = [][]int{{2, 4}, {6}, {0, 4, 5}, {}, {0, 2, 5}, {2, 4, 7}, {1}, {5}}
	pieces      = [][]int{{0, 2, 4, 5, 7}, {1, 6}}
)

// icarCovariance is the pseudo-inverse of the Laplacian, with 1 for a lone region.
func icarCovariance(neighbours [][]int) *mat.SymDense {
	n := len(neighbours)
	q := mat.NewSymDense(n, nil)
	for i, list := range neighbours {
		q.SetSym(i, i, max(1, float64(len(list))))
		for _, j := range list {
			q.SetSym(i, j, -1)
		}
	}
	var eigen mat.EigenSym
	var vectors mat.Dense
	eigen.Factorize(q, true)
	eigen.VectorsTo(&vectors)
	cov := mat.NewSymDense(n, nil)
	for k, value := range eigen.Values(nil) {
		if value > 1e-9 {
			cov.SymRankOne(cov, 1/value, vectors.ColView(k))
		}
	}
	return cov
}

func bym2Covariance(neighbours, pieces [][]int, sigma, rho float64) *mat.SymDense {
	cov := icarCovariance(neighbours)
	for _, piece := range pieces {
		var variances []float64
		for _, i := range piece {
			variances = append(variances, cov.At(i, i))
		}
		typical := stat.GeometricMean(variances, nil)
		for k, i := range piece {
			for _, j := range piece[k:] {
				cov.SetSym(i, j, cov.At(i, j)/typical)
			}
		}
	}
	cov.ScaleSym(rho, cov)
	cov = plusDiagonal(cov, 1-rho)
	cov.ScaleSym(sigma*sigma, cov)
	return cov
}

func plusDiagonal(cov *mat.SymDense, variance float64) *mat.SymDense {
	for i := range cov.SymmetricDim() {
		cov.SetSym(i, i, cov.At(i, i)+variance)
	}
	return cov
}

func lattice(side int) (neighbours [][]int, all []int) {
	neighbours = make([][]int, side*side)
	for i := range neighbours {
		all = append(all, i)
		for _, j := range []int{i - side, i - 1, i + 1, i + side} {
			if j >= 0 && j < side*side && (j/side == i/side || j%side == i%side) {
				neighbours[i] = append(neighbours[i], j)
			}
		}
	}
	return neighbours, all
}

func TestSimulatedEffectsHaveTheRightCovariance(t *testing.T) {
	m := model.New()
	m.Derived("icar", spatial.ICAR(m, "z", archipelago, 1))
	m.Derived("bym2", spatial.BYM2(m, "u", archipelago, 2, 0.7))
	tr := must.Get(predict.Prior(t.Context(), m, predict.Options{Draws: 10_000}))
	var family mctest.Family
	for name, want := range map[string]*mat.SymDense{"icar": icarCovariance(archipelago), "bym2": bym2Covariance(archipelago, pieces, 2, 0.7)} {
		draws := must.Get(tr.Draws(name))
		for i := range archipelago {
			for j := range i + 1 {
				products := make([]float64, len(draws))
				for k, d := range draws {
					products[k] = d[i] * d[j]
				}
				mean, sd := stat.MeanStdDev(products, nil)
				family.Estimate(fmt.Sprint(name, i, j), mean, sd/100, want.At(i, j), 0)
			}
		}
	}
	assert.NoError(t, family.Wrong())
	first := must.Get(tr.Draws("icar"))[0]
	assert.InDelta(t, 0, first[0]+first[2]+first[4]+first[5]+first[7], 1e-14)
	assert.InDelta(t, 0, first[1]+first[6], 1e-14)
}

// With Normal noise the evidence is a multivariate normal's density, and bridge sampling has no error.
// So this holds the prior's density, its normaliser and BYM2's scaling to many digits.
func TestEvidenceIsThatOfTheDenseCovariance(t *testing.T) {
	grid, all := lattice(7)
	for name, c := range map[string]struct{ neighbours, pieces [][]int }{
		"archipelago": {archipelago, pieces},
		"lattice":     {grid, [][]int{all}},
		"no borders":  {make([][]int, 2), nil},
	} {
		y := make([]float64, len(c.neighbours))
		for i := range y {
			y[i] = 2 * math.Sin(float64(i))
		}
		m := model.New()
		m.Observe("y", dist.Normal(spatial.BYM2(m, "u", c.neighbours, 1.5, 0.8), 1), y)
		got, err := evidence.Bridge(t.Context(), m, must.Get(mcmc.Sample(t.Context(), m, mcmc.Options{Chains: 2, Draws: 600})), evidence.Options{})
		require.NoError(t, err, name)
		normal, _ := distmv.NewNormal(make([]float64, len(y)), plusDiagonal(bym2Covariance(c.neighbours, c.pieces, 1.5, 0.8), 1), nil)
		assert.InDelta(t, normal.LogProb(y), got.Log, 1e-6, name)
	}
}

// Region c has no rows. On a chain its ICAR effect, given b's, is φ[b] + a step.
func TestNewRowsReachARegionThatHadNone(t *testing.T) {
	chain := [][]int{{1}, {0, 2}, {1}}
	m := model.New()
	regions := m.Dim("region", []string{"a", "b", "c"})
	effect := spatial.ICAR(m, "z", chain, 2, regions)
	m.Observe("y", dist.Normal(effect.Gather(m.Index("region_of", regions, []int{0})), 1), []float64{3})
	fit := must.Get(predict.NewFit(m, must.Get(mcmc.Sample(t.Context(), m, mcmc.Options{}))))
	p, err := fit.Predict(predict.Options{}, model.Set("region_of", []int{1, 2}))
	require.NoError(t, err)

	cov := icarCovariance(chain)
	gain := 4 * cov.At(0, 2) / (4*cov.At(0, 0) + 1)
	var family mctest.Family
	family.Trace(must.Get(p.Trace(t.Context())), "y_mean[1]", mctest.Reference{Mean: 3 * gain, SD: 2 * math.Sqrt(cov.At(2, 2)-gain*cov.At(0, 2))})
	assert.NoError(t, family.Err())

	_, err = fit.Predict(predict.Options{}, model.Set("region", []string{"a", "b", "d"}), model.Set("region_of", []int{2}))
	assert.Error(t, err, "d is not on the map")
	_, err = fit.Predict(predict.Options{}, model.Set("region", []string{"c", "a", "b"}), model.Set("region_of", []int{0}))
	assert.ErrorContains(t, err, "other labels", "the map has the fitted order")
}

func TestEffectsKeepTheirDimensionAndCountAsNonCentred(t *testing.T) {
	m := model.New()
	regions := m.Dim("region", []string{"a", "b"})
	counts := m.Array("offset", []float64{1, 2, 3, 4}, m.Dim("year", []string{"x", "y"}), regions)
	effect := spatial.BYM2(m, "u", [][]int{{1}, {0}}, m.Param("sigma", dist.HalfNormal(1)), m.Param("rho", dist.Beta(1, 1)), regions)
	assert.Equal(t, []string{"region"}, effect.Dims())
	m.Observe("count", dist.PoissonLog(counts.Add(effect)), []float64{3, 7, 20, 50}, model.SizeOf(counts))
	for _, prior := range must.Get(target.Of(m, target.Plain)).Priors()[2:] {
		assert.True(t, prior.NonCentred, prior.Name)
	}
}

func TestMistakesSayWhatIsWrong(t *testing.T) {
	pair := [][]int{{1}, {0}}
	icar := func(neighbours [][]int, options ...model.Option) error {
		m := model.New()
		m.Derived("effect", spatial.ICAR(m, "z", neighbours, 1, options...))
		return m.Err()
	}
	assert.ErrorContains(t, icar(nil), "no regions")
	assert.ErrorContains(t, icar(nil), "icar_test.go")
	assert.ErrorContains(t, icar([][]int{{2}, {1}}), "region 0 has the neighbour 2, but there are 2 regions")
	assert.ErrorContains(t, icar([][]int{{0}}), "its own neighbour")
	assert.ErrorContains(t, icar([][]int{{1, 1}, {0}}), "twice")
	assert.ErrorContains(t, icar([][]int{{1}, {}}), "but 1 does not have 0")
	assert.ErrorContains(t, icar(pair, model.Size(3)), "a vector of 3")
	assert.ErrorContains(t, icar(pair, model.Size(3, 2)), "must be a vector")
	assert.ErrorContains(t, spatial.ICAR(nil, "z", pair, 1).Err(), "model is nil")
	assert.ErrorContains(t, spatial.BYM2(model.New(), "u", pair, 1, 1.5).Err(), "rho cannot be 1.5")
	assert.ErrorContains(t, spatial.BYM2(model.New(), "u", pair, autodiff.Const([]float64{1, 2}), 0.5).Err(), "sigma must be a scalar")
}
