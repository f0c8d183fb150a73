package target

import (
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// centred returns the number of elements whose centring can be chosen.
func (p *Posterior) centred() (count int) {
	for _, c := range p.centrings {
		count += c.size
	}
	return count
}

// uncentred replaces the degrees of centring by the zeros that they start as.
func (p *Posterior) uncentred() autodiff.Substitution {
	known := autodiff.Substitution{}
	for _, c := range p.centrings {
		for _, tunable := range c.now.tunables() {
			known[tunable] = autodiff.Const(0).Broadcast(c.size)
		}
	}
	return known
}

// A survey reads a position and its gradient, and gives these for each centred element.
const (
	surveyValue    = iota // θ
	surveyPull            // the derivative by θ of all but θ's own prior
	surveyEffect          // θ − μ
	surveyLogScale        // log σ
	surveyMoved           // its coordinate under the next degrees
	surveyParts
)

func (p *Posterior) compileSurvey() (err error) {
	if len(p.centrings) == 0 {
		return nil
	}
	gradient := autodiff.Input("gradient", p.Dim())
	var parts [surveyParts][]Expr
	for _, c := range p.centrings {
		const h = 1e-4
		prior := c.form.Standard.LogDensityWithin
		priorSlope := prior(c.z.Shift(h)).Sub(prior(c.z.Shift(-h))).Scale(0.5 / h)
		byZ := c.within(gradient).Mul(c.now.shaped(c.shape).stretch(c.scale))
		pull := byZ.Sub(priorSlope)
		felt := pull.Abs().Greater(autodiff.Const(faintestPull))
		next := c.next.shaped(c.shape)
		for i, part := range [surveyParts]Expr{
			surveyValue:    c.linear(),
			surveyPull:     felt.MulOrZero(pull.Div(c.scale)),
			surveyEffect:   c.scale.Mul(c.z),
			surveyLogScale: c.scale.Log().Expand(c.z),
			surveyMoved:    next.coordinate(c.z, c.location, c.scale),
		} {
			parts[i] = append(parts[i], part)
		}
	}
	p.survey, err = autodiff.CompileValues(slices.Concat(parts[:]...), append(p.inputs(), gradient)...)
	return err
}

// Settings returns a copy of what [Evaluator.Reshape] has chosen. It is empty if
// there is nothing to choose.
func (e *Evaluator) Settings() []float64 { return slices.Clone(e.settings) }

// Restore gives the evaluator the settings of another one for the same posterior.
func (e *Evaluator) Restore(settings []float64) error {
	if len(settings) != len(e.settings) || !vec.AllFinite(settings) {
		return fmt.Errorf("the centring needs %d finite settings, and has %d", len(e.settings), len(settings))
	}
	copy(e.settings, settings)
	for _, evaluator := range []*autodiff.Evaluator{e.density, e.record} {
		e.tune(evaluator, settings, func(c *centring) degree { return c.now })
	}
	return nil
}

// tune sets degrees from settings: all the roots, then the pulls, then the follows.
func (e *Evaluator) tune(evaluator *autodiff.Evaluator, settings []float64, which func(*centring) degree) {
	at := 0
	for _, c := range e.posterior.centrings {
		for part, tunable := range which(c).tunables() {
			_ = evaluator.Tune(tunable, settings[part*len(settings)/degreeParts+at:][:c.size]) // the sizes are its own
		}
		at += c.size
	}
}

const (
	// surveyDraws is the most draws that a choice of centring rests on.
	surveyDraws = 64
	// A change that moves or stretches no coordinate by leastChange is not worth making.
	leastChange = 0.1
	// A pull on z below faintestPull is rounding error, which a tiny σ would blow up.
	faintestPull = 1e-8
)

// Reshape chooses how far to centre each element of the model's hierarchies,
// from draws and their gradients, which lie end to end in the two slices. If it
// changes the coordinates, it moves the positions to the new ones and reports
// true; their gradients and log densities are then out of date.
func (e *Evaluator) Reshape(positions, gradients []float64) (changed bool) {
	dim, count := e.posterior.Dim(), len(e.settings)/degreeParts
	draws := len(positions) / dim
	if count == 0 || draws < 2 || len(gradients) != len(positions) {
		return false
	}
	if e.survey == nil {
		e.survey = e.posterior.survey.NewEvaluator()
	}
	e.tune(e.survey, e.settings, func(c *centring) degree { return c.now })
	point := make([]float64, 2*dim)
	survey := func(draw int) (parts [surveyParts][]float64) {
		copy(point, positions[draw*dim:][:dim])
		copy(point[dim:], gradients[draw*dim:])
		for i, values := 0, e.survey.Values(point); i < surveyParts; i++ {
			parts[i] = values[i*count:][:count]
		}
		return parts
	}
	used := min(draws, surveyDraws)
	settings, change := chooseCentring(e.settings, used, func(i int) [surveyParts][]float64 { return survey(draws - 1 - i*draws/used) })
	if change < leastChange {
		return false
	}

	e.tune(e.survey, settings, func(c *centring) degree { return c.next })
	moved := slices.Clone(positions)
	for draw := range draws {
		coordinates := survey(draw)[surveyMoved]
		for _, c := range e.posterior.centrings {
			for i, x := range coordinates[:c.size] {
				moved[draw*dim+c.position(i)] = x
			}
			coordinates = coordinates[c.size:]
		}
	}
	if !vec.AllFinite(moved) || e.Restore(settings) != nil {
		return false
	}
	copy(positions, moved)
	return true
}

// chooseCentring treats all that acts on an element, besides its prior, as a
// normal factor of precision q = sd(pull)/sd(θ). That is exact for a normal
// likelihood, from any two draws. Elements that have not moved keep their old
// settings. It also returns the largest change to a typical coordinate.
func chooseCentring(old []float64, draws int, survey func(draw int) [surveyParts][]float64) (settings []float64, change float64) {
	count := len(old) / degreeParts
	value, pull, effect, logScale := newMoments(count), newMoments(count), newMoments(count), newMoments(count)
	for draw := range draws {
		parts := survey(draw)
		value.add(parts[surveyValue])
		pull.add(parts[surveyPull])
		effect.add(parts[surveyEffect])
		logScale.add(parts[surveyLogScale])
	}
	settings = slices.Clone(old)
	for i, mean := range effect.mean {
		q := math.Sqrt(pull.squares[i] / value.squares[i])
		atZero, scale := pull.mean[i]+q*mean, math.Exp(logScale.mean[i])
		stretch := math.Sqrt(1 + q*scale*scale)
		if !vec.Finite(atZero) || !vec.Finite(stretch) {
			continue
		}
		settings[i], settings[count+i], settings[2*count+i] = math.Sqrt(q), atZero, q*scale/stretch
		oldStretch := math.Hypot(1, old[i]*scale)
		change = max(change, math.Abs(oldStretch/stretch-1), scale*math.Abs(old[count+i]/oldStretch-atZero/stretch)/stretch)
	}
	return settings, change
}

// moments are running means and sums of squared deviations, by Welford's method.
type moments struct {
	count                        float64
	mean, squares, before, after []float64
}

func newMoments(size int) *moments {
	zeros := func() []float64 { return make([]float64, size) }
	return &moments{0, zeros(), zeros(), zeros(), zeros()}
}

func (m *moments) add(x []float64) {
	m.count++
	vec.Sub(m.before, x, m.mean)
	vec.Axpy(m.mean, 1/m.count, m.before, m.mean)
	vec.Sub(m.after, x, m.mean)
	vec.MulAdd(m.squares, m.before, m.after, m.squares)
}
