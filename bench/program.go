package main

import (
	"embed"
	"fmt"

	"github.com/kurumi-mcmc/kurumi/bench/suite"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/stan"
)

//go:embed peers/stan/*.stan
var programs embed.FS

// inStan returns a case whose model is built from the program that CmdStan is given.
func inStan(c suite.Case, data suite.Data) (suite.Case, error) {
	source, err := programs.ReadFile("peers/stan/" + c.Name + ".stan")
	if err != nil {
		return c, fmt.Errorf("it has no Stan program here: %w", err)
	}
	build := func(data suite.Data) (*model.Model, error) {
		program, err := stan.Parse(c.Name, string(source))
		if err != nil {
			return nil, err
		}
		return program.Model(data)
	}
	c.Build = func(data suite.Data) *model.Model {
		m, _ := build(data) // as below
		return m
	}
	_, err = build(data)
	return c, err
}
