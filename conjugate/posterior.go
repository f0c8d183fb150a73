package conjugate

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
)

// maxDrawnValues keeps the result of Draws within a few gigabytes.
const maxDrawnValues = 1 << 27

// A Posterior is a normal distribution of the coefficients. It never changes, so it is safe for
// concurrent use.
type Posterior struct {
	design                 design
	priorWeight, rowWeight float64   // square roots of the precisions
	factor                 factor    // R'R is the posterior precision, on the scale of the fit
	mean                   []float64 // on the scale of the fit
}

func (p *Posterior) empty() bool { return p == nil || p.design.size() == 0 }

// Standardized returns the same posterior as seen on the standardised scale: its coefficients, and
// the rows that its methods take, are in standard deviations from the mean.
func (p *Posterior) Standardized() *Posterior {
	if p.empty() {
		return nil
	}
	view := *p
	view.design.response = axis{unit: 1}
	view.design.columns = slices.Repeat([]axis{{unit: 1}}, len(p.design.columns))
	return &view
}

// Mean returns the coefficients' mean, which is also their mode.
func (p *Posterior) Mean() []float64 {
	if p.empty() {
		return nil
	}
	mean := slices.Clone(p.mean)
	p.design.restore(mean)
	return mean
}

// SD returns the coefficients' standard deviations.
func (p *Posterior) SD() []float64 {
	if p.empty() {
		return nil
	}
	return columnNorms(p.root())
}

// Covariance returns the coefficients' covariance.
func (p *Posterior) Covariance() *mat.SymDense {
	var covariance mat.SymDense
	if !p.empty() {
		covariance.SymOuterK(1, p.root().T())
	}
	return &covariance
}

// root returns a matrix A whose A'A is the covariance on the data's own scale.
func (p *Posterior) root() *mat.Dense {
	root := p.factor.root()
	for i := range p.mean {
		p.design.restoreChange(root.RawRowView(i))
	}
	return root
}

// LogDensity returns the log of the normalised density at the given coefficients.
func (p *Posterior) LogDensity(coefficients []float64) (float64, error) {
	if p.empty() {
		return math.NaN(), errNoFit
	}
	if err := checkVector("coefficients", coefficients, len(p.mean)); err != nil {
		return math.NaN(), err
	}
	// Take the distance from the mean to the scale of the fit, where R whitens it.
	d, z := p.design, p.Mean()
	floats.SubTo(z, coefficients, z)
	log := 0.0
	for j, a := range d.columns {
		if d.intercepts > 0 {
			z[0] += z[1+j] * a.centre
		}
		z[d.intercepts+j] *= a.unit
		log += math.Log(a.unit)
	}
	floats.Scale(1/d.response.unit, z)
	blas64.Trmv(blas.NoTrans, p.factor.triangle(), vector(z))
	for i := range z {
		log += math.Log(p.factor.row(i)[i]) - math.Log(d.response.unit) - (math.Log(2*math.Pi)+z[i]*z[i])/2
	}
	return log, nil
}

// Draws returns n independent draws of the coefficients, one slice for each draw.
// The same seed gives the same draws.
func (p *Posterior) Draws(n int, seed uint64) ([][]float64, error) {
	if p.empty() {
		return nil, errNoFit
	}
	size := len(p.mean)
	if most := maxDrawnValues / size; n < 0 || n > most {
		return nil, fmt.Errorf("conjugate: %d draws asked for; the number must be from 0 to %d", n, most)
	}
	random := stream.New(seed, 0)
	draws := slices.Collect(slices.Chunk(make([]float64, n*size), size))
	for _, w := range draws {
		for j := range w {
			w[j] = random.NormFloat64()
		}
		p.factor.solve(w)
		floats.Add(w, p.mean)
		p.design.restore(w)
	}
	return draws, nil
}
