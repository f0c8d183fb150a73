package sparse

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A pattern is the input of Analyse.
type pattern struct {
	n          int
	rows, cols []int32
	last       []bool
}

func (p *pattern) join(i, j int) {
	p.rows = append(p.rows, int32(i))
	p.cols = append(p.cols, int32(j))
	p.n = max(p.n, i+1, j+1)
}

func (p *pattern) analyse() *Plan { return Analyse(p.n, p.rows, p.cols, p.last, math.Inf(1)) }

// fill gives the pattern random values that dominate on the diagonal, in each of the stores.
func (p *pattern) fill(random *rand.Rand, add func(i, j int, x float64)) {
	for i := range p.n {
		add(i, i, 0.5+random.Float64())
	}
	for k := range p.rows {
		i, j, x := int(p.rows[k]), int(p.cols[k]), random.NormFloat64()
		add(i, j, x)
		add(i, i, math.Abs(x))
		add(j, j, math.Abs(x))
	}
}

func normals(random *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = random.NormFloat64()
	}
	return v
}

// denseAdjoint returns the symmetric part of L⁻ᵀ·Φ(Lᵀ·L̄)·L⁻¹, where Φ keeps the lower triangle and
// halves the diagonal.
func denseAdjoint(t *testing.T, l *mat.TriDense, weight float64, left, right [][]float64) *mat.Dense {
	n, _ := l.Dims()
	seed := mat.NewDense(n, n, nil)
	seed.Apply(func(i, j int, x float64) float64 {
		for k := range left {
			x += left[k][i] * right[k][j]
		}
		if i == j {
			x += weight / l.At(i, i)
		}
		return x
	}, seed)
	var inverse mat.TriDense
	require.NoError(t, inverse.InverseTri(l))
	var phi, adjoint mat.Dense
	phi.Mul(l.T(), seed)
	phi.Apply(func(i, j int, x float64) float64 { return x * float64(min(max(i-j+1, 0), 2)) / 2 }, &phi)
	adjoint.Product(inverse.T(), &phi, &inverse)
	return &adjoint
}

// checkAgainstDense compares every method with dense algebra on the matrix in Place order.
func checkAgainstDense(t *testing.T, p *pattern, random *rand.Rand) {
	plan, n := p.analyse(), p.n
	f := plan.NewFactor()
	for range 2 { // The second matrix meets what the first left behind.
		h := mat.NewSymDense(n, nil)
		clear(f.Matrix())
		p.fill(random, func(i, j int, x float64) {
			f.Matrix()[plan.Slot(i, j)] += x
			h.SetSym(plan.Place(i), plan.Place(j), h.At(plan.Place(i), plan.Place(j))+x)
		})
		var cholesky mat.Cholesky
		require.True(t, cholesky.Factorize(h))
		var l mat.TriDense
		cholesky.LTo(&l)
		least := 1.0
		for i := range n {
			least = min(least, l.At(i, i)*l.At(i, i)/h.At(i, i))
		}
		halfLogDet, pivot := f.Factorise()
		require.InDelta(t, cholesky.LogDet()/2, halfLogDet, 1e-10)
		require.InDelta(t, least, pivot, 1e-12)

		left, right := [][]float64{normals(random, n), normals(random, n)}, [][]float64{normals(random, n), normals(random, n)}
		for _, pairs := range []int{2, 1, 0} {
			want, got := denseAdjoint(t, &l, -1.5, left[:pairs], right[:pairs]), f.Pullback(-1.5, left[:pairs], right[:pairs])
			for i := range n {
				require.InDelta(t, want.At(plan.Place(i), plan.Place(i)), got[plan.Slot(i, i)], 1e-11)
			}
			for k := range p.rows {
				i, j := int(p.rows[k]), int(p.cols[k])
				if a, b := plan.Place(i), plan.Place(j); i != j {
					require.InDelta(t, want.At(a, b)+want.At(b, a), got[plan.Slot(j, i)], 1e-11)
				}
			}
		}

		x := normals(random, n)
		var lower, upper mat.VecDense
		lower.MulVec(&l, mat.NewVecDense(n, x))
		upper.MulVec(l.T(), mat.NewVecDense(n, x))
		v := slices.Clone(x)
		f.MulUpper(v)
		require.InDeltaSlice(t, upper.RawVector().Data, v, 1e-11)
		f.SolveUpper(v)
		require.InDeltaSlice(t, x, v, 1e-11)
		f.SolveLower(lower.RawVector().Data)
		require.InDeltaSlice(t, x, lower.RawVector().Data, 1e-11)
	}
}

func TestRandomPatternsMatchDenseAlgebra(t *testing.T) {
	for seed := range uint64(120) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			p := &pattern{n: 1 + random.IntN(70)}
			for range random.IntN(p.n << random.IntN(4)) {
				p.join(random.IntN(p.n), random.IntN(p.n))
			}
			marked := 0
			if seed%2 == 1 {
				p.last = make([]bool, p.n)
				for _, i := range random.Perm(p.n)[:random.IntN(p.n+1)] {
					p.last[i] = true
					marked++
				}
			}
			plan := p.analyse()
			for i, last := range p.last {
				require.Equal(t, last, plan.Place(i) >= p.n-marked)
			}
			checkAgainstDense(t, p, random)
		})
	}
}

func TestShapesMatchDenseAlgebra(t *testing.T) {
	for _, s := range smallShapes() {
		t.Run(s.name, func(t *testing.T) { checkAgainstDense(t, s.pattern, rand.New(rand.NewPCG(1, 2))) })
	}
}

func TestFactoriseRejectsWhatIsNotPositiveDefinite(t *testing.T) {
	for _, s := range smallShapes() {
		plan, random := s.analyse(), rand.New(rand.NewPCG(1, 2))
		f := plan.NewFactor()
		refill := func() {
			clear(f.Matrix())
			s.fill(random, func(i, j int, x float64) { f.Matrix()[plan.Slot(i, j)] += x })
		}
		for _, bad := range []float64{-1, 0, math.Inf(1), math.NaN()} {
			refill()
			for _, i := range random.Perm(s.n)[:2] { // Two negative pivots have a positive product.
				f.Matrix()[plan.Slot(i, i)] = bad
			}
			_, pivot := f.Factorise()
			require.Zero(t, pivot, "%s with %v", s.name, bad)
			f.Pullback(1, nil, nil)

			refill()
			_, pivot = f.Factorise()
			require.Positive(t, pivot, "%s after %v", s.name, bad)
			require.False(t, math.IsNaN(floats.Sum(f.Pullback(1, nil, nil))), "%s after %v", s.name, bad)
		}
	}
}

func TestFactorDoesNotAllocate(t *testing.T) {
	for _, s := range smallShapes() {
		plan, random := s.analyse(), rand.New(rand.NewPCG(1, 2))
		f, v := plan.NewFactor(), normals(random, s.n)
		vectors := [][]float64{v, v}
		require.Zero(t, testing.AllocsPerRun(2, func() {
			clear(f.Matrix())
			for i := range s.n {
				f.Matrix()[plan.Slot(i, i)] = 1
			}
			f.Factorise()
			f.SolveLower(v)
			f.SolveUpper(v)
			f.MulUpper(v)
			f.Pullback(1, vectors, vectors)
		}), s.name)
	}
}

// Two cliques share a border, so one of them is a supernode of several slabs with rows below it.
func TestLargeSupernodesMatchDenseAlgebra(t *testing.T) {
	checkAgainstDense(t, blocks(2, 139).bordered(131), rand.New(rand.NewPCG(1, 2)))
}
