package latent

import (
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/tape"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A frozen factor is exp(pull·c − precision·c²/2), on one row c of a cut or of the ridge. A layer's
// settings are all the precisions, then all the pulls, and then 1 if they have been fitted.

func (l *layer) factorRows() int { return l.cutRows + len(l.ridge) }

// firstSettings leave whitened effects about as they are, since nothing is known yet of where the mass lies.
func (l *layer) firstSettings() []float64 {
	if len(l.ridge) == 0 {
		return nil
	}
	settings := make([]float64, 2*l.factorRows()+1)
	vec.Fill(settings[l.cutRows:l.factorRows()], 1)
	return settings
}

// eachTunable visits the stages that have settings, each with its part of some.
func (m *Map) eachTunable(settings []float64, visit func(k int, s *stage, settings []float64)) {
	for k, s := range m.stages {
		if len(s.ridge) > 0 {
			size := 2*s.factorRows() + 1
			visit(k, s, settings[:size])
			settings = settings[size:]
		}
	}
}

// tune sets the coefficients from the settings.
func (m *Map) tune() {
	m.forget()
	var scratch []float64
	m.eachTunable(m.settings, func(_ int, s *stage, settings []float64) {
		vec.Axpy(s.coefficients, settings[len(settings)-1], s.linear, s.fixed)
		for k := range s.pairs {
			s.pairs[k].addTo(s.coefficients, settings, &scratch)
		}
		for k := range s.blockCalls {
			s.blockCalls[k].tune(settings)
		}
	})
}

// Settings returns a copy of what [Map.Refit] has chosen. It is empty if there is nothing to choose.
func (m *Map) Settings() []float64 { return slices.Clone(m.settings) }

// Restore gives the map the settings of another one of the same plan.
func (m *Map) Restore(settings []float64) error {
	if len(settings) != len(m.settings) || !vec.AllFinite(settings) {
		return fmt.Errorf("the reparameterisation needs %d finite settings, and has %d", len(m.settings), len(settings))
	}
	copy(m.settings, settings)
	m.tune()
	return nil
}

const (
	// surveyDraws is the most draws that a fit rests on.
	surveyDraws = 48
	// A fit is not worth taking up unless it moves the coordinates of a draw by so much, typically or at most.
	leastTypicalChange, leastChange = 0.1, 0.5
	// faintRidge is the ridge's precision over that of the draws.
	faintRidge = 1e-4
	// A slope that changes by less than this share of itself has only been rounded.
	faintestBend = 1e-10
)

// A survey is the memory for fitting a map's factors.
type survey struct {
	next   *Map // under the settings that are on trial
	probes []probe
}

// Refit fits the frozen factors to some positions, which lie end to end. If that changes
// the map much, it moves them to its new coordinates and reports true.
func (m *Map) Refit(positions []float64) (changed bool) {
	dim := len(m.position)
	draws := len(positions) / dim
	if len(m.settings) == 0 || draws < 2 {
		return false
	}
	if m.survey == nil {
		m.survey = &survey{next: m.plan.NewMap(), probes: make([]probe, len(m.stages))}
	}
	next := m.survey.next
	if next.Restore(m.fit(positions, draws)) != nil {
		return false
	}
	moved := make([]float64, len(positions))
	for draw := draws - 1; draw >= 0; draw-- {
		from, to := positions[draw*dim:][:dim], moved[draw*dim:][:dim]
		m.Forward(from)
		copy(next.layered, m.layered)
		next.unlayer(to)
		if draw == draws-1 && !differ(from, to) {
			return false
		}
	}
	if !vec.AllFinite(moved) || !vec.Finite(next.Forward(moved[len(moved)-dim:])) {
		return false
	}
	m.stages, next.stages = next.stages, m.stages
	m.settings, next.settings = next.settings, m.settings
	m.forget()
	copy(positions, moved)
	return true
}

func differ(a, b []float64) bool {
	squares := 0.0
	for i := range a {
		change := a[i] - b[i]
		if math.Abs(change) > leastChange {
			return true
		}
		squares += change * change
	}
	return squares > leastTypicalChange*leastTypicalChange*float64(len(a))
}

// fit returns the settings that suit some of the draws.
func (m *Map) fit(positions []float64, draws int) []float64 {
	dim, used, probes := len(m.position), min(draws, surveyDraws), m.survey.probes
	settings := m.Settings()
	m.eachTunable(settings, func(k int, s *stage, _ []float64) { probes[k].reset(s.layer) })
	for i := range used {
		m.Forward(positions[(draws-1-i*draws/used)*dim:][:dim])
		m.eachTunable(settings, func(k int, s *stage, _ []float64) { probes[k].add(s.layer, m.layered) })
	}
	m.eachTunable(settings, func(k int, s *stage, settings []float64) { probes[k].choose(s.layer, settings) })
	return settings
}

// A probe takes the moments, over draws, of each row's value c and of the slope g of the rest by it.
type probe struct {
	values, slopes *tape.Evaluator
	c, g           moments
}

func (p *probe) reset(l *layer) {
	p.c.reset(l.factorRows())
	p.g.reset(l.factorRows())
	if p.values == nil && l.cutRows > 0 {
		p.values, p.slopes = l.cutValues.NewEvaluator(), l.cutSlopes.NewEvaluator()
	}
}

func (p *probe) add(l *layer, point []float64) {
	vec.Gather(p.c.next[l.cutRows:], point, l.ridge)
	if l.cutRows > 0 {
		copy(p.values.Inputs, point)
		p.values.Run()
		copy(p.c.next, p.values.Result)
		copy(p.slopes.Inputs, point)
		copy(p.slopes.Inputs[len(point):], p.values.Result)
		p.slopes.Run()
		copy(p.g.next, p.slopes.Result)
	}
	p.c.add()
	p.g.add()
}

// choose takes each precision as sd(g)/sd(c), and each pull so that the mean slope is right. That is exact
// for a normal term in one row. If the row is tied to others, it is the geometric mean of the
// precisions with and without them given. Rows that have not moved keep their settings.
func (p *probe) choose(l *layer, settings []float64) {
	rows := l.factorRows()
	for r := range rows {
		precision := math.Sqrt(p.g.squares[r] / p.c.squares[r])
		switch {
		case r >= l.cutRows:
			precision = faintRidge * p.c.count / p.c.squares[r]
		case math.Sqrt(p.g.squares[r]) <= faintestBend*math.Abs(p.g.mean[r]):
			precision = 0
		}
		if pull := p.g.mean[r] + precision*p.c.mean[r]; vec.Finite(pull) {
			settings[r], settings[rows+r] = precision, pull
		}
	}
	settings[2*rows] = 1
}

// moments are running means and sums of squared deviations, by Welford's method.
type moments struct {
	count                     float64
	next, mean, squares, step []float64
}

func (m *moments) reset(size int) {
	m.count = 0
	for _, v := range []*[]float64{&m.next, &m.mean, &m.squares, &m.step} {
		*v = append((*v)[:0], make([]float64, size)...)
	}
}

// add takes in next.
func (m *moments) add() {
	m.count++
	vec.Sub(m.step, m.next, m.mean)
	vec.Axpy(m.mean, 1/m.count, m.step, m.mean)
	vec.ScaledMul(m.step, 1-1/m.count, m.step, m.step)
	vec.Add(m.squares, m.squares, m.step)
}
