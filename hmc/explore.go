package hmc

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
)

// explore runs a search that looks far beyond where a chain would go.
func (s *System) explore(search func()) {
	s.exploring = true
	defer func() { s.exploring = false }()
	search()
}

// venture is evaluate for such a search. A user's function need not be defined out there,
// so a panic that the point itself causes, and which so repeats, only marks it as undefined.
func (s *System) venture(p *point) {
	call := func() (err error) {
		defer failure.Catch(&err)
		p.logDensity = math.NaN()
		p.logDensity = s.density.LogDensityGradient(p.position[:s.dim:s.dim], p.gradient[:s.dim:s.dim])
		return nil
	}
	first := call()
	if first == nil {
		return
	}
	s.gradients++
	if call() == nil {
		s.misuse = first
	}
}
