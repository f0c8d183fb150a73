package main

import (
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

// priors are the scales of the priors: Normal(0, line) on the intercept and on the slope, which is
// Flat when line is infinite, and HalfNormal(noise) on sigma.
type priors struct{ line, noise float64 }

func (p priors) String() string {
	if math.IsInf(p.line, 1) {
		return fmt.Sprintf("Flat, HalfNormal(%g)", p.noise)
	}
	return fmt.Sprintf("Normal(0, %g), HalfNormal(%g)", p.line, p.noise)
}

var (
	flatPriors   = priors{line: math.Inf(1), noise: 1}
	normalPriors = priors{line: 1, noise: 1}
	widePriors   = priors{line: math.Inf(1), noise: 100}
)

var parameters = []string{"intercept", "slope", "sigma"}

// regression returns the model y ~ Normal(intercept + slope x, sigma).
func regression(p priors) *model.Model {
	coefficient := dist.Flat()
	if !math.IsInf(p.line, 1) {
		coefficient = dist.Normal(0, p.line)
	}

	m := model.New()
	x := m.Data("x", xs)
	intercept := m.Param("intercept", coefficient)
	slope := m.Param("slope", coefficient)
	sigma := m.Param("sigma", dist.HalfNormal(p.noise))
	m.Observe("y", dist.Normal(intercept.Add(slope.Mul(x)), sigma), ys)
	return m
}
