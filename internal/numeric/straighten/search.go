package straighten

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const (
	// The draws suggest a ridge by a cubic, which has two terms beyond a line.
	curveTerms = 2
	// A coordinate follows if they have an F statistic of leastF, and if they explain
	// leastSway times its variance given the other coordinates.
	leastF, leastSway = 8, 0.1
	// A ridge must lower the misfit by leastGain, and by chanceGain/draws for each follower.
	leastGain, chanceGain = 0.05, 10
)

// refit keeps a ridge while the draws bear it out, and otherwise seeks one. The draws say which
// coordinates lead and follow, and the density gives the curve, out to where no draw has been.
func (r ridge) refit(d draws, density Density) (next ridge, changed bool) {
	s := newSample(d)
	straight := s.misfit() - leastGain
	if len(r.followers) > 0 && r.misfit(d) < straight {
		return r, false
	}
	var best ridge
	least := straight
	for leader := 0; leader < d.dim && least > chanceGain/float64(d.len()); leader++ {
		if guess := s.cubicRidge(leader); len(guess.followers) > 0 {
			if misfit := guess.misfit(d); misfit < least {
				best, least = guess, misfit
			}
		}
	}
	if len(best.followers) > 0 {
		if followed, ok := follow(best, s, density); ok && followed.misfit(d) < straight {
			return followed, true
		}
	}
	return ridge{}, len(r.followers) > 0
}

// misfit is that of the sheared draws, with an allowance for chance.
func (r ridge) misfit(d draws) float64 {
	sheared := d.moved((&Map{ridge: r}).fromOwn)
	return newSample(sheared).misfit() + chanceGain*float64(len(r.followers))/float64(d.len())
}

// A sample holds the moments of some draws.
type sample struct {
	draws
	// These have a row for each coordinate, with mean 0 and sd 1.
	x, g                   *mat.Dense
	means, widths, spreads []float64 // of the positions, and the sds of the gradients
	xx, gg, gx             *mat.Dense
}

func newSample(d draws) *sample {
	s := &sample{draws: d, x: mat.NewDense(d.dim, d.len(), nil), g: mat.NewDense(d.dim, d.len(), nil)}
	for i := range d.dim {
		c := column{s.x.RawRowView(i), s.g.RawRowView(i)}
		d.read(c, i)
		mean, width := standardise(c.x)
		_, spread := standardise(c.g)
		s.means = append(s.means, mean)
		s.widths = append(s.widths, width)
		s.spreads = append(s.spreads, spread)
	}
	s.xx, s.gg, s.gx = products(s.x, s.x), products(s.g, s.g), products(s.g, s.x)
	return s
}

func standardise(x []float64) (mean, sd float64) {
	mean, sd = meanAndSD(x)
	for k := range x {
		x[k] = (x[k] - mean) / sd
	}
	return mean, sd
}

// products returns a·b' over the number of columns.
func products(a, b *mat.Dense) *mat.Dense {
	rows, inner := a.Dims()
	columns, _ := b.Dims()
	p := mat.NewDense(rows, columns, nil)
	for i := range rows {
		for j := range columns {
			p.Set(i, j, vec.Dot(a.RawRowView(i), b.RawRowView(j))/float64(inner))
		}
	}
	return p
}

// misfit is −Σ log ρ², over the canonical correlations ρ of the positions with the gradients. It
// is 0 for a normal density, and no linear map changes it.
func (s *sample) misfit() float64 {
	ofPositions, _ := mat.LogDet(s.xx)
	ofGradients, _ := mat.LogDet(s.gg)
	ofBoth, _ := mat.LogDet(s.gx)
	return ofPositions + ofGradients - 2*ofBoth
}

// cubicRidge fits the mean of each coordinate given a leader, and keeps those that are clearly curved.
// Where the others are normal given the leader they are exactly f(leader) − Σ·g, with g their
// gradients. So a regression on g as well has no noise but the departure from that.
func (s *sample) cubicRidge(leader int) ridge {
	// The regressors are the gradients, with the leader in place of its own, and then its square and cube.
	size, t := s.dim+curveTerms, s.x.RawRowView(leader)
	regressors := mat.NewDense(size, s.len(), nil)
	regressors.Copy(s.g)
	regressors.SetRow(leader, t)
	square, cube := regressors.RawRowView(s.dim), regressors.RawRowView(s.dim+1)
	vec.Mul(square, t, t)
	vec.Mul(cube, square, t)
	_, squareSD := standardise(square)
	_, cubeSD := standardise(cube)

	// With U'U their products, the squares of U'⁻¹·cross are what each explains beyond those before it.
	var factor mat.Cholesky
	if !factor.Factorize(mat.NewSymDense(size, products(regressors, regressors).RawMatrix().Data)) {
		return ridge{}
	}
	root := factor.RawU().(mat.RawTriangular).RawTriangular()
	explained := products(regressors, s.x)
	blas64.Trsm(blas.Left, blas.Trans, 1, root, explained.RawMatrix())
	weights := mat.DenseCopyOf(explained)
	blas64.Trsm(blas.Left, blas.NoTrans, 1, root, weights.RawMatrix())

	first := slices.Min(t) - knotSpacing
	knots := int(math.Ceil((slices.Max(t)-first)/knotSpacing)) + 2
	r := ridge{leader: leader, first: s.means[leader] + s.widths[leader]*first, spacing: s.widths[leader] * knotSpacing}
	for i := range s.dim {
		parts := mat.Col(nil, i, explained)
		residual := max(0, 1-vec.Dot(parts, parts))
		sway := vec.Dot(parts[s.dim:], parts[s.dim:])
		tie := s.widths[i] * s.spreads[i]
		if i == leader || !(sway/curveTerms > leastF*residual/float64(s.len()-size) && sway*tie*tie > leastSway) {
			continue
		}
		f := follower{coordinate: i, heights: make([]float64, knots)}
		for k := range f.heights {
			u := first + float64(k)*knotSpacing
			f.heights[k] = s.widths[i] * u * (weights.At(leader, i) + u*(weights.At(s.dim, i)/squareSD+u*weights.At(s.dim+1, i)/cubeSD))
		}
		r.followers = append(r.followers, f)
	}
	return r
}
