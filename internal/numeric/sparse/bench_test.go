package sparse

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func eachShape(b *testing.B, run func(b *testing.B, p *pattern)) {
	for _, s := range slices.Concat(smallShapes(), largeShapes()) {
		b.Run(s.name, func(b *testing.B) { run(b, s.pattern) })
	}
}

func BenchmarkAnalyse(b *testing.B) {
	eachShape(b, func(b *testing.B, p *pattern) {
		b.ReportAllocs()
		for b.Loop() {
			p.analyse()
		}
	})
}

// benchmarkGradient times a factorisation, a pullback, and so many solves of each kind as there are.
func benchmarkGradient(b *testing.B, p *pattern, solves, pairs int) {
	plan, random := p.analyse(), rand.New(rand.NewPCG(1, 2))
	f, h := plan.NewFactor(), make([]float64, plan.Size())
	p.fill(random, func(i, j int, x float64) { h[plan.Slot(i, j)] += x })
	x, v := normals(random, p.n), make([]float64, p.n)
	vectors := [][]float64{x, x}[:pairs]
	for b.Loop() {
		copy(f.Matrix(), h)
		f.Factorise()
		for range solves {
			copy(v, x)
			f.SolveLower(v)
			f.SolveUpper(v)
		}
		f.Pullback(1, vectors, vectors)
	}
	b.ReportMetric(plan.Cost(), "cost")
	b.ReportMetric(float64(plan.Size()), "slots")
	b.ReportMetric(float64(len(plan.blocks)), "blocks")
}

func BenchmarkSelectedInverse(b *testing.B) {
	eachShape(b, func(b *testing.B, p *pattern) { benchmarkGradient(b, p, 1, 0) })
}

// BenchmarkPullback does the work that [Plan.Cost] estimates.
func BenchmarkPullback(b *testing.B) {
	eachShape(b, func(b *testing.B, p *pattern) { benchmarkGradient(b, p, 2, 2) })
}
