// Kurumi fits Bayesian regressions from a table and a formula, and checks them.
//
//	kurumi fit data.csv 'y ~ x'
//
// Run kurumi help for its commands, or read docs/command.md.
package main

import "github.com/kurumi-mcmc/kurumi/internal/app/cli"

func main() { cli.Main(cli.Kurumi()) }
