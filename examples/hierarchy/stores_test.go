package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

var (
	storeNames  = []string{"Kyoto", "Nara", "Kobe", "Otsu"}
	storeLevels = []float64{1.2, -1, 0.5, -0.7}
)

func simulateVisits(seed uint64, n int, weights []float64) (features *mat.Dense, storeOf []int, bought []bool) {
	random := rand.New(rand.NewPCG(seed, 0))
	features = mat.NewDense(n, len(weights), nil)
	features.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, features)
	for i := range n {
		store := random.IntN(len(storeNames))
		logit := storeLevels[store] + floats.Dot(features.RawRowView(i), weights) - 1
		storeOf, bought = append(storeOf, store), append(bought, random.Float64() < 1/(1+math.Exp(-logit)))
	}
	return features, storeOf, bought
}

// A hierarchy with a matrix and yes/no data, fitted to two days' rows.
func TestStoresOnTwoDays(t *testing.T) {
	const p = 2
	weights, weights2 := []float64{1, -0.5}, []float64{-1, 1.5}
	features, storeOf, bought := simulateVisits(1, 400, weights)
	features2, storeOf2, bought2 := simulateVisits(2, 650, weights2)

	m := model.New()
	stores := m.Dim("store", storeNames)          // a labelled dimension
	store := m.Index("store_of", stores, storeOf) // []int, one per row
	x := m.Matrix("x", features)                  // a gonum mat.Matrix, n × p
	spread := m.Param("spread", dist.HalfNormal(1))
	level := m.Param("level", dist.Normal(0, spread), stores)
	weight := m.Param("weight", dist.Normal(0, 2.5), model.Size(p))
	logit := level.Gather(store).Add(x.MatMul(weight)).Add(autodiff.Const(-1))
	m.Observe("bought", dist.BernoulliLogit(logit), model.Floats(bought)) // from []bool or []int

	// The same model on other rows; m is unchanged.
	tomorrow := m.With(model.Set("x", features2), model.Set("store_of", storeOf2), model.Set("bought", bought2))

	for day, truth := range map[*model.Model][]float64{m: weights, tomorrow: weights2} {
		tr, err := mcmc.Sample(t.Context(), day, mcmc.Options{})
		require.NoError(t, err)
		for j, want := range truth {
			assert.Less(t, assertCovers(t, tr, fmt.Sprintf("weight[%d]", j), want).SD, 0.25)
		}
		for i, name := range storeNames {
			assertCovers(t, tr, "level["+name+"]", storeLevels[i])
		}
	}
}
