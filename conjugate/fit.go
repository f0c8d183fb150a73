package conjugate

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Options describe the Bayesian regression.
//
// With Standardize, a precision left at zero is 1, which is weak on that scale. Without it no
// default could suit the data's units, so both precisions must be given.
type Options struct {
	// PriorPrecision is 1/sd² of the normal prior, centred on zero, of every coefficient.
	PriorPrecision float64
	// NoisePrecision is 1/sd² of an observation about the line.
	NoisePrecision float64
	// Standardize puts the model on y and the columns of x after each is centred and divided by its
	// standard deviation (divisor n). Results are still given on the data's own scale.
	Standardize bool
	// NoIntercept leaves the intercept out. Standardize then divides by the root mean square and
	// does not centre.
	NoIntercept bool
}

var errNoFit = errors.New("conjugate: the posterior did not come from Fit or New")

// Fit returns the posterior given x, which has a row for each element of y.
// The columns may be collinear and may outnumber the rows.
func Fit(x mat.Matrix, y []float64, options Options) (*Posterior, error) {
	columns, err := checkData(x, y)
	if err != nil {
		return nil, err
	}
	p, err := newPosterior(columns, options)
	if err != nil {
		return nil, err
	}
	if options.Standardize {
		if err := p.design.standardize(x, y); err != nil {
			return nil, err
		}
	}
	return p.Prior().absorb(x, y)
}

// New returns the prior for data with the given number of columns, ready for Update.
// Standardising needs data: call Fit on the first rows instead.
func New(columns int, options Options) (*Posterior, error) {
	if options.Standardize {
		return nil, errors.New("conjugate: Standardize needs data; call Fit on the first rows, then Update")
	}
	p, err := newPosterior(columns, options)
	return p.Prior(), err
}

// newPosterior checks the options. The result has no factor yet.
func newPosterior(columns int, options Options) (*Posterior, error) {
	d, err := newDesign(columns, options.NoIntercept)
	if err != nil {
		return nil, err
	}
	p := &Posterior{design: d}
	if p.priorWeight, err = options.weight("PriorPrecision", options.PriorPrecision); err != nil {
		return nil, err
	}
	if p.rowWeight, err = options.weight("NoisePrecision", options.NoisePrecision); err != nil {
		return nil, err
	}
	return p, nil
}

// weight returns the square root of a precision.
func (o Options) weight(name string, precision float64) (float64, error) {
	switch {
	case precision == 0 && o.Standardize:
		return 1, nil
	case precision == 0:
		return 0, fmt.Errorf("conjugate: %s must be given unless Standardize is set", name)
	case precision < 0 || !vec.Finite(precision):
		return 0, fmt.Errorf("conjugate: %s is %v; it must be positive and finite", name, precision)
	}
	return math.Sqrt(precision), nil
}

// Prior returns the distribution before any row was seen, with the same standardising as p.
func (p *Posterior) Prior() *Posterior {
	if p.empty() {
		return nil
	}
	prior := *p
	prior.factor = newFactor(p.design.size())
	prior.mean = make([]float64, p.design.size())
	for i := range prior.mean {
		prior.factor.row(i)[i] = p.priorWeight
	}
	return &prior
}

// Update returns the posterior after more rows, with p as their prior. The order and grouping of
// rows make no difference. The standardising stays as it was in Fit, and p is unchanged.
func (p *Posterior) Update(x mat.Matrix, y []float64) (*Posterior, error) {
	if p.empty() {
		return nil, errNoFit
	}
	columns, err := checkData(x, y)
	if err != nil {
		return nil, err
	}
	if columns != len(p.design.columns) {
		return nil, fmt.Errorf("conjugate: x has %d columns; the fit has %d", columns, len(p.design.columns))
	}
	return p.absorb(x, y)
}

// UpdateRow is Update for one row.
func (p *Posterior) UpdateRow(x []float64, y float64) (*Posterior, error) {
	return p.Update(oneRow(x), []float64{y})
}

// oneRow is a matrix of one row. Unlike gonum's, it may have no columns.
type oneRow []float64

func (r oneRow) Dims() (rows, columns int) { return 1, len(r) }
func (r oneRow) At(_, j int) float64       { return r[j] }
func (r oneRow) T() mat.Matrix             { return mat.Transpose{Matrix: r} }

func (p *Posterior) absorb(x mat.Matrix, y []float64) (*Posterior, error) {
	next := *p
	next.factor = p.factor.clone()
	p.design.feed(next.factor, x, y, p.rowWeight)
	var err error
	if next.mean, err = next.factor.solution(); err != nil {
		return nil, err
	}
	return &next, nil
}
